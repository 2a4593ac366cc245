package config

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Mistakes collects what is wrong with a configuration.
type Mistakes []error

// Add notes a problem, which says what to write instead, under its key.
func (m *Mistakes) Add(key, problem string) { *m = append(*m, fmt.Errorf("%s: %s", key, problem)) }

// Positive checks a duration. YAML's bare 30 is 30 nanoseconds, which nobody means.
func (m *Mistakes) Positive(key string, d time.Duration) bool {
	switch {
	case d <= 0:
		m.Add(key, fmt.Sprintf("%s is not above zero: write a duration such as 30s", d))
	case d < time.Millisecond:
		m.Add(key, fmt.Sprintf("%d has no unit, or is too short: write a duration such as %[1]ds", d))
	}
	return d >= time.Millisecond
}

var lookaround = regexp.MustCompile(`\(\?<?[=!]`)

// pattern compiles a regexp. An empty one is nil, which a filter takes as no condition.
func (m *Mistakes) pattern(key, source string) *regexp.Regexp {
	if source == "" {
		return nil
	}
	if meant, isGlob := glob(source); isGlob {
		m.Add(key, fmt.Sprintf("%q is a glob, and this key takes a regexp, where * repeats the character before it: write '%s'", source, meant))
		return nil
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		advice := "Go's regexps have no lookahead or lookbehind: to leave names out, use group_exclude or topic_exclude"
		if !lookaround.MatchString(source) {
			advice = "write .* for any text, and a backslash before a special character; " + advice
		}
		m.Add(key, fmt.Sprintf("%#q is not a regexp (%s): %s", source, strings.TrimPrefix(err.Error(), "error parsing regexp: "), advice))
	}
	return compiled
}

// exclusion compiles a pattern for the names to leave out.
func (m *Mistakes) exclusion(key, source string) *regexp.Regexp {
	compiled := m.pattern(key, source)
	if compiled != nil && fitsAllByAccident(compiled) {
		m.Add(key, fmt.Sprintf("%#q fits every name, since it may match nothing: write + for * or ?, remove a stray |, or write .* to leave all out", source))
	}
	return compiled
}
