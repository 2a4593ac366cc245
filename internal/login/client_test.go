package login

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

func write[Content string | []byte](t *testing.T, content Content) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func load(t *testing.T, lines ...string) Client {
	t.Helper()
	client, err := Load(write(t, strings.Join(lines, "\n")), nil)
	require.NoError(t, err, lines)
	return client
}

// requireRefusal checks that the error is one line with the words, and without the secret.
func requireRefusal(t *testing.T, text, words string) {
	t.Helper()
	_, err := Load(write(t, text), nil)
	require.ErrorContains(t, err, words, text)
	assert.NotContains(t, err.Error(), "hunter2")
	assert.NotContains(t, err.Error(), "\n")
}

const (
	scram = "org.apache.kafka.common.security.scram.ScramLoginModule required"
	clean = `bootstrap.servers=a:9092,b:9092
security.protocol=SASL_PLAINTEXT
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=` + scram + ` username="josé" password="p#a:s=s;${x}";
`
	continued = `# a comment is not continued \
bootstrap.servers=a:9092,\
    b:9092
! another comment
  security.\
    protocol \
    = SASL_PLAINTEXT
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=` + scram + ` \
	username="josé" \
	password="p\
	#a:s=s;${x}";\`
)

func TestAFileAsPeopleSaveItMeansTheSame(t *testing.T) {
	const mark = "\uFEFF"
	separated := func(by string) (text string) {
		for line := range strings.Lines(clean) {
			text += strings.Replace(line, "=", by, 1)
		}
		return text
	}
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(mark+strings.ReplaceAll(clean, "\n", "\r\n"))))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":               clean,
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark":     mark + clean,
		"UTF-16":              string(wide),
		"Latin-1":             strings.ReplaceAll(clean, "é", "\xe9"),
		"colons":              separated(": "),
		"spaces":              separated(" "),
		"padded":              strings.ReplaceAll(separated("\t= "), "\n", "  \n\n"),
		"continued":           continued,
		"continued with CRLF": strings.ReplaceAll(continued, "\n", "\r\n"),
		"as Java stores it":   strings.NewReplacer("é", `\u00E9`, ":", `\:`, `="`, `\="`, "#", `\#`).Replace(clean),
		"the last key wins":   "security.protocol=SSL\n" + clean,
		"single quotes":       strings.ReplaceAll(clean, `"`, "'"),
		"comments in JAAS":    strings.Replace(clean, " username=", " /* ours */ username = ", 1),
		"a consumer's":        clean + "group.id=a\nclient.id=b\nacks=all\ngroup.protocol=consumer\nschema.registry.ssl.keystore.location=/absent\n",
		"timings":             clean + "sasl.login.refresh.window.factor=0.5\nssl.endpoint.identification.algorithm=https\n",
		"librdkafka's": "metadata.broker.list=a:9092, b:9092\nsecurity.protocol=sasl_plaintext\nsasl.mechanisms=SCRAM-SHA-512\n" +
			"sasl.username=josé\nsasl.password=p#a:s=s;${x}",
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, Client{
				Brokers:  []string{"a:9092", "b:9092"},
				Protocol: Protocol{SASL: true},
				Login:    conn.Login{Mechanism: conn.SCRAM512, Username: "josé", Password: "p#a:s=s;${x}"},
			}, load(t, text))
		})
	}
}

func TestAPasswordIsUnescapedOnceForTheFileAndOnceForJAAS(t *testing.T) {
	for typed, want := range map[string]string{`"a\\"b"`: `a"b`, `"a\\\\b"`: `a\b`, `"a\\tb\\101"`: "a\tbA", `" a//b "`: " a//b ", `bare-1`: "bare-1"} {
		login := load(t, clean, "sasl.jaas.config="+scram+" username=me password="+typed+";").Login
		assert.Equal(t, want, string(login.Password))
	}
}

func TestAFileWithNothingOnSecurityIsPlaintext(t *testing.T) {
	assert.Equal(t, Client{Brokers: []string{"a"}}, load(t, "bootstrap.servers=a", "auto.offset.reset=earliest"))
	assert.Equal(t, Client{Brokers: []string{"a"}}, load(t, "bootstrap.servers=a", "security.protocol=PLAINTEXT", "ssl.truststore.location=/absent"))
}

func TestGivenBrokersComeBeforeTheFiles(t *testing.T) {
	client, err := Load(write(t, clean), []string{"c:1, d:2"})
	require.NoError(t, err)
	assert.Equal(t, []string{"c:1", "d:2"}, client.Brokers)
}

