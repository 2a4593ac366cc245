package login

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/asn1"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"software.sslmate.com/src/go-pkcs12"
)

// withNegativeSerial has a signature that no longer fits, which nobody checks on a root.
func withNegativeSerial(t *testing.T, ca *identity) *x509.Certificate {
	der := slices.Clone(ca.Raw)
	at := bytes.Index(der, must(asn1.Marshal(ca.SerialNumber)))
	require.Positive(t, at)
	der[at+2] = 0x80
	return &x509.Certificate{Raw: der, Subject: ca.Subject}
}

func withoutMAC(store []byte) []byte {
	var pfx struct {
		Version int
		Content asn1.RawValue
	}
	must(asn1.Unmarshal(store, &pfx))
	return must(asn1.Marshal(pfx))
}

func TestATruststoreThatJavaOpensIsOpened(t *testing.T) {
	ca := issue(nil, "ca")
	alone, beside := []*x509.Certificate{ca.Certificate}, []*x509.Certificate{withNegativeSerial(t, issue(nil, "old")), ca.Certificate}
	for name, store := range map[string][]byte{
		"no MAC, as cacerts":               must(pkcs12.Passwordless.EncodeTrustStore(alone, "")),
		"no MAC, and encrypted":            withoutMAC(must(pkcs12.Modern.EncodeTrustStore(alone, "changeit"))),
		"a negative serial":                must(pkcs12.Modern.EncodeTrustStore(beside, "changeit")),
		"a negative serial, from Java 8":   must(pkcs12.LegacyRC2.EncodeTrustStore(beside, "changeit")),
		"a negative serial, and no MAC":    must(pkcs12.Passwordless.EncodeTrustStore(beside, "")),
		"our own CA has a negative serial": []byte(asPEM("CERTIFICATE", withNegativeSerial(t, ca).Raw)),
	} {
		t.Run(name, func(t *testing.T) {
			client := load(t, "security.protocol=SSL", "ssl.truststore.location="+write(t, store), "ssl.truststore.password=changeit")
			_, err := handshake(t, client, issue(ca, "broker", "kafka"), &tls.Config{})
			require.NoError(t, err)
			_, err = handshake(t, client, issue(issue(nil, "ca"), "broker", "kafka"), &tls.Config{})
			assert.ErrorContains(t, err, "unknown authority")
		})
	}
}

func TestAKeystoreWithNoMACIsOpened(t *testing.T) {
	ca := issue(nil, "ca")
	me := issue(ca, "me")
	store := write(t, withoutMAC(must(pkcs12.Modern.Encode(me.key, me.Certificate, []*x509.Certificate{ca.Certificate}, storePassword))))
	client := load(t, "security.protocol=SSL", "ssl.keystore.location="+store, "ssl.keystore.password="+storePassword, "ssl.ca.location="+write(t, ca.certificatePEM()))
	assert.Equal(t, "me", must(handshake(t, client, issue(ca, "broker", "kafka"), &tls.Config{})))
}

func TestAKeyThatOpensslEncryptedIsRead(t *testing.T) {
	ca := issue(nil, "ca")
	me := issue(ca, "me")
	file := func(scheme string) string {
		key, err := exec.Command("openssl", "pkcs8", "-topk8", "-v1", scheme, "-in", write(t, me.keyPEM()), "-passout", "pass:right",
			"-provider", "legacy", "-provider", "default").Output()
		if err != nil {
			t.Skip("it needs OpenSSL 3 with its legacy provider: ", err)
		}
		return "security.protocol=SSL\nssl.ca.location=" + write(t, ca.certificatePEM()) + "\nssl.keystore.location=" + write(t, string(key)+me.certificatePEM())
	}
	for _, scheme := range []string{"PBE-SHA1-3DES", "PBE-SHA1-RC2-128", "PBE-SHA1-RC2-40", "PBE-MD5-DES"} {
		assert.Equal(t, "me", must(handshake(t, load(t, file(scheme), "ssl.key.password=right"), issue(ca, "broker", "kafka"), &tls.Config{})), scheme)
		requireRefusal(t, file(scheme)+"\nssl.key.password=hunter2", "check ssl.key.password")
	}
	requireRefusal(t, file("PBE-SHA1-RC4-128")+"\nssl.key.password=right", "encrypt it again with openssl")
}

