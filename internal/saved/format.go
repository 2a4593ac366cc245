// Package saved is the form in which an engine's state is kept: in a storage extension, or in a file of habits.
package saved

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
)

// A state is stored as gzipped JSON: an object with "version" and the fields of [engine.State].
const version = 2

type storedState struct {
	Version int `json:"version"`
	engine.State
}

// ErrNewerFormat is the one error of Decode that does not mean damage.
var ErrNewerFormat = errors.New("it is from a newer release")

// Encode returns a state in the stored format.
func Encode(state engine.State) ([]byte, error) {
	return EncodeStream(state, slices.Values(state.Groups))
}

// EncodeStream takes the groups apart. It writes one group or incident at a time, since an encoder holds all the text
// of what it is given.
func EncodeStream(state engine.State, groups iter.Seq[engine.SavedGroup]) ([]byte, error) {
	incidents := slices.Values(state.Incidents)
	state.Groups, state.Incidents = nil, nil
	head, err := json.Marshal(storedState{version, state})
	if err != nil {
		return nil, err
	}
	var value bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&value, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(zipper, "%s", bytes.TrimSuffix(head, []byte("}")))
	if err := errors.Join(encodeList(zipper, "groups", groups), encodeList(zipper, "incidents", incidents)); err != nil {
		return nil, err
	}
	fmt.Fprint(zipper, "}")
	err = zipper.Close() // which has any error of the writes
	return value.Bytes(), err
}

func encodeList[T engine.SavedGroup | *history.Incident](w io.Writer, name string, list iter.Seq[T]) error {
	fmt.Fprintf(w, ",%q:[", name)
	var item T
	encoder, separator := json.NewEncoder(w), ""
	for item = range list {
		fmt.Fprint(w, separator)
		if err := encoder.Encode(&item); err != nil {
			return err
		}
		separator = ","
	}
	fmt.Fprint(w, "]")
	return nil
}

// Decode reads what this release or an earlier one encoded.
func Decode(value []byte) (engine.State, error) {
	var (
		text   []byte
		stored storedState
	)
	unzipper, err := gzip.NewReader(bytes.NewReader(value))
	if err == nil {
		text, err = io.ReadAll(unzipper) // which checks the checksum
	}
	if err == nil {
		err = json.Unmarshal(text, &stored) // the version comes first, and so is read whatever a newer format has after it
	}
	if stored.Version > version {
		return engine.State{}, fmt.Errorf("%w, with format %d where this one knows %d", ErrNewerFormat, stored.Version, version)
	}
	if err == nil && stored.Version == 1 {
		err = from1(text, &stored.State)
	}
	if err != nil {
		return engine.State{}, fmt.Errorf("it is damaged: %w", err)
	}
	return stored.State, nil
}