func TestWhatCannotBeHonouredIsAnErrorWithNoSecret(t *testing.T) {
	const (
		ssl   = "security.protocol=SSL\n"
		sasl  = "security.protocol=SASL_SSL\n"
		jaas  = sasl + "sasl.mechanism=SCRAM-SHA-256\nsasl.jaas.config=" + scram
		oauth = sasl + "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=https://login.invalid\n"
	)
	for text, words := range map[string]string{
		"sasl.password=hunter2":                           `"sasl.password" but no security.protocol`,
		"securty.protocol=SSL":                            `"securty.protocol" but no security.protocol`,
		"KAFKA_SECURITY_PROTOCOL=SSL":                     "but no security.protocol",
		"consumer.security.protocol=SASL_SSL":             "but no security.protocol",
		"security.protocol=":                              `security.protocol is ""`,
		`security.protocol="SSL"`:                         "SSL in quotes",
		"security.protocol=TLS":                           `"TLS": write PLAINTEXT, SSL`,
		"security.protocol=SSL \\\nsasl.password=hunter2": `"SSL" with more after it`,
		"=hunter2":                        "a line has no key",
		`sasl.password=hunter2\user`:      `\u without four hex digits`,
		"\xfe\xed\xfe\xed\x00\x00hunter2": "not a text file",

		ssl + "ssl.crl.location=/crl":                          `"ssl.crl.location" is a security key that cannot be honoured`,
		ssl + "ssl.trustore.location=/a":                       `"ssl.trustore.location" is a security key`,
		ssl + "security.providers=com.example.Fips":            "security.providers",
		ssl + "ssl.engine.factory.class=com.example.Own":       "ssl.engine.factory.class",
		ssl + "ssl.keystore.type=PKCS11":                       "ssl.keystore.type",
		ssl + "ssl.enabled.protocols=TLSv1.1":                  "neither TLSv1.2 nor TLSv1.3",
		ssl + "ssl.cipher.suites=HIGH":                         "ssl.cipher.suites has none",
		ssl + "ssl.endpoint.identification.algorithm=ldaps":    "ssl.endpoint.identification.algorithm",
		ssl + "ssl.truststore.location=/absent":                "ssl.truststore.location /absent: no such file",
		ssl + "ssl.key.location=-----BEGIN KEY hunter2":        "ssl.key.location holds PEM text",
		ssl + "ssl.certificate.location=/a":                    "but no key",
		ssl + "ssl.ca.location=/a\nssl.truststore.location=/b": "keep one",

		sasl + "sasl.username=me\nsasl.password=hunter2":                          "no sasl.mechanism",
		sasl + "sasl.mechanism=SCRAM":                                             `"SCRAM": write PLAIN`,
		sasl + "sasl.mechanism=PLAIN\nsasl.mechanisms=GSSAPI":                     "differ",
		sasl + "sasl.mechanism=PLAIN\nsasl.password=hunter2":                      "write username",
		sasl + "sasl.jaas.config=a.Krb5LoginModule required useTicketCache=true;": "ticket caches are not read",
		sasl + "sasl.mechanism=PLAIN\nsasl.jaas.config=a.Vault required;":         "module Vault",
		jaas + ` username="me" password="hunter2"`:                                "a semicolon",
		jaas + "\nusername=\"me\"\npassword=\"hunter2\";":                         "each line that is continued",
		jaas + ` username="me" password="a"hunter2";`:                             "cannot be read",
		jaas + ` username="me" password="hunter2" tokenauth=true;`:                "tokenauth",
		jaas + ` username="me" password="hunter2" authzid="you";`:                 "option authzid",
		jaas + " username=me password=hunter2;\nsasl.password=other":              "two values that differ",
		jaas + " username=me password=hunter2;\nsasl.login.class=Own":             "sasl.login.class",
		jaas + " username=me password=\"${file:/a:b}\";\nconfig.providers=file":   "config.providers",

		sasl + "sasl.mechanism=OAUTHBEARER":                     "token endpoint",
		oauth + "sasl.oauthbearer.client.secret=hunter2":        "write clientId",
		oauth + "sasl.login.callback.handler.class=example.Own": "sasl.login.callback.handler.class",
		oauth + `sasl.jaas.config=a.OAuthBearerLoginModule required clientId=a clientSecret=hunter2 extension_logicalCluster=b;`: "extension_logicalCluster",
	} {
		requireRefusal(t, text, words)
	}
}

func TestAMissingFileIsNamedAndPastedTextIsNot(t *testing.T) {
	_, err := Load("/absent/client.properties", nil)
	require.EqualError(t, err, "/absent/client.properties: no such file or directory")
	_, err = Load("sasl.username=me\nsasl.password=hunter2", nil)
	require.EqualError(t, err, "it holds the text of a properties file: write the file's path")
}

func TestOAuthAsksTheEndpointOnceForAToken(t *testing.T) {
	var asked atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		if w.Header().Set("Content-Type", "application/json"); secret != "right" {
			http.Error(w, `{"error_description": "`+secret+`"}`, http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"access_token": "%s %s %d", "expires_in": 3600}`, id, r.FormValue("scope"), asked.Add(1))
	}))
	defer server.Close()
	const oauth = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url="
	for i, client := range []string{
		`sasl.jaas.config=a.OAuthBearerLoginModule required clientId="me" clientSecret="right" scope="lag";`,
		"sasl.oauthbearer.method=oidc\nsasl.oauthbearer.client.id=me\nsasl.oauthbearer.client.secret=right\nsasl.oauthbearer.scope=lag",
	} {
		login := load(t, oauth+server.URL, client).Login
		for range 2 {
			token, err := login.Token(t.Context())
			require.NoError(t, err)
			assert.Equal(t, fmt.Sprint("me lag ", i+1), token)
		}
	}
	_, err := load(t, oauth+server.URL, "sasl.oauthbearer.client.id=me", "sasl.oauthbearer.client.secret=hunter2").Login.Token(t.Context())
	require.EqualError(t, err, "the token endpoint answered 401")
}
