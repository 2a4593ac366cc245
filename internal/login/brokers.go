package login

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"unicode"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

// A Protocol is one of Kafka's four security protocols.
type Protocol struct{ TLS, SASL bool }

var protocols = map[string]Protocol{"PLAINTEXT": {}, "SSL": {TLS: true}, "SASL_PLAINTEXT": {SASL: true}, "SASL_SSL": {TLS: true, SASL: true}}

// ParseProtocol takes Kafka's name of a protocol, in either case.
func ParseProtocol(name string) (protocol Protocol, known bool) {
	protocol, known = protocols[strings.ToUpper(name)]
	return protocol, known
}

// Cures say what to write, in the words of the place that holds the security settings.
type Cures struct{ AddTLS, RemoveTLS, AddLogin, MoveLogin string }

// FileCures are for an address that disagrees with a properties file, which they call by the given name.
func FileCures(file string) Cures {
	return Cures{
		AddTLS:    "write security.protocol=SSL or SASL_SSL in " + file,
		RemoveTLS: "remove the prefix, or change security.protocol in " + file,
		AddLogin:  conn.Origin{Properties: file}.AddLogin(),
		MoveLogin: "put the login in " + file,
	}
}

// SplitBrokers returns the entries of a list. One item may hold several, as an environment variable does.
func SplitBrokers(list ...string) []string {
	return strings.FieldsFunc(strings.Join(list, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// Addresses returns the brokers as host:port, or what is wrong with each. A prefix such as SSL:// must agree with the
// protocol that will be used.
func Addresses(list []string, used Protocol, cures Cures) (addresses []string, problems []error) {
	entries := SplitBrokers(list...)
	if len(entries) == 0 {
		return nil, []error{errors.New("it is empty: write at least one host:port")}
	}
	if strings.Contains(strings.Join(entries, ""), "@") { // not quoted, since it holds a password
		return nil, []error{errors.New("an address holds a login before an @: write only host:port, and " + cures.MoveLogin)}
	}
	for _, entry := range entries {
		if strings.Contains(entry, "#") { // or each word of it would be dialled
			return nil, []error{errors.New("a comment follows the addresses: move it to a line of its own")}
		}
		address, problem := parseAddress(entry, used, cures)
		if problem != "" {
			problems = append(problems, fmt.Errorf("%q %s", entry, problem))
		}
		addresses = append(addresses, address)
	}
	return addresses, problems
}

func parseAddress(entry string, used Protocol, cures Cures) (address, problem string) {
	address = entry
	if prefix, rest, prefixed := strings.Cut(entry, "://"); prefixed {
		switch implied, known := ParseProtocol(prefix); {
		case !known:
			return "", "has a prefix that is not one of Kafka's security protocols: write only host:port"
		case implied.TLS && !used.TLS:
			return "", "is a TLS listener: " + cures.AddTLS
		case !implied.TLS && used.TLS:
			return "", "is a plaintext listener: " + cures.RemoveTLS
		case implied.SASL && !used.SASL:
			return "", "is a SASL listener: " + cures.AddLogin
		}
		address = strings.TrimSuffix(rest, "/")
	}

	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port, err = net.SplitHostPort(address + ":9092")
	}
	_, numeric := strconv.Atoi(host)
	if err != nil || host == "" || numeric == nil || strings.ContainsAny(host, `/"';${}<>()*=`) {
		return "", "is not an address: write host:port, with an IPv6 host in brackets"
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return "", "has a bad port: write host:port, with a port from 1 to 65535"
	}
	return net.JoinHostPort(host, port), ""
}
