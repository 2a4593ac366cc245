package keystore

import (
	"crypto"
	"crypto/cipher"
	"crypto/des"
	"crypto/md5"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"slices"
	"strings"

	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"
)

// The ways to encrypt a key, by openssl's names.
var (
	oidPBES2  = pkcsOID(1, 5, 13)
	oidMD5DES = pkcsOID(1, 5, 3)
	// PBE-SHA1-3DES, PBE-SHA1-RC2-128 and PBE-SHA1-RC2-40
	oidsOfPKCS12 = []asn1.ObjectIdentifier{pkcsOID(1, 12, 1, 3), pkcsOID(1, 12, 1, 5), pkcsOID(1, 12, 1, 6)}
)

// mostIterations is Java's limit too. A damaged count could otherwise take hours.
const mostIterations = 5_000_000

var (
	errDamagedKey = errors.New("its key is damaged")
	errKeyCipher  = errors.New("its key is encrypted in a way that cannot be read: encrypt it again with openssl pkcs8 -topk8 -v2 aes-256-cbc")
)

// decryptPKCS8 reads an ENCRYPTED PRIVATE KEY.
func decryptPKCS8(der []byte, password string, certificates []*x509.Certificate) (crypto.PrivateKey, error) {
	var encrypted algorithmAndData
	if _, err := asn1.Unmarshal(der, &encrypted); err != nil {
		return nil, errDamagedKey
	}
	scheme := encrypted.Algorithm.Algorithm
	if scheme.Equal(oidPBES2) {
		return decryptPBES2(der, password)
	}
	var pbe struct {
		Salt       []byte
		Iterations int
	}
	if _, err := asn1.Unmarshal(encrypted.Algorithm.Parameters.FullBytes, &pbe); err != nil || pbe.Iterations < 1 || pbe.Iterations > mostIterations {
		return nil, errDamagedKey
	}
	switch {
	case scheme.Equal(oidMD5DES):
		return decryptMD5DES(encrypted.Data, slices.Concat([]byte(password), pbe.Salt), pbe.Iterations)
	case !slices.ContainsFunc(oidsOfPKCS12, scheme.Equal):
		return nil, errKeyCipher
	case len(certificates) == 0:
		return nil, errNoCertificate
	}
	store, err := asStore(der, certificates[0], password)
	if err != nil {
		return nil, err
	}
	key, _, _, err := pkcs12.DecodeChain(store, password)
	if err != nil {
		return nil, ErrKeyPassword
	}
	return key, nil
}

// decryptMD5DES is PBES1 of RFC 8018, which was openssl's default before 1.1.
func decryptMD5DES(data, secret []byte, iterations int) (crypto.PrivateKey, error) {
	for range iterations {
		sum := md5.Sum(secret)
		secret = sum[:]
	}
	block, err := des.NewCipher(secret[:des.BlockSize])
	if err != nil || len(data)%des.BlockSize != 0 {
		return nil, errDamagedKey
	}
	padded := make([]byte, len(data))
	cipher.NewCBCDecrypter(block, secret[des.BlockSize:]).CryptBlocks(padded, data)
	key, err := x509.ParsePKCS8PrivateKey(padded) // which stops at the key's end
	if err != nil {
		return nil, ErrKeyPassword
	}
	return key, nil
}

func decryptPBES2(der []byte, password string) (key crypto.PrivateKey, err error) {
	defer func() {
		if recover() != nil { // the library trusts the lengths in the file
			err = errDamagedKey
		}
	}()
	switch key, err = pkcs8.ParsePKCS8PrivateKey(der, []byte(password)); {
	case err == nil:
		return key, nil
	case password == "" || strings.Contains(err.Error(), "incorrect password"):
		return nil, ErrKeyPassword
	default:
		return nil, errKeyCipher
	}
}
