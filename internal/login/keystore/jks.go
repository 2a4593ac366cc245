package keystore

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"

	jks "github.com/pavlo-v-chernykh/keystore-go/v4"
)

// latin1 gives the library one byte for each of Java's chars.
func latin1(password string) (chars []byte) {
	for _, char := range password {
		chars = append(chars, byte(char))
	}
	return chars
}

func openJKS(data []byte, password string) (jks.KeyStore, error) {
	store := jks.New(jks.WithOrderedAliases(), jks.WithCaseExactAliases())
	switch err := store.Load(bytes.NewReader(data), latin1(password)); {
	case err == nil:
		return store, nil
	case err.Error() != "got invalid digest":
		return store, errors.New("it is a damaged JKS store")
	case password == "": // the password only signs a JKS store, and Java reads one without it
		return store, nil
	default:
		return store, ErrStorePassword
	}
}

func parseChain(chain []jks.Certificate) ([]*x509.Certificate, error) {
	var der []byte
	for _, certificate := range chain {
		der = append(der, certificate.Content...)
	}
	return x509.ParseCertificates(der)
}

func jksCertificates(data []byte, password string) (trusted []*x509.Certificate, err error) {
	store, err := openJKS(data, password)
	if err != nil {
		return nil, err
	}
	for _, alias := range store.Aliases() {
		chain, _ := store.GetPrivateKeyEntryCertificateChain(alias) // Java trusts a key's own certificate too
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			chain = []jks.Certificate{entry.Certificate}
		}
		// A copy of Java's cacerts holds a few old certificates that Go refuses, which must not cost the others.
		if parsed, err := parseChain(chain[:min(len(chain), 1)]); err == nil {
			trusted = append(trusted, parsed...)
		}
	}
	return trusted, nil
}

func jksKeyPairs(data []byte, storePassword, keyPassword string) (pairs []tls.Certificate, err error) {
	store, err := openJKS(data, storePassword)
	if err != nil {
		return nil, err
	}
	for _, alias := range store.Aliases() {
		if !store.IsPrivateKeyEntry(alias) {
			continue
		}
		entry, err := store.GetPrivateKeyEntry(alias, latin1(cmp.Or(keyPassword, storePassword)))
		if err != nil {
			return nil, ErrKeyPassword
		}
		key, err := x509.ParsePKCS8PrivateKey(entry.PrivateKey)
		if err != nil {
			return nil, errors.New("its key is of a kind that cannot be used: use an RSA or EC key")
		}
		chain, err := parseChain(entry.CertificateChain)
		if err != nil {
			return nil, err
		}
		pair, err := keyPair(key, chain)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, pair...)
	}
	if pairs == nil {
		return nil, errNoKey
	}
	return pairs, nil
}
