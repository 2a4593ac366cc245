package configcheck

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/keystore"
)

var formatsByName = map[string]keystore.Format{".jks": keystore.JKS, ".p12": keystore.PKCS12, ".pfx": keystore.PKCS12, ".pkcs12": keystore.PKCS12}

// NotPEM says what a file is, if it is known to be something that a tls block cannot read. A config is often validated
// away from its files, and then only the name tells.
func NotPEM(path string) (what string) {
	format := formatsByName[strings.ToLower(filepath.Ext(path))]
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // reading a pipe would empty it
		if data, err := os.ReadFile(path); err == nil {
			format = keystore.FormatOf(data)
			if bytes.Contains(data, []byte("ENCRYPTED")) && !bytes.Contains(data, []byte("CERTIFICATE")) && format == keystore.PEM {
				return "an encrypted key"
			}
		}
	}
	switch format {
	case keystore.Unknown, keystore.PEM:
		return ""
	case keystore.DER:
		return "a DER certificate"
	default:
		return "a " + string(format) + " store"
	}
}
