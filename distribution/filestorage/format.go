package filestorage

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/klauspost/compress/gzip"
)

// values are what a file holds, by key. The file is their JSON in gzip, which has the checksum. That never changes, or a
// release would take a later one's file for damaged: the values have versions of their own.
type values map[string][]byte

var gzipMagic = []byte{0x1f, 0x8b}

func encode(to io.Writer, stored values) error {
	zipper, err := gzip.NewWriterLevel(to, gzip.HuffmanOnly) // the values are compressed already, but for their base64
	if err != nil {
		return err
	}
	if err := json.NewEncoder(zipper).Encode(stored); err != nil {
		return err
	}
	return zipper.Close()
}

func decode(content []byte) (values, error) {
	if isBolt(content) {
		return decodeBolt(content)
	}
	var text bytes.Buffer
	if err := unzip(&text, content); err != nil {
		return nil, err
	}
	stored := values{}
	err := json.Unmarshal(text.Bytes(), &stored)
	return stored, err
}

func unzip(to io.Writer, zipped []byte) error {
	unzipper, err := gzip.NewReader(bytes.NewReader(zipped))
	if err == nil {
		_, err = io.Copy(to, unzipper)
	}
	return err
}
