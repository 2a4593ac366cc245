package conn

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type trusting struct{ roots *x509.CertPool }

func (t trusting) LoadTLSConfig(context.Context) (*tls.Config, error) {
	return &tls.Config{RootCAs: t.roots}, nil
}

func TestARefusedCertificateIsGivenItsTrueReason(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	issue := func(name string, issuer *x509.Certificate, algorithm x509.SignatureAlgorithm, left time.Duration) *x509.Certificate {
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(left),
			IsCA: true, BasicConstraintsValid: true, SignatureAlgorithm: algorithm,
		}
		der, err := x509.CreateCertificate(rand.Reader, template, cmp.Or(issuer, template), key.Public(), key)
		require.NoError(t, err)
		certificate, err := x509.ParseCertificate(der)
		require.NoError(t, err)
		return certificate
	}
	const weak, strong = x509.SHA1WithRSA, x509.SHA256WithRSA
	root, expired, stranger := issue("root", nil, weak, time.Hour), issue("expired", nil, strong, -time.Hour), issue("stranger", nil, weak, time.Hour)
	middle, roots := issue("middle", root, weak, time.Hour), x509.NewCertPool()
	roots.AddCert(root)
	roots.AddCert(expired)
	for want, chain := range map[string][]*x509.Certificate{
		`"CN=broker" is signed with SHA-1`:   {issue("broker", root, weak, time.Hour)},
		`"CN=middle" is signed with SHA-1`:   {issue("broker", middle, strong, time.Hour), middle},
		"is not trusted":                     {issue("broker", stranger, strong, time.Hour), stranger},
		`the CA "CN=expired"`:                {issue("broker", expired, strong, time.Hour)},
		"its TLS certificate is out of date": {issue("broker", root, strong, -time.Hour)},
	} {
		pair := tls.Certificate{PrivateKey: key}
		for _, certificate := range chain {
			pair.Certificate = append(pair.Certificate, certificate.Raw)
		}
		broker := httptest.NewUnstartedServer(nil)
		broker.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
		broker.StartTLS()
		_, err := Settings{DialTimeout: time.Minute, TLS: trusting{roots}}.Dial(t.Context(), broker.Listener.Addr().String())
		assert.ErrorContains(t, err, want)
		broker.Close()
	}
}
