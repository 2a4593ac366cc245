package login

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// Kafka splits a JAAS entry with Java's StreamTokenizer, whose quotes, escapes and comments these are.
const (
	jaasSpace = `(?:\s|//.*|/\*(?s:.*?)\*/)*`
	jaasValue = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[^\s"';=]+`
)

var (
	jaasStart  = regexp.MustCompile(`^` + jaasSpace + `([\w.$]+)\s` + jaasSpace + `(?i:required|requisite|sufficient|optional)`)
	jaasOption = regexp.MustCompile(`^` + jaasSpace + `([\w.$-]+)\s*=\s*(` + jaasValue + `)`)
	jaasEnd    = regexp.MustCompile(`^` + jaasSpace + `;` + jaasSpace + `$`)
	jaasEscape = regexp.MustCompile(`\\([0-3][0-7]{2}|[0-7]{1,2}|.)`)
)

// parseJAAS returns the login module, without its package, and its options.
func parseJAAS(text string) (module string, jaas options, err error) {
	start := jaasStart.FindStringSubmatch(text)
	jaas = options{}
	if start != nil {
		text = text[len(start[0]):]
		for option := jaasOption.FindStringSubmatch(text); option != nil; option = jaasOption.FindStringSubmatch(text) {
			jaas[option[1]], text = unquote(option[2]), text[len(option[0]):]
		}
	}
	if start == nil || !jaasEnd.MatchString(text) {
		return "", nil, errors.New(`sasl.jaas.config cannot be read: write one login module, required, options such as username="me", ` +
			`and a semicolon, with a \ at the end of each line that is continued`)
	}
	return start[1][strings.LastIndex(start[1], ".")+1:], jaas, nil
}

func unquote(value string) string {
	if value[0] != '"' && value[0] != '\'' {
		return value
	}
	return jaasEscape.ReplaceAllStringFunc(value[1:len(value)-1], func(escape string) string {
		if code, err := strconv.ParseUint(escape[1:], 8, 8); err == nil {
			return string(rune(code))
		}
		if i := strings.Index("abfnrtv", escape[1:]); i >= 0 {
			return "\a\b\f\n\r\t\v"[i : i+1]
		}
		return escape[1:]
	})
}