func TestAPlaceholderIsFilledInOrRefused(t *testing.T) {
	t.Setenv("KAFKA_SECRET", "hunter2")
	const (
		kafkas    = "org.apache.kafka.common.config.provider."
		providers = "config.providers=f, d,e,vault\nconfig.providers.f.class=" + kafkas + "FileConfigProvider\nconfig.providers.d.class=" + kafkas +
			"DirectoryConfigProvider\nconfig.providers.e.class=" + kafkas + "EnvVarConfigProvider\nconfig.providers.vault.class=example.Vault\n"
	)
	with := func(password string) string {
		return clean + "sasl.jaas.config=" + scram + ` username="me" password="` + password + `";`
	}
	secrets := write(t, "password = hunter2")
	for _, password := range []string{"${f:" + secrets + ":password}", "${d:" + filepath.Dir(write(t, "hunter2")) + ":file}", "${e:KAFKA_SECRET}"} {
		assert.EqualValues(t, "hunter2", load(t, providers, with(password)).Login.Password)
	}
	for text, words := range map[string]string{
		with("${file:" + secrets + ":password}"):   "sasl.jaas.config has a placeholder, and config.providers does not list its provider",
		with("${a:hunter2}"):                       "placeholder",
		providers + with("${f:/absent:password}"):  "/absent: no such file",
		providers + with("${f:"+secrets+":other}"): `has no key "other"`,
		providers + with("${e:KAFKA_UNSET}"):       `no variable "KAFKA_UNSET"`,
		providers + with("${vault:a:b}"):           "config.providers.vault.class is not",
	} {
		requireRefusal(t, text, words)
	}
	load(t, clean, "ssl.keystore.password=${vault:a:b}", "group.id=${vault:a:b}") // neither is used
}

func TestAnEndlessFileIsRefused(t *testing.T) {
	_, err := Load("/dev/zero", nil)
	require.ErrorContains(t, err, "over 16 MiB")
	requireRefusal(t, "security.protocol=SSL\nssl.truststore.location=/dev/zero", "over 16 MiB")
}

const bearer = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER\nsasl.jaas.config=a.OAuthBearerLoginModule required "

func TestATokenEndpointHasItsOwnTruststore(t *testing.T) {
	ca := issue(nil, "ca")
	endpoint := issue(ca, "endpoint", "localhost")
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "for %s"}`, r.FormValue("audience"))
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{endpoint.Raw}, PrivateKey: endpoint.key}}}
	server.StartTLS()
	defer server.Close()
	at := func(address string) string {
		return bearer + `oauth.client.id=me oauth.client.secret=hunter2 oauth.audience=kafka oauth.username.claim=name oauth.token.endpoint.uri="` + address + `" `
	}
	named, numbered := at(strings.Replace(server.URL, "127.0.0.1", "localhost", 1)), at(server.URL)
	store := `ssl.truststore.location="` + jksStore(t, ca, nil, "") + `" `
	for text, want := range map[string]string{
		named + "oauth." + store + "oauth.ssl.truststore.type=JKS oauth.ssl.truststore.password=hunter2": "for kafka",
		named + store: "for kafka",
		numbered + "oauth." + store + `oauth.ssl.endpoint.identification.algorithm=""`: "for kafka",
		numbered + "oauth." + store: "127.0.0.1 because it doesn't contain any IP SANs",
		named:                       "unknown authority",
	} {
		token, err := load(t, text+";").Login.Token(t.Context())
		assert.Contains(t, fmt.Sprint(token, err), want, text)
	}
	requireRefusal(t, named+store+"oauth.ssl.truststore.password=hunter22;", "for the token endpoint: ssl.truststore.location")
	requireRefusal(t, named+"oauth.ssl.trustore.type=JKS;", "ssl.trustore.type cannot be honoured")
}

func TestATokenMayBeGivenOrStandInAFile(t *testing.T) {
	path := write(t, "a-token\n")
	for _, rest := range []string{`oauth.access.token="a-token";`, `oauth.access.token.location="` + path + `";`, ";\nsasl.oauthbearer.token.endpoint.url=file://" + path} {
		assert.Equal(t, "a-token", must(load(t, bearer+rest).Login.Token(t.Context())))
	}
}
