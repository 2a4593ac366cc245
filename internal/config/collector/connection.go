package collector

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/login"
)

var blockCures = login.Cures{
	AddTLS:    "add a tls block, which may be empty (tls: {})",
	RemoveTLS: "remove the tls block or the prefix",
	AddLogin:  "add an auth block",
	MoveLogin: "put the login under auth",
}

// connection says how to reach the cluster, from tls and auth or else from client_properties.
func (c *Config) connection(m *config.Mistakes) conn.Settings {
	s := conn.Settings{ClientID: c.ClientID, DialTimeout: c.DialTimeout, ProtocolVersion: c.ProtocolVersion}
	hasLogin := c.Auth.SASL != nil || c.Auth.Kerberos != nil
	switch {
	case c.ClientProperties == "":
		used := login.Protocol{SASL: hasLogin}
		if c.TLS != nil {
			checkPaths(m, "tls", c.TLS.Config)
			s.TLS, used.TLS = c.TLS, !c.TLS.Insecure || c.TLS.CAFile != "" || c.TLS.CAPem != ""
		}
		s.Brokers, s.Login = addresses(m, "brokers", c.Brokers, used, blockCures), c.Auth.login(m)
	case c.TLS != nil || hasLogin:
		m.Add("client_properties", "it stands in place of tls and auth: keep either the file or those blocks")
	default:
		client, err := login.Load(c.ClientProperties, c.Brokers)
		if err != nil {
			m.Add("client_properties", err.Error())
			break
		}
		key := "brokers"
		if len(login.SplitBrokers(c.Brokers...)) == 0 {
			key = "brokers, or bootstrap.servers in " + c.ClientProperties
		}
		s.TLS, s.Login, s.Origin.Properties = client.TLS, client.Login, "the properties file"
		s.Brokers = addresses(m, key, client.Brokers, client.Protocol, login.FileCures(s.Origin.Properties))
	}
	return s
}

func addresses(m *config.Mistakes, key string, list []string, used login.Protocol, cures login.Cures) []string {
	found, problems := login.Addresses(list, used, cures)
	for _, problem := range problems {
		m.Add(key, problem.Error())
	}
	return found
}
