package conn

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A greeting is how far a new connection got. Most mistakes in a config end in the same bare EOF, and only this tells
// them apart.
type greeting struct {
	origin           Origin
	tls              bool
	wantsCertificate bool // the broker asked for ours
	hasCertificate   bool // we have one to give
	secured          bool // the TLS handshake is done
}

// watch completes a TLS config for one broker.
func (g *greeting) watch(config *tls.Config, address string) *tls.Config {
	if config.ServerName == "" {
		config.ServerName, _, _ = net.SplitHostPort(address)
	}
	certificate := config.GetClientCertificate
	g.hasCertificate = certificate != nil
	config.GetClientCertificate = func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		g.wantsCertificate = true
		if certificate == nil {
			return &tls.Certificate{}, nil
		}
		return certificate(request)
	}
	return config
}

func (g *greeting) fault(err error) lag.Fault {
	refused, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, misnamed := errors.AsType[x509.HostnameError](err)
	invalid, _ := errors.AsType[x509.CertificateInvalidError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	fault := func(reason lag.Reason, cause, remedy string) lag.Fault {
		return lag.Fault{Reason: reason, Cause: cause + " (" + err.Error() + ")", Remedy: remedy}
	}
	o := g.origin
	switch {
	case misnamed:
		return fault(lag.Authentication, "its TLS certificate is for another host",
			"use a host name that it lists, in "+o.KeyOrFlag("brokers", "the bootstrap address")+" and in advertised.listeners, or "+
				o.blockOrFile("set tls.server_name_override", "leave ssl.endpoint.identification.algorithm empty"))
	case invalid.Reason == x509.Expired && untrusted && !invalid.Cert.Equal(refused.UnverifiedCertificates[0]):
		return fault(lag.Authentication, fmt.Sprintf("the CA %q, which its TLS certificate rests on, is out of date", invalid.Cert.Subject),
			"renew that CA's certificate wherever it is stored, or check this machine's clock")
	case invalid.Reason == x509.Expired:
		return fault(lag.Authentication, "its TLS certificate is out of date", "renew the broker's certificate, or check this machine's clock")
	case untrusted && slices.ContainsFunc(refused.UnverifiedCertificates, weaklySigned):
		weak := refused.UnverifiedCertificates[slices.IndexFunc(refused.UnverifiedCertificates, weaklySigned)]
		return lag.Fault{
			Reason: lag.Authentication,
			Cause:  fmt.Sprintf("its TLS certificate %q is signed with %s, which is too weak to trust", weak.Subject, weakHashes[weak.SignatureAlgorithm]),
			Remedy: "have that certificate signed again, with SHA-256",
		}
	case untrusted:
		return fault(lag.Authentication, "its TLS certificate is not trusted",
			o.blockOrFile("set tls.ca_file to", "set ssl.truststore.location to a store with")+" the CA that signed it")
	case errors.Is(err, errTLSRecord):
		return fault(lag.Unreachable, "it expects TLS, and we sent plaintext", o.addTLS()+", or use a plaintext listener")
	case errors.Is(err, ErrMalformed):
		return fault(lag.Unreachable, "what answers on this port is not a Kafka broker", "check the port"+o.InBrokers())
	case g.wantsCertificate && g.hasCertificate:
		return fault(lag.Authentication, "it refused our TLS client certificate",
			"check that "+o.blockOrFile("tls.cert_file", "the keystore's certificate")+" has not expired, and that the brokers trust the CA that signed it")
	case g.wantsCertificate:
		return fault(lag.Authentication, "it requires a TLS client certificate, and we have none",
			o.blockOrFile("set tls.cert_file and tls.key_file", "set ssl.keystore.location"))
	case g.tls && !g.secured && (notTLS || HungUp(err)):
		return fault(lag.Unreachable, "it did not answer our TLS handshake, so it probably expects plaintext",
			o.blockOrFile("remove the tls block", "write security.protocol=PLAINTEXT or SASL_PLAINTEXT")+", or use a TLS listener")
	case g.tls && !g.secured:
		return fault(lag.Unreachable, "the TLS handshake failed",
			"check that "+o.blockOrFile("tls.min_version", "ssl.enabled.protocols")+" and the cipher suites suit the brokers")
	case g.tls:
		return fault(lag.Unreachable, "it closed the connection at the first request", "check that this port is a running Kafka broker")
	default:
		return fault(lag.Unreachable, "it closed the connection at the first request",
			"check that this port is a running Kafka broker, and "+o.addTLS()+" if it expects TLS")
	}
}

// weakHashes are those whose signatures Go refuses, whoever made them. Java still takes SHA-1 from a private CA.
var weakHashes = map[x509.SignatureAlgorithm]string{
	x509.SHA1WithRSA: "SHA-1", x509.ECDSAWithSHA1: "SHA-1", x509.DSAWithSHA1: "SHA-1", x509.MD5WithRSA: "MD5",
}

// weaklySigned passes over a root, whose own signature nobody checks.
func weaklySigned(c *x509.Certificate) bool {
	return weakHashes[c.SignatureAlgorithm] != "" && !bytes.Equal(c.RawSubject, c.RawIssuer)
}

func (g *greeting) filesFault(err error) lag.Fault {
	return lag.Fault{
		Reason: lag.Authentication,
		Cause:  "cannot load our TLS files: " + err.Error(),
		Remedy: "check the files that " + g.origin.blockOrFile("the tls block", g.origin.Properties) + " names",
	}
}
