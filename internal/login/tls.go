package login

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type tlsSettings struct {
	stores
	checkChain, checkHost bool
	versions              []uint16
	suites                []uint16 // nil for Go's own
}

func (o options) tls() (*tlsSettings, error) {
	t := &tlsSettings{checkChain: !strings.EqualFold(o["enable.ssl.certificate.verification"], "false"), checkHost: true}
	if algorithm, written := o["ssl.endpoint.identification.algorithm"]; written {
		t.checkHost = algorithm != "" && !strings.EqualFold(algorithm, "none")
	}
	for _, err := range []error{
		allowNegativeSerials(),
		o.only("enable.ssl.certificate.verification", "true", "false"),
		o.only("ssl.endpoint.identification.algorithm", "https", "none"),
		o.only("ssl.keymanager.algorithm", "SunX509", "PKIX", "NewSunX509"),
		o.only("ssl.trustmanager.algorithm", "PKIX", "SunX509"),
		o.only("ssl.provider", "SunJSSE"),
		o.only("ssl.engine.factory.class", "org.apache.kafka.common.security.ssl.DefaultSslEngineFactory"),
		t.readStores(o),
		t.readVersions(o),
		t.readSuites(o),
	} {
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

func list(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
}

// readVersions leaves out those before TLS 1.2, which Java has disabled too.
func (t *tlsSettings) readVersions(o options) error {
	enabled, highest := list(o.value("ssl.enabled.protocols")), o["ssl.protocol"]
	if len(enabled) == 0 || slices.Contains(enabled, "TLSv1.2") {
		t.versions = append(t.versions, tls.VersionTLS12)
	}
	if len(enabled) == 0 && !strings.EqualFold(highest, "TLSv1.2") || slices.Contains(enabled, "TLSv1.3") {
		t.versions = append(t.versions, tls.VersionTLS13)
	}
	if t.versions == nil {
		return errors.New("ssl.enabled.protocols has neither TLSv1.2 nor TLSv1.3: add one")
	}
	return o.only("ssl.protocol", "TLSv1.3", "TLSv1.2", "TLS", "SSL")
}

// readSuites keeps the listed suites that Go has, and the versions that those serve.
func (t *tlsSettings) readSuites(o options) error {
	names := list(o.value("ssl.cipher.suites"))
	if len(names) == 0 {
		return nil
	}
	var served []uint16
	for _, suite := range tls.CipherSuites() {
		if slices.Contains(names, suite.Name) {
			t.suites, served = append(t.suites, suite.ID), append(served, suite.SupportedVersions...)
		}
	}
	if t.versions = slices.DeleteFunc(t.versions, func(v uint16) bool { return !slices.Contains(served, v) }); len(t.versions) == 0 {
		return errors.New("ssl.cipher.suites has none that can be used: list one by its standard name, such as TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384")
	}
	return nil
}

// LoadTLSConfig reads the stores anew, and returns a config for one connection, whose ServerName the caller sets.
func (t *tlsSettings) LoadTLSConfig(context.Context) (*tls.Config, error) {
	roots, err := t.roots()
	if err != nil {
		return nil, err
	}
	pairs, err := t.keyPairs()
	if err != nil {
		return nil, err
	}
	config := &tls.Config{
		MinVersion: slices.Min(t.versions), MaxVersion: slices.Max(t.versions), CipherSuites: t.suites,
		InsecureSkipVerify: true, // Go checks the chain and the host together or not at all, so verify does both
	}
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if t.suites != nil && !slices.Contains(t.suites, state.CipherSuite) { // Go offers all suites of TLS 1.3
			return fmt.Errorf("the broker chose %s, which ssl.cipher.suites does not list", tls.CipherSuiteName(state.CipherSuite))
		}
		if err := t.verify(state.PeerCertificates, roots, config.ServerName); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return nil
	}
	if pairs != nil {
		config.GetClientCertificate = func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
			wanted := slices.IndexFunc(pairs, func(pair tls.Certificate) bool { return request.SupportsCertificate(&pair) == nil })
			return &pairs[max(wanted, 0)], nil
		}
	}
	return config, nil
}

func (t *tlsSettings) verify(chain []*x509.Certificate, roots *x509.CertPool, host string) error {
	if !t.checkChain {
		return nil
	}
	intermediates := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates}); err != nil || !t.checkHost {
		return err
	}
	leaf := *chain[0]
	if len(leaf.DNSNames) == 0 { // Java and librdkafka then take the common name, and keytool's certificates often have no other
		leaf.DNSNames = []string{leaf.Subject.CommonName}
	}
	return leaf.VerifyHostname(host)
}
