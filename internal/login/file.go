package login

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/smallfile"
)

// options are keys that have not been honoured yet. Each is taken out by the code that honours it, so that whatever is
// left at the end would have been ignored.
type options map[string]string

// take removes all spellings of a key, and returns the first that has a value.
func (o options) take(spellings ...string) (key, value string) {
	key = spellings[0]
	for _, spelling := range slices.Backward(spellings) {
		if o[spelling] != "" {
			key, value = spelling, o[spelling]
		}
		delete(o, spelling)
	}
	return key, value
}

func (o options) value(spellings ...string) string {
	_, value := o.take(spellings...)
	return value
}

// left returns the first key that has a value and fits.
func (o options) left(fits func(key string) bool) (key string, found bool) {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if o[key] != "" && fits(key) {
			return key, true
		}
	}
	return "", false
}

// only takes a key that can be honoured with some values alone.
func (o options) only(key string, allowed ...string) error {
	value := o.value(key)
	if value == "" || slices.ContainsFunc(allowed, func(a string) bool { return strings.EqualFold(a, value) }) {
		return nil
	}
	return fmt.Errorf("%s is %s, which cannot be honoured: write %s, or delete the key", key, firstWord(value), allowed[0])
}

// The library continues only values, and only after a bare LF. Comments and escaped backslashes are matched to be kept.
var continuation = regexp.MustCompile(`(?m)^[ \t\f]*[#!].*|\\\\|\\(\n[ \t\f]*|\z)`)

func joinLines(text string) string {
	return continuation.ReplaceAllStringFunc(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), func(match string) string {
		if match[0] == '\\' && match != `\\` {
			return ""
		}
		return match
	})
}

func readFile(path string) (options, error) {
	data, err := smallfile.Read(path)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the path
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || slices.Contains(data, 0) {
		return nil, errors.New("it is not a text file: name the properties file, and in it the stores")
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	if !utf8.Valid(data) { // librdkafka's files are UTF-8, and Java's are Latin-1
		loader.Encoding = properties.ISO_8859_1
	}
	loaded, err := loader.LoadBytes([]byte(joinLines(string(data))))
	if err != nil { // it quotes values
		return nil, errors.New(`a line has no key, or has \u without four hex digits: write \\ for a backslash`)
	}
	file := options{}
	for key, value := range loaded.Map() {
		file[strings.TrimSpace(key)] = strings.TrimSpace(value) // as Kafka does, with passwords too
	}
	return file, nil
}
