package interop

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// An identity is a certificate for 127.0.0.1, and its key.
type identity struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

func newAuthority(t *testing.T, name string) *identity { return newIdentity(t, name, time.Hour, nil) }

func (id *identity) sign(t *testing.T, name string) *identity {
	return newIdentity(t, name, time.Hour, id)
}

func newIdentity(t *testing.T, name string, left time.Duration, issuer *identity) *identity {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	id := &identity{key: key, certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(left),
		IsCA: issuer == nil, BasicConstraintsValid: true,
	}}
	if issuer == nil {
		issuer = id
	}
	der, err := x509.CreateCertificate(rand.Reader, id.certificate, issuer.certificate, key.Public(), issuer.key)
	require.NoError(t, err)
	id.certificate, err = x509.ParseCertificate(der)
	require.NoError(t, err)
	return id
}

func (id *identity) certificatePEM() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: id.certificate.Raw}))
}

func (id *identity) keyPEM(t *testing.T) string {
	t.Helper()
	der, err := x509.MarshalPKCS8PrivateKey(id.key)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func (id *identity) serverConfig() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{id.certificate.Raw}, PrivateKey: id.key}}}
}

// install writes the identity's files in place of any in the folder, and returns the keys of a tls block that name them.
func (id *identity) install(t *testing.T, dir string) string {
	t.Helper()
	return fmt.Sprintf("cert_file: %s, key_file: %s", write(t, dir, "client.crt", id.certificatePEM()), write(t, dir, "client.key", id.keyPEM(t)))
}

// trusted returns a tls block that trusts this authority, with more keys in it.
func (id *identity) trusted(t *testing.T, more string) string {
	t.Helper()
	return fmt.Sprintf("tls: {ca_file: %s, %s}", write(t, t.TempDir(), "ca.crt", id.certificatePEM()), more)
}

func write(t *testing.T, dir, name, text string) (path string) {
	t.Helper()
	path = filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
