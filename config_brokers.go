package kafkalagreceiver

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"unicode"
)

// listenerPrefixes are the prefixes that addresses carry in Kafka's own configuration, and what each implies.
var listenerPrefixes = map[string]struct{ tls, login bool }{
	"PLAINTEXT":      {},
	"SSL":            {tls: true},
	"SASL_PLAINTEXT": {login: true},
	"SASL_SSL":       {tls: true, login: true},
}

// addresses returns the brokers as host:port. An entry may hold several, as an environment variable does.
func (c *Config) addresses(m *mistakes) []string {
	entries := strings.FieldsFunc(strings.Join(c.Brokers, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(entries) == 0 {
		m.add("brokers", "it is empty: write at least one host:port")
	}
	if strings.Contains(strings.Join(entries, ""), "@") { // not quoted, since it holds a password
		m.add("brokers", "an address holds a login before an @: write only host:port, and put the login under auth")
		return nil
	}
	var addresses []string
	for _, entry := range entries {
		address, problem := c.address(entry)
		if problem != "" {
			m.add("brokers", fmt.Sprintf("%q %s", entry, problem))
		}
		addresses = append(addresses, address)
	}
	return addresses
}

func (c *Config) address(entry string) (address, problem string) {
	address = entry
	if prefix, rest, prefixed := strings.Cut(entry, "://"); prefixed {
		implied, known := listenerPrefixes[strings.ToUpper(prefix)]
		secured := c.TLS != nil && (!c.TLS.Insecure || c.TLS.CAFile != "" || c.TLS.CAPem != "")
		switch {
		case !known:
			return "", "has a prefix that is not one of Kafka's security protocols: write only host:port"
		case implied.tls && !secured:
			return "", "is a TLS listener: add a tls block, which may be empty (tls: {})"
		case !implied.tls && secured:
			return "", "is a plaintext listener: remove the tls block or the prefix"
		case implied.login && c.Auth.SASL == nil && c.Auth.Kerberos == nil:
			return "", "is a SASL listener: add an auth block"
		}
		address = strings.TrimSuffix(rest, "/")
	}

	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port, err = net.SplitHostPort(address + ":9092")
	}
	_, numeric := strconv.Atoi(host)
	if err != nil || host == "" || numeric == nil || strings.ContainsAny(host, `/"';`) {
		return "", "is not an address: write host:port, with an IPv6 host in brackets"
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return "", "has a bad port: write host:port, with a port from 1 to 65535"
	}
	return net.JoinHostPort(host, port), ""
}
