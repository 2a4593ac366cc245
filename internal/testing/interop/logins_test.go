package interop

import (
	"fmt"
	"testing"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// logins returns an auth block for each way to log in with SASL.
func (s *site) logins() map[string]string {
	return map[string]string{
		"PLAIN":             password("PLAIN", "monitor", secret),
		"SCRAM-SHA-256":     password("SCRAM-SHA-256", "monitor", scramPassword),
		"SCRAM-SHA-512":     password("SCRAM-SHA-512", "monitor", scramPassword),
		"OAUTHBEARER":       byToken,
		"Kerberos keytab":   s.kdc.login("username: monitor, use_keytab: true, keytab_file: " + s.kdc.path("monitor.keytab")),
		"Kerberos password": s.kdc.login("username: typist, password: " + secret),
	}
}

func TestEachLoginGivesLag(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	selection, wanted := stageLag(t, s.Cluster)
	trust, client := s.ca.trusted(t, ""), s.ca.sign(t, "monitor")

	type login struct {
		listener  kafkatest.Listener
		tls, auth string
	}
	cases := map[string]login{
		"TLS":                    {tlsListener, trust, ""},
		"TLS 1.2":                {tlsListener, s.ca.trusted(t, `max_version: "1.2"`), ""},
		"TLS without a check":    {tlsListener, "tls: {insecure_skip_verify: true}", ""},
		"mTLS":                   {mutualListener, s.ca.trusted(t, client.install(t, t.TempDir())), ""},
		"mTLS with inline PEM":   {mutualListener, s.ca.trusted(t, fmt.Sprintf("cert_pem: %q, key_pem: %q", client.certificatePEM(), client.keyPEM(t))), ""},
		"PLAIN without TLS":      {plainListener, "", password("PLAIN", "monitor", secret)},
		"PLAIN with TLS off":     {plainListener, "tls: {insecure: true}", password("PLAIN", "monitor", secret)},
		"lower-case mechanism":   {saslListener, trust, password("scram-sha-512", "monitor", scramPassword)},
		"principal with a realm": {saslListener, trust, s.kdc.login("username: monitor@" + realm + ", keytab_file: " + s.kdc.path("monitor.keytab"))},
		"protocol_version 2.1":   {saslListener, trust, password("PLAIN", "monitor", secret) + "\nprotocol_version: 2.1.0"},
		"protocol_version 2.3":   {saslListener, trust, password("PLAIN", "monitor", secret) + "\nprotocol_version: 2.3.0"},
	}
	for name, auth := range s.logins() {
		cases[name] = login{saslListener, trust, auth}
	}
	tokens := (&issuer{lifetime: time.Hour}).extension(t)
	together(t, cases, func(t *testing.T, c login) {
		start(t, tokens, brokers(s.address(c.listener)), c.tls, c.auth, selection, once).next(t).requireSeries(t, wanted)
	})
}
