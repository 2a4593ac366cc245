package collector

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.opentelemetry.io/collector/config/configtls"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/login/keystore"
)

var formatsByName = map[string]keystore.Format{".jks": keystore.JKS, ".p12": keystore.PKCS12, ".pfx": keystore.PKCS12, ".pkcs12": keystore.PKCS12}

// notPEM says what a file is, if it is known to be something that a tls block cannot read. A config is often validated
// away from its files, and then only the name tells.
func notPEM(path string) (what string) {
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

// checkPaths checks the file names of a TLS block.
func checkPaths(m *config.Mistakes, key string, tls configtls.Config) {
	for _, file := range []struct{ key, path, property string }{
		{"ca", tls.CAFile, "ssl.truststore.location"}, {"cert", tls.CertFile, "ssl.keystore.location"}, {"key", tls.KeyFile, "ssl.keystore.location"},
	} {
		if strings.Contains(file.path, "-----BEGIN") { // "no such file" would quote a private key
			m.Add(key+"."+file.key+"_file", "it holds PEM text, not a path: write it under "+file.key+"_pem")
		} else if what := notPEM(file.path); what != "" {
			cure := "convert it to PEM"
			if key == "tls" {
				cure = "in place of tls, write client_properties with a file that names it as " + file.property + ", or " + cure
			}
			m.Add(key+"."+file.key+"_file", fmt.Sprintf("%s is %s, and this key takes plain PEM: %s", file.path, what, cure))
		}
	}
}
