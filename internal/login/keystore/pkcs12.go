package keystore

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	"software.sslmate.com/src/go-pkcs12"
)

func pkcs12Certificates(data []byte, password string) ([]*x509.Certificate, error) {
	certificates, err := pkcs12.DecodeTrustStore(data, password)
	if err == nil {
		return certificates, nil
	}
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return nil, ErrStorePassword
	}
	// One file often serves as both the keystore and the truststore.
	if _, first, others, err := pkcs12.DecodeChain(data, password); err == nil {
		return append(others, first), nil
	}
	return nil, fmt.Errorf("%w: make the truststore with keytool -importcert, or name a PEM file", err)
}

func pkcs12KeyPairs(data []byte, password string) ([]tls.Certificate, error) {
	key, first, others, err := pkcs12.DecodeChain(data, password)
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return nil, ErrStorePassword
	}
	if err != nil {
		return nil, fmt.Errorf("%w: it must hold one key, under the store's own password", err)
	}
	return keyPair(key, append([]*x509.Certificate{first}, others...))
}
