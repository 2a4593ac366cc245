package integration

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const password = "s3cret-word"

// securedStage has one broker that wants TLS and a PLAIN login, and a config that has both.
func securedStage(t *testing.T) *stage {
	server := httptest.NewTLSServer(nil) // for its certificate, which is valid for loopback
	server.Close()
	certificate, authorities := server.TLS.Certificates[0], x509.NewCertPool()
	authorities.AddCert(server.Certificate())

	var s *stage
	if kafkatest.Real() {
		s = newStage(t, kafkatest.NewReal(t, securedKafka(t, certificate)), 0)
		s.brokers = s.cluster.ListenerAddrs("SECURED")
	} else {
		fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "chat"), kfake.EnableSASL(),
			kfake.Superuser("PLAIN", "indexer", password), kfake.TLS(&tls.Config{Certificates: []tls.Certificate{certificate}}))
		require.NoError(t, err)
		t.Cleanup(fake.Close)
		s = &stage{T: t, brokers: fake.ListenAddrs(), topic: "chat", group: "indexer", config: sarama.NewConfig()}
	}
	s.config.Net.TLS.Enable, s.config.Net.TLS.Config = true, &tls.Config{RootCAs: authorities}
	s.config.Net.SASL.Enable, s.config.Net.SASL.User, s.config.Net.SASL.Password = true, "indexer", password
	return s
}

func securedKafka(t *testing.T, certificate tls.Certificate) kafkatest.Config {
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	require.NoError(t, err)
	property := func(kind string, der []byte) string {
		return strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})), "\n", `\n`)
	}
	return kafkatest.Config{
		Listeners: []kafkatest.Listener{{Name: "SECURED", Protocol: "SASL_SSL"}},
		Properties: map[string]string{
			"ssl.keystore.type":                            "PEM",
			"ssl.keystore.key":                             property("PRIVATE KEY", key),
			"ssl.keystore.certificate.chain":               property("CERTIFICATE", certificate.Certificate[0]),
			"sasl.enabled.mechanisms":                      "PLAIN",
			"listener.name.secured.plain.sasl.jaas.config": `org.apache.kafka.common.security.plain.PlainLoginModule required user_indexer="` + password + `";`,
		},
	}
}

func TestTheServicesOwnTLSAndLoginAreUsed(t *testing.T) {
	s := securedStage(t)
	s.config.Consumer.Offsets.Initial, s.config.Producer.Return.Successes = sarama.OffsetOldest, true
	p := s.owning(0)
	p.liveFor(2 * window)
	assert.Empty(t, s.config.Net.SASL.Mechanism, "sarama fills this in on the config that it is given")

	producer, err := sarama.NewSyncProducer(s.brokers, s.config)
	require.NoError(t, err)
	defer producer.Close()
	_, _, err = producer.SendMessage(&sarama.ProducerMessage{Topic: s.topic})
	require.NoError(t, err)
	p.failsAfterWindow(0, stalled("none", 1))

	wrong := *s.config
	wrong.Net.SASL.Password = "wrong-" + password
	s.config = &wrong
	p = s.owning(0)
	p.failsAfterWindow(0, "its committed offset could not be read")
	assert.NotContains(t, p.Check(t.Context()).Error(), password)
}

type leakyTokens struct{}

func (leakyTokens) Token() (*sarama.AccessToken, error) {
	return nil, errors.New("refused client_secret=" + password)
}

func TestATokenProvidersErrorIsNotShown(t *testing.T) {
	t.Parallel()
	fake := kafkatest.NewFake(t, "it bends answers")
	fake.Intercept(func(x kafkatest.Exchange) {
		if handshake, ok := x.Response.(*kmsg.SASLHandshakeResponse); ok {
			handshake.ErrorCode = 0
		}
	})
	s := newStage(t, fake.Cluster, 0)
	s.config.Net.SASL.Enable, s.config.Net.SASL.Mechanism, s.config.Net.SASL.TokenProvider = true, sarama.SASLTypeOAuth, leakyTokens{}
	p := s.owning(0)
	p.failsAfterWindow(0, "its committed offset could not be read")
	assert.Regexp(t, `: the token provider failed$`, p.Check(t.Context()).Error())
}
