package keystore

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	"software.sslmate.com/src/go-pkcs12"
)

// wrongPassword goes by the MAC, or in a store that had none, by what decrypting gave.
func wrongPassword(err error) bool {
	return errors.Is(err, pkcs12.ErrIncorrectPassword) || errors.Is(err, pkcs12.ErrDecryption)
}

func pkcs12Certificates(data []byte, password string) ([]*x509.Certificate, error) {
	data, err := withMAC(data, password)
	if err != nil {
		return nil, err
	}
	certificates, err := pkcs12.DecodeTrustStore(data, password)
	if err == nil {
		return certificates, nil
	}
	if wrongPassword(err) {
		return nil, ErrStorePassword
	}
	// One file often serves as both the keystore and the truststore.
	if _, first, others, err := pkcs12.DecodeChain(data, password); err == nil {
		return append(others, first), nil
	}
	return nil, fmt.Errorf("%w: make the truststore with keytool -importcert, or name a PEM file", err)
}

func pkcs12KeyPairs(data []byte, password string) ([]tls.Certificate, error) {
	data, err := withMAC(data, password)
	if err != nil {
		return nil, err
	}
	key, first, others, err := pkcs12.DecodeChain(data, password)
	if wrongPassword(err) {
		return nil, ErrStorePassword
	}
	if err != nil {
		return nil, fmt.Errorf("%w: it must hold one key, under the store's own password", err)
	}
	return keyPair(key, append([]*x509.Certificate{first}, others...))
}
