package keystore

import (
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"regexp"
	"slices"
	"strings"
)

var pemBlock = regexp.MustCompile(`(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END [A-Z0-9 ]+-----`)

// pemBlocks also reads PEM that stands on one line, as a continued value of a properties file does.
func pemBlocks(data []byte) (blocks []*pem.Block) {
	for _, match := range pemBlock.FindAllStringSubmatch(string(data), -1) {
		if block, _ := pem.Decode([]byte(match[0])); block != nil {
			blocks = append(blocks, block)
		} else if der, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(match[2]), "")); err == nil {
			blocks = append(blocks, &pem.Block{Type: match[1], Bytes: der})
		}
	}
	return blocks
}

func pemCertificates(data []byte) (certificates []*x509.Certificate) {
	for _, block := range pemBlocks(data) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	return certificates
}

func pemKeyPairs(data []byte, password string) ([]tls.Certificate, error) {
	blocks := pemBlocks(data)
	i := slices.IndexFunc(blocks, func(block *pem.Block) bool { return strings.HasSuffix(block.Type, "PRIVATE KEY") })
	if i < 0 {
		return nil, errNoKey
	}
	certificates := pemCertificates(data)
	key, err := pemKey(blocks[i], password, certificates)
	if err != nil {
		return nil, err
	}
	return keyPair(key, certificates)
}

func pemKey(block *pem.Block, password string, certificates []*x509.Certificate) (key crypto.PrivateKey, err error) {
	der := block.Bytes
	if x509.IsEncryptedPEMBlock(block) { //nolint:staticcheck // weak, but it is what librdkafka's own guide makes
		if der, err = x509.DecryptPEMBlock(block, []byte(password)); err != nil { //nolint:staticcheck // as above
			return nil, ErrKeyPassword
		}
	}
	switch block.Type {
	case "ENCRYPTED PRIVATE KEY":
		return decryptPKCS8(der, password, certificates)
	case "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(der)
	case "EC PRIVATE KEY":
		key, err = x509.ParseECPrivateKey(der)
	default:
		key, err = x509.ParsePKCS8PrivateKey(der)
	}
	if err != nil {
		return nil, errors.New("its key is damaged, or is not an RSA or EC key")
	}
	return key, nil
}
