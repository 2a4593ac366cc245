package kafkalagreceiver

import (
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/bootstrap"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/clientprops"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

var blockCures = bootstrap.Cures{
	AddTLS:    "add a tls block, which may be empty (tls: {})",
	RemoveTLS: "remove the tls block or the prefix",
	AddLogin:  "add an auth block",
	MoveLogin: "put the login under auth",
}

// connection says how to reach the cluster, from tls and auth or else from client_properties.
func (c *Config) connection(m *mistakes) conn.Settings {
	s := conn.Settings{ClientID: c.ClientID, DialTimeout: c.DialTimeout, ProtocolVersion: c.ProtocolVersion}
	hasLogin := c.Auth.SASL != nil || c.Auth.Kerberos != nil
	switch {
	case c.ClientProperties == "":
		used := bootstrap.Protocol{SASL: hasLogin}
		if c.TLS != nil {
			m.paths("tls", c.TLS.Config)
			s.TLS, used.TLS = c.TLS, !c.TLS.Insecure || c.TLS.CAFile != "" || c.TLS.CAPem != ""
		}
		s.Brokers, s.Login = m.addresses("brokers", c.Brokers, used, blockCures), c.Auth.login(m)
	case c.TLS != nil || hasLogin:
		m.add("client_properties", "it stands in place of tls and auth: keep either the file or those blocks")
	default:
		client, err := clientprops.Load(c.ClientProperties, c.Brokers)
		if err != nil {
			m.add("client_properties", err.Error())
			break
		}
		key := "brokers"
		if len(bootstrap.Split(c.Brokers...)) == 0 {
			key = "brokers, or bootstrap.servers in " + c.ClientProperties
		}
		s.Brokers = m.addresses(key, client.Brokers, client.Protocol, clientprops.Cures)
		s.TLS, s.Login, s.Wording = client.TLS, client.Login, strings.NewReplacer(clientprops.Wording...)
	}
	return s
}

func (m *mistakes) addresses(key string, list []string, used bootstrap.Protocol, cures bootstrap.Cures) []string {
	addresses, problems := bootstrap.Addresses(list, used, cures)
	for _, problem := range problems {
		m.add(key, problem.Error())
	}
	return addresses
}
