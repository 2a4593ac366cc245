package login

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	jks "github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"
)

const storePassword = "hunter2"

type identity struct {
	*x509.Certificate
	key *ecdsa.PrivateKey
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// issue makes a CA for a nil issuer.
func issue(issuer *identity, name string, hosts ...string) *identity {
	id := &identity{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), Certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: hosts, NotAfter: time.Now().Add(time.Hour), IsCA: issuer == nil, BasicConstraintsValid: true,
	}}
	if issuer == nil {
		issuer = id
	}
	id.Certificate = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, id.Certificate, issuer.Certificate, id.key.Public(), issuer.key))))
	return id
}

func asPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}
func (id *identity) certificatePEM() string { return asPEM("CERTIFICATE", id.Raw) }
func (id *identity) keyPEM() string {
	return asPEM("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(id.key)))
}

// jksStore trusts a CA, and holds a key if there is one.
func jksStore(t *testing.T, ca, id *identity, keyPassword string) (path string) {
	store, data := jks.New(), new(bytes.Buffer)
	require.NoError(t, store.SetTrustedCertificateEntry("ca", jks.TrustedCertificateEntry{Certificate: jks.Certificate{Type: "X.509", Content: ca.Raw}}))
	if id != nil {
		require.NoError(t, store.SetPrivateKeyEntry("me", jks.PrivateKeyEntry{
			PrivateKey: must(x509.MarshalPKCS8PrivateKey(id.key)), CertificateChain: []jks.Certificate{{Type: "X.509", Content: id.Raw}},
		}, []byte(keyPassword)))
	}
	require.NoError(t, store.Store(data, []byte(storePassword)))
	return write(t, data.Bytes())
}

// handshake connects to a broker that is reached as "kafka", and returns the name that the client proved.
func handshake(t *testing.T, client Client, broker *identity, server *tls.Config) (name string, err error) {
	server.Certificates = []tls.Certificate{{Certificate: [][]byte{broker.Raw}, PrivateKey: broker.key}}
	server.ClientAuth = tls.RequestClientCert
	listener := must(tls.Listen("tcp", "127.0.0.1:0", server))
	defer listener.Close()
	proved := make(chan string, 1)
	go func() {
		defer close(proved)
		if socket, err := listener.Accept(); err == nil {
			defer socket.Close()
			if secured := socket.(*tls.Conn); secured.Handshake() == nil && len(secured.ConnectionState().PeerCertificates) > 0 {
				proved <- secured.ConnectionState().PeerCertificates[0].Subject.CommonName
			}
		}
	}()
	config := must(client.TLS.LoadTLSConfig(t.Context()))
	config.ServerName = "kafka"
	socket, err := tls.Dial("tcp", listener.Addr().String(), config)
	if err == nil {
		defer socket.Close()
	}
	return <-proved, err
}

func TestEveryKindOfStoreGivesMutualTLS(t *testing.T) {
	ca := issue(nil, "ca")
	me, broker := issue(ca, "me"), issue(ca, "broker", "kafka")
	p12 := write(t, must(pkcs12.Modern.Encode(me.key, me.Certificate, []*x509.Certificate{ca.Certificate}, storePassword)))
	encrypted := asPEM("ENCRYPTED PRIVATE KEY", must(pkcs8.MarshalPrivateKey(me.key, []byte("other"), nil)))
	inline := strings.NewReplacer("\n", " \\\n  ")
	const passwords = "ssl.truststore.password=" + storePassword + "\nssl.keystore.password=" + storePassword
	trust, key := "ssl.truststore.location=", "ssl.keystore.location="

	for name, lines := range map[string][]string{
		"JKS":                           {trust + jksStore(t, ca, nil, ""), key + jksStore(t, ca, me, storePassword), passwords},
		"JKS, trusted with no password": {trust + jksStore(t, ca, nil, ""), key + jksStore(t, ca, me, "other"), "ssl.keystore.password=" + storePassword, "ssl.key.password=other"},
		"PKCS #12":                      {trust + write(t, must(pkcs12.Modern.EncodeTrustStore([]*x509.Certificate{ca.Certificate}, storePassword))), key + p12, passwords},
		"one store, of another type":    {trust + p12, key + p12, passwords, "ssl.keystore.type=JKS"},
		"PEM":                           {trust + write(t, ca.certificatePEM()), key + write(t, ca.certificatePEM()+encrypted+me.certificatePEM()), "ssl.key.password=other", "ssl.keystore.type=PEM"},
		"PEM in the file": {
			"ssl.truststore.certificates=" + inline.Replace(ca.certificatePEM()), "ssl.keystore.key=" + inline.Replace(me.keyPEM()),
			"ssl.keystore.certificate.chain=" + strings.ReplaceAll(me.certificatePEM(), "\n", `\n`),
		},
		"librdkafka's": {
			"ssl.ca.location=" + filepath.Dir(write(t, ca.certificatePEM())), "ssl.certificate.location=" + write(t, me.certificatePEM()),
			"ssl.key.location=" + write(t, asPEM("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(me.key)))),
		},
	} {
		t.Run(name, func(t *testing.T) {
			client := load(t, append(lines, "security.protocol=SSL")...)
			proved, err := handshake(t, client, broker, &tls.Config{})
			require.NoError(t, err)
			assert.Equal(t, "me", proved)
			_, err = handshake(t, client, issue(issue(nil, "ca"), "broker", "kafka"), &tls.Config{})
			assert.ErrorContains(t, err, "unknown authority")
		})
	}
}

func TestTheBrokerIsCheckedAsTheFileSays(t *testing.T) {
	ca := issue(nil, "ca")
	right, misnamed, stranger := issue(ca, "broker", "kafka"), issue(ca, "kafka", "other"), issue(issue(nil, "ca"), "broker", "kafka")
	const anyHost = "ssl.endpoint.identification.algorithm="
	for _, c := range []struct {
		line    string
		broker  *identity
		highest uint16
		refusal string
	}{
		{broker: misnamed, refusal: "not kafka"},
		{broker: issue(ca, "kafka")},
		{broker: issue(ca, "other"), refusal: "not kafka"},
		{line: anyHost, broker: misnamed},
		{line: anyHost + "none", broker: misnamed},
		{line: anyHost, broker: stranger, refusal: "unknown authority"},
		{line: "enable.ssl.certificate.verification=false", broker: stranger},
		{line: "ssl.enabled.protocols=TLSv1.2, TLSv1.1", broker: right},
		{line: "ssl.enabled.protocols=TLSv1.3", broker: right, highest: tls.VersionTLS12, refusal: "protocol version"},
		{line: "ssl.cipher.suites=TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", broker: right},
		{line: "ssl.cipher.suites=TLS_AES_256_GCM_SHA384", broker: right, refusal: "ssl.cipher.suites does not list"},
	} {
		client := load(t, "security.protocol=SSL", "ssl.truststore.location="+write(t, ca.certificatePEM()), c.line)
		if _, err := handshake(t, client, c.broker, &tls.Config{MaxVersion: c.highest}); c.refusal == "" {
			assert.NoError(t, err, c.line)
		} else {
			assert.ErrorContains(t, err, c.refusal, c.line)
		}
	}
}

func TestAReplacedStoreServesTheNextConnection(t *testing.T) {
	next := issue(nil, "next")
	path := jksStore(t, issue(nil, "first"), nil, "")
	client := load(t, "security.protocol=SSL", "ssl.truststore.location="+path)
	require.NoError(t, os.Rename(jksStore(t, next, nil, ""), path))
	_, err := handshake(t, client, issue(next, "kafka"), &tls.Config{})
	assert.NoError(t, err)
}

func TestABadStoreIsNamedWithTheKeyToCheck(t *testing.T) {
	ca := issue(nil, "ca")
	me := issue(ca, "me")
	p12, store := must(pkcs12.Modern.Encode(me.key, me.Certificate, nil, "right")), jksStore(t, ca, me, "other")
	encrypted := asPEM("ENCRYPTED PRIVATE KEY", must(pkcs8.MarshalPrivateKey(me.key, []byte("other"), nil)))
	trust, key := "\nssl.truststore.location=", "\nssl.keystore.location="
	for text, words := range map[string]string{
		trust + store + "\nssl.truststore.password=hunter22":               "check ssl.truststore.password",
		trust + write(t, p12) + "\nssl.truststore.password=hunter2":        "check ssl.truststore.password",
		trust + write(t, p12[:100]):                                        "damaged",
		trust + write(t, must(os.ReadFile(store))[:100]):                   "damaged",
		trust + write(t, ""):                                               "not JKS, PKCS #12 or PEM",
		trust + write(t, "\xce\xce\xce\xce"):                               "JCEKS",
		trust + write(t, me.keyPEM()):                                      "no certificate",
		key + write(t, p12):                                                "check ssl.keystore.password",
		key + store + "\nssl.keystore.password=hunter2":                    "check ssl.key.password",
		key + jksStore(t, ca, nil, "") + "\nssl.keystore.password=hunter2": "no private key",
		key + write(t, encrypted) + "\nssl.key.password=hunter2":           "check ssl.key.password",
		key + write(t, me.keyPEM()+ca.certificatePEM()):                    "no certificate for its key",
	} {
		requireRefusal(t, "security.protocol=SSL"+text, words)
	}
}
