// Package login reads what it takes to reach a cluster: lists of brokers, Kerberos files, and client.properties files in
// Java's spelling or librdkafka's. A key that is not about security is passed over. A security key is honoured, or it is an error.
// Every error is one line, and holds no secret.
package login

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

// A Client is how a file says to reach a cluster.
type Client struct {
	Brokers  []string // as the file writes them, or those that Load was given
	Protocol Protocol
	TLS      conn.TLS // nil for plaintext
	Login    conn.Login
}

// Load reads a file, and checks the stores and keytabs that it names. Brokers, if there are any, stand in place of its
// bootstrap.servers.
func Load(path string, brokers []string) (Client, error) {
	if strings.Contains(path, "\n") || strings.Contains(path, "password=") { // "no such file" would quote it all
		return Client{}, errors.New("it holds the text of a properties file: write the file's path")
	}
	file, err := readFile(path)
	var client Client
	if err == nil {
		client, err = file.client(SplitBrokers(brokers...))
	}
	if err != nil {
		return Client{}, fmt.Errorf("%s: %w", path, err)
	}
	return client, nil
}

func (o options) client(brokers []string) (c Client, err error) {
	if err := o.resolve(func(key string) bool {
		return key == "security.protocol" || key == "bootstrap.servers" && len(brokers) == 0
	}); err != nil {
		return c, err
	}
	if c.Brokers = brokers; len(brokers) == 0 {
		c.Brokers = SplitBrokers(o.value("bootstrap.servers", "metadata.broker.list"))
	}
	if c.Protocol, err = o.protocol(); err != nil {
		return c, err
	}
	// As in Java, the keys of a layer that the protocol does not use mean nothing.
	counts := func(key string) bool {
		layer := securityKey.FindStringSubmatch(strings.ToLower(key))
		return layer != nil && !noEffect.MatchString(key) && (layer[1] != "ssl" || c.Protocol.TLS) && (layer[1] != "sasl" || c.Protocol.SASL)
	}
	if err := o.resolve(counts); err != nil {
		return c, err
	}
	if c.Protocol.TLS {
		if c.TLS, err = o.tls(); err != nil {
			return c, err
		}
	}
	if c.Protocol.SASL {
		if c.Login, err = o.login(c.Brokers); err != nil {
			return c, err
		}
	}
	if key, found := o.left(counts); found {
		return c, fmt.Errorf("%q is a security key that cannot be honoured: check its spelling, or delete it if the connection may do without", key)
	}
	if c.TLS != nil {
		_, err = c.TLS.LoadTLSConfig(context.Background())
	}
	return c, err
}

var (
	securityKey = regexp.MustCompile(`^(?:enable\.)?(ssl|sasl|security)[._-]`)

	// noEffect are the keys that time a client's renewals, or that only a broker reads.
	noEffect = regexp.MustCompile(`^(ssl\.(client\.auth|principal\.mapping\.rules|secure\.random\.implementation)` +
		`|sasl\.login\.(refresh|retry|connect|read)\..*` +
		`|sasl\.kerberos\.(kinit\.cmd|min\.time\.before\.relogin|ticket\.renew\..*|principal\.to\.local\.rules)` +
		`|sasl\.oauthbearer\.(jwks\..*|expected\..*|clock\.skew\.seconds|(scope|sub)\.claim\.name|header\.urlencode)` +
		`|sasl\.(enabled\.mechanisms|mechanism\.(inter\.broker|controller)\.protocol)|security\.inter\.broker\.protocol)$`)

	aboutSecurity = regexp.MustCompile(`(?i)(^|[^a-z])(ssl|sasl|security)([^a-z]|$)`)
)

// protocol does not take plaintext for granted in a file that speaks of security, under whatever prefix or spelling.
func (o options) protocol() (Protocol, error) {
	const choice = "PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL"
	if name, written := o["security.protocol"]; written {
		protocol, known := ParseProtocol(o.value("security.protocol"))
		if !known {
			return protocol, fmt.Errorf("security.protocol is %s: write %s", firstWord(name), choice)
		}
		return protocol, nil
	}
	if key, found := o.left(func(key string) bool {
		named, _ := ParseProtocol(o[key])
		return named.TLS || named.SASL || aboutSecurity.MatchString(key) && !strings.Contains(key, "schema.registry.")
	}); found {
		return Protocol{}, fmt.Errorf("it has %q but no security.protocol: write security.protocol=, and %s", key, choice)
	}
	return Protocol{}, nil
}

// firstWord quotes a wrong value. A stray backslash may have joined the next line to it, with a password.
func firstWord(value string) string {
	if end := strings.IndexAny(value, " \t\n=:"); end >= 0 {
		return fmt.Sprintf("%q with more after it", value[:end])
	}
	if bare := strings.Trim(value, `"'`); bare != value {
		return bare + " in quotes, which count as part of the value"
	}
	return fmt.Sprintf("%q", value)
}
