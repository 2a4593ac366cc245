package interop

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// keytabBytes returns a keytab whose key has the secret in it, so that a quoted keytab shows.
func keytabBytes(t *testing.T) []byte {
	t.Helper()
	keys := keytab.New()
	require.NoError(t, keys.AddEntry("monitor", realm, "", time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	copy(keys.Entries[0].Key.KeyValue, secret)
	bytes, err := keys.Marshal()
	require.NoError(t, err)
	return bytes
}

func TestStartFailsOnWhatNoRetryCures(t *testing.T) {
	t.Parallel()
	broker := mockBroker(t, func(kmsg.Request, kmsg.Response) {})
	dir, ca := t.TempDir(), newAuthority(t, "authority")
	client, keys := ca.sign(t, "monitor"), keytabBytes(t)
	absent, certificate := filepath.Join(dir, "absent"), write(t, dir, "client.crt", client.certificatePEM())
	write(t, dir, "krb5.conf", fmt.Sprintf(krb5Conf, realm, broker))
	withKeytab := func(path string) string { return kdc{dir}.login("username: monitor, keytab_file: " + path) }
	withConf := func(path string) string {
		return fmt.Sprintf("auth: {kerberos: {config_file: %s, username: typist@%s, password: %s}}", path, realm, secret)
	}
	oneLine := write(t, dir, "one-line.conf", fmt.Sprintf("[realms]\n%s = { kdc = %s }\n", realm, broker))

	for name, c := range map[string]struct {
		yaml  string
		names []string
	}{
		"unknown mechanism": {
			password("SCRAM", "monitor", secret),
			[]string{`"SCRAM"`, "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM_OAUTHBEARER", "auth.kerberos"},
		},
		"no password":                   {password("PLAIN", "monitor", ""), []string{"auth.sasl.password"}},
		"number as a password":          {"auth: {sasl: {mechanism: PLAIN, username: monitor, password: " + numericSecret + "}}", []string{"sasl.password", "quotes"}},
		"number as a Kerberos password": {kdc{dir}.login("username: typist, password: 0." + numericSecret), []string{"kerberos.password", "quotes"}},
		"list as a password":            {"auth: {sasl: {mechanism: PLAIN, username: monitor, password: [" + secret + "]}}", []string{"sasl.password", "quotes"}},
		"no region":                     {"auth: {sasl: {mechanism: AWS_MSK_IAM_OAUTHBEARER}}", []string{"auth.sasl.aws_msk.region"}},

		"missing CA file":  {"tls: {ca_file: " + absent + "}", []string{absent}},
		"missing key file": {fmt.Sprintf("tls: {cert_file: %s, key_file: %s}", certificate, absent), []string{absent}},
		"key as a path":    {fmt.Sprintf("tls: {cert_file: %s, key_file: %q}", certificate, client.keyPEM(t)), []string{"key_file", "key_pem"}},
		"another's key":    {fmt.Sprintf("tls: {cert_file: %s, key_pem: %q}", certificate, ca.keyPEM(t)), []string{"does not match"}},

		"missing keytab":       {withKeytab(absent), []string{"auth.kerberos.keytab_file", absent}},
		"damaged keytab":       {withKeytab(write(t, dir, "cut.keytab", string(keys[:len(keys)-1]))), []string{"cut.keytab", "damaged"}},
		"missing krb5.conf":    {withConf(absent), []string{"auth.kerberos.config_file", absent}},
		"unreadable krb5.conf": {withConf(oneLine), []string{"auth.kerberos.config_file", oneLine}},

		"no token source":      {"auth: {sasl: {mechanism: OAUTHBEARER}}", []string{"oauthbearer_token_source", "oauth2client"}},
		"missing extension":    {"auth: {sasl: {mechanism: OAUTHBEARER, oauthbearer_token_source: oauth2client/other}}", []string{`"oauth2client/other"`, "service.extensions"}},
		"unsuitable extension": {byToken, []string{`"oauth2client"`, "gives no tokens"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := tryStart(t, extensions{oauth2client: idleExtension{}}, brokers(broker), c.yaml)
			require.Error(t, err)
			for _, name := range c.names {
				assert.ErrorContains(t, err, name)
			}
			requireNoSecret(t, err.Error())
		})
	}
}

// firstLogin returns a broker, and what a client first sends it to log in.
func firstLogin(t *testing.T) (address string, sent <-chan string) {
	logins := make(chan string, 1)
	return mockBroker(t, func(request kmsg.Request, _ kmsg.Response) {
		if login, ok := request.(*kmsg.SASLAuthenticateRequest); ok {
			select {
			case logins <- string(login.SASLAuthBytes):
			default:
			}
		}
	}), logins
}

func TestNumberFromTheEnvironmentIsAPasswordAsTyped(t *testing.T) {
	t.Setenv("KAFKA_PASSWORD", "0"+numericSecret+".50")
	broker, sent := firstLogin(t)
	r := start(t, nil, brokers(broker), password("plain", "monitor", "${env:KAFKA_PASSWORD}"), once)
	r.next(t).requireSeries(t, scrape{"up": 1})
	require.Equal(t, "\x00monitor\x000"+numericSecret+".50", <-sent)
}
