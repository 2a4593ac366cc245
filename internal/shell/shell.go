// Package shell writes the parts of a command that a person will paste.
package shell

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Option joins a value that starts with a dash to its flag, or it would be taken for one.
func Option(flag, value string) string {
	if strings.HasPrefix(value, "-") {
		return flag + "=" + Word(value)
	}
	return flag + " " + Word(value)
}

var needsNoQuotes = regexp.MustCompile(`^[\w.,:/@+-]+$`)

// Word is one word to bash and zsh, whatever it holds, and has only printable characters.
func Word(text string) string {
	switch {
	case needsNoQuotes.MatchString(text):
		return text
	case lag.Printable(text) == text:
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	var word strings.Builder
	for _, char := range []byte(text) {
		if needsNoQuotes.Match([]byte{char}) {
			word.WriteByte(char)
		} else {
			fmt.Fprintf(&word, `\%03o`, char)
		}
	}
	return "$'" + word.String() + "'"
}
