// Package keystore reads certificates and keys from JKS, PKCS #12 and PEM. It tells the format from the content, as Java
// does. No error holds a password or a piece of the content.
package keystore

import (
	"bytes"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"
)

// A Format is a way to store certificates and keys.
type Format string

// The formats. JCEKS is known only so that it can be named.
const (
	Unknown Format = ""
	JKS     Format = "JKS"
	JCEKS   Format = "JCEKS"
	PKCS12  Format = "PKCS #12"
	PEM     Format = "PEM"
	DER     Format = "DER" // one bare certificate
)

// FormatOf tells a file's format.
func FormatOf(data []byte) Format {
	var pfx struct{ Version int }
	switch {
	case bytes.HasPrefix(data, []byte{0xFE, 0xED, 0xFE, 0xED}):
		return JKS
	case bytes.HasPrefix(data, []byte{0xCE, 0xCE, 0xCE, 0xCE}):
		return JCEKS
	case bytes.Contains(data, []byte("-----BEGIN ")):
		return PEM
	}
	if _, err := asn1.Unmarshal(data, &pfx); err == nil && pfx.Version == 3 {
		return PKCS12
	}
	if _, err := x509.ParseCertificate(data); err == nil {
		return DER
	}
	return Unknown
}

// The two ways in which a password can be wrong or missing.
var (
	ErrStorePassword = errors.New("the store's password is wrong or missing")
	ErrKeyPassword   = errors.New("the key's password is wrong or missing")
)

var (
	errNoKey         = errors.New("it holds no private key")
	errNoCertificate = errors.New("there is no certificate for its key")
)

func unreadable(format Format) error {
	if format == JCEKS {
		return errors.New("it is a JCEKS store: convert it with keytool -importkeystore -deststoretype PKCS12")
	}
	return errors.New("it is damaged, or is not JKS, PKCS #12 or PEM")
}

// Certificates returns what a truststore trusts.
func Certificates(data []byte, password string) (certificates []*x509.Certificate, err error) {
	switch format := FormatOf(data); format {
	case JKS:
		certificates, err = jksCertificates(data, password)
	case PKCS12:
		certificates, err = pkcs12Certificates(data, password)
	case PEM:
		certificates = pemCertificates(data)
	case DER:
		certificates, err = x509.ParseCertificates(data)
	default:
		err = unreadable(format)
	}
	if err == nil && len(certificates) == 0 {
		err = errors.New("it holds no certificate")
	}
	return certificates, err
}

// KeyPairs returns a keystore's keys, each with its chain of certificates. There is at least one.
func KeyPairs(data []byte, storePassword, keyPassword string) ([]tls.Certificate, error) {
	switch format := FormatOf(data); format {
	case JKS:
		return jksKeyPairs(data, storePassword, keyPassword)
	case PKCS12:
		return pkcs12KeyPairs(data, storePassword)
	case PEM:
		return pemKeyPairs(data, keyPassword)
	case DER:
		return nil, errNoKey
	default:
		return nil, unreadable(format)
	}
}

// keyPair finds a key's certificate, and its issuers, among certificates in any order.
func keyPair(key crypto.PrivateKey, certificates []*x509.Certificate) ([]tls.Certificate, error) {
	signer, signs := key.(crypto.Signer)
	if !signs {
		return nil, fmt.Errorf("its key is a %T, which TLS cannot use: use an RSA or EC key", key)
	}
	public := signer.Public().(interface{ Equal(crypto.PublicKey) bool })
	next := slices.IndexFunc(certificates, func(c *x509.Certificate) bool { return public.Equal(c.PublicKey) })
	if next < 0 {
		return nil, errNoCertificate
	}
	pair := tls.Certificate{PrivateKey: key, Leaf: certificates[next]}
	for next >= 0 {
		certificate := certificates[next]
		pair.Certificate = append(pair.Certificate, certificate.Raw)
		certificates = slices.DeleteFunc(certificates, certificate.Equal)
		next = slices.IndexFunc(certificates, func(c *x509.Certificate) bool { return bytes.Equal(c.RawSubject, certificate.RawIssuer) })
	}
	return []tls.Certificate{pair}, nil
}
