package login

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/login/keystore"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/smallfile"
)

// A source is a key that names a file, or that holds PEM itself.
type source struct{ key, value string }

func (s source) isPath() bool { return strings.HasSuffix(s.key, ".location") }

func (s source) String() string {
	if s.isPath() {
		return s.key + " " + s.value
	}
	return s.key
}

// read takes a folder for all the files in it, as librdkafka does.
func (s source) read() (data []byte, err error) {
	if !s.isPath() {
		return []byte(s.value), nil
	}
	if entries, err := os.ReadDir(s.value); err == nil {
		for _, entry := range entries {
			if text, err := smallfile.Read(filepath.Join(s.value, entry.Name())); err == nil && keystore.FormatOf(text) == keystore.PEM {
				data = append(data, text...)
			}
		}
		return data, nil
	}
	if data, err = smallfile.Read(s.value); err != nil {
		return nil, fmt.Errorf("%s: %w", s, errors.Unwrap(err))
	}
	return data, nil
}

// source takes the one key that says where something is. The zero source is for none.
func (o options) source(keys ...string) (found source, err error) {
	for _, key := range keys {
		switch s := (source{key, o.value(key)}); {
		case s.value == "":
		case s.isPath() && (strings.Contains(s.value, "-----BEGIN") || strings.Contains(s.value, "password")) && strings.ContainsAny(s.value, " \n="):
			return source{}, fmt.Errorf("%s holds PEM text or another key, not a path: write the path of a file", key)
		case found.value != "" && found.value != s.value:
			return source{}, fmt.Errorf("it has both %s and %s: keep one", found.key, key)
		default:
			found = s
		}
	}
	return found, nil
}

// stores say where the certificates and the key are.
type stores struct {
	trust, key, chain                         source
	trustPassword, storePassword, keyPassword string
}

func (s *stores) readStores(o options) (err error) {
	if o["ssl.ca.location"] == "probe" { // librdkafka's word for the system's CAs
		o.take("ssl.ca.location")
	}
	if s.trust, err = o.source("ssl.truststore.location", "ssl.truststore.certificates", "ssl.ca.location", "ssl.ca.pem"); err != nil {
		return err
	}
	if s.key, err = o.source("ssl.keystore.location", "ssl.keystore.key", "ssl.key.location", "ssl.key.pem"); err != nil {
		return err
	}
	if s.chain, err = o.source("ssl.keystore.certificate.chain", "ssl.certificate.location", "ssl.certificate.pem"); err != nil {
		return err
	}
	if s.chain.value != "" && s.key.value == "" {
		return fmt.Errorf("it has %s but no key: add ssl.keystore.key or ssl.key.location", s.chain.key)
	}
	s.trustPassword, s.storePassword, s.keyPassword = o.value("ssl.truststore.password"), o.value("ssl.keystore.password"), o.value("ssl.key.password")
	if err := o.only("ssl.truststore.type", "PKCS12", "JKS", "PEM"); err != nil {
		return err
	}
	return o.only("ssl.keystore.type", "PKCS12", "JKS", "PEM")
}

// roots returns nil for the system's CAs.
func (s *stores) roots() (*x509.CertPool, error) {
	if s.trust.value == "" {
		return nil, nil
	}
	data, err := s.trust.read()
	if err != nil {
		return nil, err
	}
	certificates, err := keystore.Certificates(data, s.trustPassword)
	if err != nil {
		return nil, s.trust.explain(err, "ssl.truststore.password")
	}
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool, nil
}

func (s *stores) keyPairs() ([]tls.Certificate, error) {
	if s.key.value == "" {
		return nil, nil
	}
	data, err := s.key.read()
	if err != nil {
		return nil, err
	}
	chain, err := s.chain.read()
	if err != nil {
		return nil, err
	}
	if keystore.FormatOf(data) == keystore.PEM {
		data = append(data, chain...)
	}
	pairs, err := keystore.KeyPairs(data, s.storePassword, s.keyPassword)
	if err != nil {
		return nil, s.key.explain(err, "ssl.keystore.password")
	}
	return pairs, nil
}

func (s source) explain(err error, passwordKey string) error {
	switch {
	case errors.Is(err, keystore.ErrStorePassword):
		return fmt.Errorf("%s: %w: check %s", s, err, passwordKey)
	case errors.Is(err, keystore.ErrKeyPassword):
		return fmt.Errorf("%s: %w: check ssl.key.password", s, err)
	default:
		return fmt.Errorf("%s: %w", s, err)
	}
}
