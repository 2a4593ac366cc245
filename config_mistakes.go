package kafkalagreceiver

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"go.opentelemetry.io/collector/config/configtls"
)

// mistakes collects what is wrong with a configuration.
type mistakes []error

func (m *mistakes) add(key, problem string) { *m = append(*m, fmt.Errorf("%s: %s", key, problem)) }

// positive checks a duration. YAML's bare 30 is 30 nanoseconds, which nobody means.
func (m *mistakes) positive(key string, d time.Duration) bool {
	switch {
	case d <= 0:
		m.add(key, fmt.Sprintf("%s is not above zero: write a duration such as 30s", d))
	case d < time.Millisecond:
		m.add(key, fmt.Sprintf("%d has no unit, or is too short: write a duration such as %[1]ds", d))
	}
	return d >= time.Millisecond
}

// paths checks the file names of a TLS block.
func (m *mistakes) paths(key string, tls configtls.Config) {
	for _, file := range []struct{ key, path string }{{"ca", tls.CAFile}, {"cert", tls.CertFile}, {"key", tls.KeyFile}} {
		if strings.Contains(file.path, "-----BEGIN") { // "no such file" would quote a private key
			m.add(key+"."+file.key+"_file", "it holds PEM text, not a path: write it under "+file.key+"_pem")
		}
	}
}

var lookaround = regexp.MustCompile(`\(\?<?[=!]`)

// pattern compiles a regexp. An empty one is nil, which a filter takes as no condition.
func (m *mistakes) pattern(key, source string) *regexp.Regexp {
	if source == "" {
		return nil
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		advice := "Go's regexps have no lookahead or lookbehind: to leave names out, use group_exclude or topic_exclude"
		if !lookaround.MatchString(source) {
			advice = "write .* for any text, and a backslash before a special character; " + advice
		}
		m.add(key, fmt.Sprintf("%#q is not a regexp (%s): %s", source, strings.TrimPrefix(err.Error(), "error parsing regexp: "), advice))
	}
	return compiled
}
