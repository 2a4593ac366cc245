package interop

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.uber.org/zap"
	"golang.org/x/oauth2"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A mistake is a configuration that starts and cannot read, and what the receiver must say about it.
type mistake struct {
	address, tls, auth string
	tokens             extensions

	reason, cause string
	detail        string // more that the message must hold, and that the docs do not list
}

func (m mistake) check(t *testing.T) {
	r := start(t, m.tokens, brokers(m.address), m.tls, m.auth, every("4s"))
	for range 2 { // it keeps running
		s := r.await(t, func(s scrape) bool { return s["errors "+m.reason] > 0 })
		require.Empty(t, s.only("lag"))
	}
	r.requireWarning(t, m.reason, m.cause, m.detail)
	require.Equal(t, componentstatus.StatusRecoverableError, r.status())
}

// requireWarning checks that the receiver blames one cause alone. A busy machine may add timeouts.
func (r *run) requireWarning(t *testing.T, reason, cause, detail string) {
	t.Helper()
	warnings := r.logs.FilterLevelExact(zap.WarnLevel)
	timeouts := warnings.FilterField(zap.String("reason", "timeout")).Len()
	named := warnings.FilterField(zap.String("reason", reason)).FilterMessageSnippet(cause).FilterMessageSnippet(detail)
	require.NotZero(t, named.Len(), "no warning names the cause")
	if timeouts == 0 {
		require.Equal(t, 1, warnings.Len())
	} else if reason != "timeout" {
		require.Equal(t, warnings.Len()-timeouts, named.Len())
	}
	for _, warning := range named.All() {
		require.NotContains(t, warning.Message, "\n")
		require.NotEmpty(t, warning.ContextMap()["broker"])
		require.NotEmpty(t, warning.ContextMap()["remedy"])
	}
	require.Regexp(t, fmt.Sprintf("(?m)^\\| `\\Q%s\\E[^|]*\\| `%s` \\|", cause, reason), manual(t, "troubleshooting.md"), "the table of messages lacks it")
}

func TestMistakesAgainstKafkaAreNamed(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	trust, stranger := s.ca.trusted(t, ""), newAuthority(t, "stranger")
	forged := stranger.sign(t, "monitor").install(t, t.TempDir())
	secured, mutual, sasl := s.address(tlsListener), s.address(mutualListener), s.address(saslListener)
	monitor := password("PLAIN", "monitor", secret)
	const (
		authentication, unreachable = "authentication", "unreachable"
		wrongPassword, noTicket     = "it refused our username or password", "cannot get a Kerberos ticket"
		noCertificate, badCert      = "it requires a TLS client certificate, and we have none", "it refused our TLS client certificate"
		noLogin                     = "it hung up on our first question, so it probably requires a SASL login"
	)
	together(t, map[string]mistake{
		"wrong PLAIN password": {address: sasl, tls: trust, auth: password("PLAIN", "monitor", secret+"x"), reason: authentication, cause: wrongPassword},
		"wrong SCRAM password": {address: sasl, tls: trust, auth: password("SCRAM-SHA-256", "monitor", secret), reason: authentication, cause: wrongPassword},
		"unknown SCRAM user":   {address: sasl, tls: trust, auth: password("SCRAM-SHA-512", "nobody", secret), reason: authentication, cause: wrongPassword},
		"expired token": {
			address: sasl, tls: trust, auth: byToken, tokens: (&issuer{lifetime: -time.Hour}).extension(t),
			reason: authentication, cause: "it refused our token",
		},
		"wrong Kerberos password": {
			address: sasl, tls: trust, auth: s.kdc.login("username: typist, password: x" + secret),
			reason: authentication, cause: noTicket, detail: "KDC_ERR_PREAUTH_FAILED",
		},
		"another principal's keytab": {
			address: sasl, tls: trust, auth: s.kdc.login("username: monitor, keytab_file: " + s.kdc.path("kafka.keytab")),
			reason: authentication, cause: noTicket, detail: "matching key not found in keytab",
		},
		"wrong service_name": {
			address: sasl, tls: trust, auth: s.kdc.login("service_name: kafak, username: typist, password: " + secret),
			reason: authentication, cause: noTicket, detail: "KDC_ERR_S_PRINCIPAL_UNKNOWN",
		},
		"ticket for another service": {
			address: sasl, tls: trust, auth: s.kdc.login("service_name: other, username: typist, password: " + secret),
			reason: authentication, cause: "it refused our Kerberos ticket",
		},

		"untrusted certificate": {address: secured, tls: stranger.trusted(t, ""), reason: authentication, cause: "its TLS certificate is not trusted"},
		"wrong host name": {
			address: secured, tls: s.ca.trusted(t, "server_name_override: kafka.test"),
			reason: authentication, cause: "its TLS certificate is for another host", detail: "kafka.test",
		},
		"no client certificate":               {address: mutual, tls: trust, reason: authentication, cause: noCertificate},
		"no client certificate, TLS 1.2":      {address: mutual, tls: s.ca.trusted(t, `max_version: "1.2"`), reason: authentication, cause: noCertificate},
		"refused client certificate":          {address: mutual, tls: s.ca.trusted(t, forged), reason: authentication, cause: badCert},
		"refused client certificate, TLS 1.2": {address: mutual, tls: s.ca.trusted(t, forged+`, max_version: "1.2"`), reason: authentication, cause: badCert},
		"plaintext to TLS":                    {address: secured, reason: unreachable, cause: "it expects TLS, and we sent plaintext"},
		"plaintext to SASL over TLS":          {address: sasl, auth: monitor, reason: unreachable, cause: "it expects TLS, and we sent plaintext"},
		"TLS to plaintext": {
			address: s.Addrs()[0], tls: trust,
			reason: unreachable, cause: "it did not answer our TLS handshake, so it probably expects plaintext",
		},

		"no login":              {address: s.address(plainListener), reason: authentication, cause: noLogin},
		"no login over TLS":     {address: sasl, tls: trust, reason: authentication, cause: noLogin},
		"login that none wants": {address: s.Addrs()[0], auth: monitor, reason: authentication, cause: "this listener takes no SASL login"},
		"mechanism not offered": {
			address: s.address(plainListener), auth: password("SCRAM-SHA-512", "monitor", scramPassword),
			reason: authentication, cause: "it does not offer the mechanism", detail: "SCRAM-SHA-512",
		},
		"advertised address out of reach": {
			address: s.bound(astrayListener),
			reason:  unreachable, cause: "cannot connect to the address that the cluster advertises for it", detail: s.address(astrayListener),
		},
	}, func(t *testing.T, m mistake) { m.check(t) })
}

