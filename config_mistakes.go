package kafkalagreceiver

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"go.opentelemetry.io/collector/config/configtls"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/configcheck"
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
	for _, file := range []struct{ key, path, property string }{
		{"ca", tls.CAFile, "ssl.truststore.location"}, {"cert", tls.CertFile, "ssl.keystore.location"}, {"key", tls.KeyFile, "ssl.keystore.location"},
	} {
		if strings.Contains(file.path, "-----BEGIN") { // "no such file" would quote a private key
			m.add(key+"."+file.key+"_file", "it holds PEM text, not a path: write it under "+file.key+"_pem")
		} else if what := configcheck.NotPEM(file.path); what != "" {
			cure := "convert it to PEM"
			if key == "tls" {
				cure = "in place of tls, write client_properties with a file that names it as " + file.property + ", or " + cure
			}
			m.add(key+"."+file.key+"_file", fmt.Sprintf("%s is %s, and this key takes plain PEM: %s", file.path, what, cure))
		}
	}
}

var lookaround = regexp.MustCompile(`\(\?<?[=!]`)

// pattern compiles a regexp. An empty one is nil, which a filter takes as no condition.
func (m *mistakes) pattern(key, source string) *regexp.Regexp {
	if source == "" {
		return nil
	}
	if meant, isGlob := configcheck.Glob(source); isGlob {
		m.add(key, fmt.Sprintf("%q is a glob, and this key takes a regexp, where * repeats the character before it: write '%s'", source, meant))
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

// exclusion compiles a pattern for the names to leave out.
func (m *mistakes) exclusion(key, source string) *regexp.Regexp {
	compiled := m.pattern(key, source)
	if compiled != nil && configcheck.FitsAllByAccident(compiled) {
		m.add(key, fmt.Sprintf("%#q fits every name, since it may match nothing: write + for * or ?, remove a stray |, or write .* to leave all out", source))
	}
	return compiled
}
