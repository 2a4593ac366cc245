package keystore

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
)

// The library does all of PKCS #12's ciphers, but only inside a container with a MAC. These are the outer layers of
// one, from RFC 7292, so that what lacks them can be given them.
type (
	container struct {
		Version int
		Content contentInfo
		MAC     macData `asn1:"optional"`
	}
	contentInfo struct {
		Type asn1.ObjectIdentifier
		Data []byte `asn1:"tag:0,explicit"`
	}
	macData struct {
		Digest     algorithmAndData
		Salt       []byte
		Iterations int `asn1:"optional,default:1"`
	}
	algorithmAndData struct {
		Algorithm pkix.AlgorithmIdentifier
		Data      []byte
	}
)

func pkcsOID(rest ...int) asn1.ObjectIdentifier {
	return append(asn1.ObjectIdentifier{1, 2, 840, 113549}, rest...)
}

var (
	oidData           = pkcsOID(1, 7, 1)
	oidKeyBag         = pkcsOID(1, 12, 10, 1, 2)
	oidCertificateBag = pkcsOID(1, 12, 10, 1, 3)
	oidX509           = pkcsOID(1, 9, 22, 1)
	oidPBKDF2         = pkcsOID(1, 5, 12)
	oidPBMAC1         = pkcsOID(1, 5, 14)
	oidHMACSHA256     = pkcsOID(2, 9)
)

// withMAC signs a store that has no MAC. Java opens such a store, as its own cacerts is, with any password.
func withMAC(store []byte, password string) ([]byte, error) {
	var c container
	if _, err := asn1.Unmarshal(store, &c); err != nil {
		return nil, unreadable(PKCS12)
	}
	if c.MAC.Digest.Data != nil {
		return store, nil
	}
	return signed(c.Content.Data, password)
}

// signed makes a container with the MAC of RFC 9579. That never leaves the process, so it need not be strong.
func signed(content []byte, password string) ([]byte, error) {
	salt, prf := make([]byte, 16), pkix.AlgorithmIdentifier{Algorithm: oidHMACSHA256}
	key, err := pbkdf2.Key(sha256.New, password, salt, 1, sha256.Size)
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(content)

	type derivation struct {
		Salt               []byte
		Iterations, Length int
		PRF                pkix.AlgorithmIdentifier
	}
	type parameters struct{ KDF, MAC pkix.AlgorithmIdentifier }
	kdf := pkix.AlgorithmIdentifier{Algorithm: oidPBKDF2, Parameters: asn1.RawValue{FullBytes: encode(derivation{salt, 1, sha256.Size, prf})}}
	algorithm := pkix.AlgorithmIdentifier{Algorithm: oidPBMAC1, Parameters: asn1.RawValue{FullBytes: encode(parameters{kdf, prf})}}
	return encode(container{3, contentInfo{oidData, content}, macData{algorithmAndData{algorithm, mac.Sum(nil)}, salt, 1}}), nil
}

// asStore puts an encrypted key into a store, with the certificate that the library insists on.
func asStore(key []byte, certificate *x509.Certificate, password string) ([]byte, error) {
	type bag struct {
		Type  asn1.ObjectIdentifier
		Value asn1.RawValue
	}
	holding := func(der []byte) asn1.RawValue {
		return asn1.RawValue{Class: asn1.ClassContextSpecific, IsCompound: true, Bytes: der}
	}
	bags := []bag{{oidKeyBag, holding(key)}, {oidCertificateBag, holding(encode(contentInfo{oidX509, certificate.Raw}))}}
	return signed(encode([]contentInfo{{oidData, encode(bags)}}), password)
}

// encode is for the types above, which always have an encoding.
func encode[T any](value T) []byte {
	der, _ := asn1.Marshal(value)
	return der
}