// refusing returns a broker that turns every login down, with words that it makes of what it was sent.
func refusing(t *testing.T, words func(sent []byte) string) string {
	return mockBroker(t, func(request kmsg.Request, response kmsg.Response) {
		if response, ok := response.(*kmsg.SASLAuthenticateResponse); ok {
			response.ErrorCode = kerr.SaslAuthenticationFailed.Code
			response.ErrorMessage = new(words(request.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes))
		}
	})
}

func TestMistakesAgainstOtherServersAreNamed(t *testing.T) {
	t.Parallel()
	web := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(web.Close)
	silent := func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }
	ssh := serve(t, anyPort, func(conn net.Conn) {
		fmt.Fprint(conn, "SSH-2.0-test\r\n")
		silent(conn)
	})
	ca := newAuthority(t, "authority")
	expired := newIdentity(t, "broker", -time.Minute, ca)
	modern := ca.sign(t, "broker").serverConfig()
	modern.MinVersion = tls.VersionTLS13
	curt := mockBroker(t, func(request kmsg.Request, _ kmsg.Response) {
		if _, login := request.(*kmsg.SASLAuthenticateRequest); login {
			runtime.Goexit() // which closes the connection
		}
	})
	lenient := mockBroker(t, func(kmsg.Request, kmsg.Response) {})
	astray := mockBroker(t, func(_ kmsg.Request, response kmsg.Response) {
		if metadata, ok := response.(*kmsg.MetadataResponse); ok {
			metadata.Brokers[0].Host = relayHost
		}
	})
	kerberos := func(kdcAddress string) string {
		dir := t.TempDir()
		write(t, dir, "krb5.conf", fmt.Sprintf(krb5Conf, realm, kdcAddress))
		return kdc{dir}.login("username: typist, password: " + secret)
	}
	token := func(text string) extensions {
		return tokensBy(func(context.Context) (*oauth2.Token, error) { return &oauth2.Token{AccessToken: text}, nil })
	}
	refusal := func(status int, format string) extensions {
		return tokensFrom(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			fmt.Fprintf(w, format, r.FormValue("client_secret"))
		})
	}
	const (
		authentication, unreachable = "authentication", "unreachable"
		notKafka, noToken           = "what answers on this port is not a Kafka broker", "cannot get a token"
		slow                        = "the login did not finish in time"
	)
	together(t, map[string]mistake{
		"HTTP server":                     {address: web.Listener.Addr().String(), reason: unreachable, cause: notKafka, detail: "HTTP/1.1"},
		"SSH server":                      {address: ssh, reason: unreachable, cause: notKafka, detail: "SSH-2.0"},
		"closed port":                     {address: net.JoinHostPort(relayHost, port(t, lenient)), reason: unreachable, cause: "cannot connect", detail: "refused"},
		"server that hangs up":            {address: serve(t, anyPort, func(net.Conn) {}), reason: unreachable, cause: "it closed the connection at the first request"},
		"silent server":                   {address: serve(t, anyPort, silent), reason: "timeout", cause: "it did not answer in time"},
		"advertised address out of reach": {address: astray, reason: unreachable, cause: "cannot connect to the address that the cluster advertises for it"},
		"expired certificate": {
			address: serve(t, anyPort, func(conn net.Conn) { silent(tls.Server(conn, expired.serverConfig())) }), tls: ca.trusted(t, ""),
			reason: authentication, cause: "its TLS certificate is out of date",
		},
		"no TLS version in common": {
			address: serve(t, anyPort, func(conn net.Conn) { silent(tls.Server(conn, modern)) }), tls: ca.trusted(t, `max_version: "1.2"`),
			reason: unreachable, cause: "the TLS handshake failed", detail: "protocol version",
		},
		"broker hangs up on a login": {address: curt, auth: password("PLAIN", "monitor", secret), reason: authentication, cause: "it hung up during the login"},

		"token endpoint repeats the secret": {
			address: lenient, auth: byToken, tokens: refusal(401, `{"error":"invalid_client","error_description":"%s is wrong"}`),
			reason: authentication, cause: noToken, detail: "401 invalid_client",
		},
		"token endpoint repeats it as the code": {
			address: lenient, auth: byToken, tokens: refusal(400, `{"error":"%s is wrong"}`), reason: authentication, cause: noToken, detail: "400",
		},
		"token endpoint repeats it in a page": {
			address: lenient, auth: byToken, tokens: refusal(500, "<p>\n%s\n</p>"), reason: authentication, cause: noToken, detail: "500",
		},
		"empty token": {address: lenient, auth: byToken, tokens: token(""), reason: authentication, cause: noToken, detail: "empty"},
		"token source hangs": {
			address: lenient, auth: byToken, reason: "timeout", cause: slow, detail: "token source",
			tokens: tokensBy(func(context.Context) (*oauth2.Token, error) { // past its own context, too
				<-t.Context().Done()
				return nil, t.Context().Err()
			}),
		},
		"KDC hangs up": {address: lenient, auth: kerberos(serve(t, anyPort, func(net.Conn) {})), reason: authentication, cause: "cannot get a Kerberos ticket"},
		"KDC hangs":    {address: lenient, auth: kerberos(serve(t, anyPort, silent)), reason: "timeout", cause: slow, detail: "KDC"},

		"broker repeats the password": {
			address: refusing(t, func(sent []byte) string { return fmt.Sprintf("bad\nlogin %q", sent) }), auth: password("PLAIN", "monitor", secret+`"\`),
			reason: authentication, cause: "it refused our username or password",
		},
		"broker repeats the token": {
			address: refusing(t, func(sent []byte) string { return string(sent) }), auth: byToken, tokens: token(secret),
			reason: authentication, cause: "it refused our token",
		},
		"broker repeats the start of the token": {
			address: refusing(t, func(sent []byte) string { return fmt.Sprintf("%.40s...", sent) }), auth: byToken, tokens: token(fmt.Sprintf("%s%0100d", secret, 0)),
			reason: authentication, cause: "it refused our token",
		},
		"broker explains its refusal": {
			address: refusing(t, func([]byte) string { return "wrong\naudience" }), auth: byToken, tokens: token(secret),
			reason: authentication, cause: "it refused our token", detail: "wrong audience",
		},
	}, func(t *testing.T, m mistake) { m.check(t) })
}

func port(t *testing.T, address string) string {
	t.Helper()
	_, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	return port
}

func TestKeytabThatIsDamagedLaterIsNotQuoted(t *testing.T) {
	t.Parallel()
	dir, keys := t.TempDir(), keytabBytes(t)
	write(t, dir, "krb5.conf", fmt.Sprintf(krb5Conf, realm, serve(t, anyPort, func(net.Conn) {})))
	path := write(t, dir, "monitor.keytab", string(keys))
	broker := mockBroker(t, func(kmsg.Request, kmsg.Response) { // the receiver has started, and has not yet logged in
		if err := os.Truncate(path, int64(len(keys)-1)); err != nil {
			t.Error(err)
		}
	})
	r := start(t, nil, brokers(broker), kdc{dir}.login("username: monitor, keytab_file: "+path), once)
	require.Equal(t, []string{"authentication"}, r.next(t).errors())
	r.requireWarning(t, "authentication", "our keytab is damaged", "")
}

func TestReceiverRecoversWhenTheTokenSourceDoes(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	selection, wanted := stageLag(t, s.Cluster)
	working := (&issuer{lifetime: time.Hour}).extension(t)[oauth2client].(tokenExtension)
	down, repair := context.WithCancel(t.Context())
	defer repair()
	r := start(t, tokensBy(func(ctx context.Context) (*oauth2.Token, error) {
		if down.Err() == nil {
			return nil, io.ErrUnexpectedEOF
		}
		return working.Token(ctx)
	}), brokers(s.address(saslListener)), s.ca.trusted(t, ""), byToken, selection, every("2s"))
	r.await(t, func(s scrape) bool { return s["errors authentication"] > 0 })
	repair()
	r.awaitSeries(t, wanted)
	require.NotZero(t, r.logs.FilterMessageSnippet("No longer failing").FilterMessageSnippet("cannot get a token").Len())
	kafkatest.Await(t, func(context.Context) error {
		if status := r.status(); status != componentstatus.StatusOK {
			return fmt.Errorf("the status is %s", status)
		}
		return nil
	})
}
