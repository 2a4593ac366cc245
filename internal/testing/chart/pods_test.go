package chart

import (
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"go.opentelemetry.io/collector/pdata/pmetric/pmetricotlp"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// watching is the values for a receiver that scrapes at once and often.
func watching(brokers []string) string {
	return fmt.Sprintf("receiver: {brokers: %q, initial_delay: 0s, collection_interval: 2s}", strings.Join(brokers, ","))
}

func TestThePodsShareTheGroups(t *testing.T) {
	t.Parallel()
	kafka := kafkatest.New(t)
	kafka.CreateTopic(t, "orders", 0)
	kafka.Produce(t, "orders", 0, kafkatest.Records{Count: 10})
	var groups []string
	for i := range 30 {
		groups = append(groups, fmt.Sprint("group-", i))
		kafka.Commit(t, groups[i], "orders", 3)
	}

	n := newNamespace(t, "restricted")
	var reported []string
	for ordinal, pod := range n.install(watching(kafka.Addrs()), "shards: 3") {
		s := n.sandbox(pod)
		s.run()
		s.await("metrics", "/metrics", fmt.Sprintf(`kafka_lag_up{kafka_cluster_alias="kafka_lag",shard="%d"} 1`, ordinal))
		s.await("telemetry", "/metrics", "otelcol_process_uptime")
		var listed struct{ Groups []struct{ Name string } }
		require.NoError(t, json.Unmarshal([]byte(s.await("api", "/api/v1/groups", "group-")), &listed))
		for _, group := range listed.Groups {
			s.await("metrics", "/metrics", fmt.Sprintf(`kafka_consumer_group_lag{kafka_cluster_alias="kafka_lag",group=%q,topic="orders",partition="0"} 7`, group.Name))
			reported = append(reported, group.Name)
		}
	}
	assert.ElementsMatch(t, groups, reported)
}

func TestAPodServesMetricsDirectlyUnlessItNeedsTheExporter(t *testing.T) {
	t.Parallel()
	kafka := kafkatest.New(t)
	kafka.CreateTopic(t, "orders", 0)
	kafka.Produce(t, "orders", 0, kafkatest.Records{Count: 10})
	kafka.Commit(t, "billing", "orders", 3)
	for values, exporter := range map[string]bool{
		"statusPage: {expose: false}": false, "prometheus: {direct: false}": true, "prometheus: {write_timeout: 1m}": true, "processors: {batch: {}}": true,
	} {
		assert.Equal(t, exporter, strings.Contains(render(t, values)["ConfigMap"].Data["config.yaml"], "metrics/prometheus"), values)
		n := newNamespace(t, "restricted")
		s := n.sandbox(n.install(watching(kafka.Addrs()), values)[0])
		s.run()
		assert.Regexp(t, `\nkafka_consumer_group_lag\{.*group="billing".*\} 7\n`, s.await("metrics", "/metrics", "kafka_consumer_group_lag{"), values)
	}
}

func TestAPodStaysUpToSayThatKafkaIsDown(t *testing.T) {
	t.Parallel()
	kafka := kafkatest.New(t)
	kafka.Kill(t, 0, 1, 2)
	n := newNamespace(t, "restricted")
	s := n.sandbox(n.install(watching(kafka.Addrs()))[0])
	s.run()
	s.await("metrics", "/metrics", `kafka_lag_up{kafka_cluster_alias="kafka_lag"} 0`)
	s.probe()
}

func TestNamesReachTheReceiverAsTheyAreWritten(t *testing.T) {
	t.Parallel()
	names := []string{`a$b`, `a$$b`, `${HOME}`, `$${SHARD}`, `$(SHARD)`, `it's "quoted"`, `{{ .Release.Name }}`, `a: b # c`, `back\slash`,
		`on`, `null`, `0123`, `1e3`, `2026-01-02`, `größe`, " spaced ", "two\nlines", `<a&b>`}
	var entries []string
	for _, name := range names {
		entries = append(entries, fmt.Sprintf("{name: %q}", name))
	}
	n := newNamespace(t, "restricted")
	s := n.sandbox(n.install(watching(kafkatest.New(t).Addrs()), "receiver: {groups: ["+strings.Join(entries, ",")+"]}")[0])
	s.run()

	var listed struct{ Groups []struct{ Name string } }
	require.NoError(t, json.Unmarshal([]byte(s.await("api", "/api/v1/groups", "")), &listed))
	var reported []string
	for _, group := range listed.Groups {
		reported = append(reported, group.Name)
	}
	assert.ElementsMatch(t, names, reported)
}

func TestSecretsLogInToKafkaAndToTheBackend(t *testing.T) {
	t.Parallel()
	// The collector reads a variable as YAML, and $$ in it as $.
	for name, secret := range map[string]struct{ stored, meant string }{
		"punctuation": {`#p$a'ss": $$$$x`, `#p$a'ss": $$x`},
		"number":      {"0123", "0123"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			type push struct {
				token string
				body  []byte
			}
			pushes := make(chan push, 1)
			backend := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				body, err := io.ReadAll(r.Body)
				if err != nil || r.URL.Path != "/v1/metrics" {
					return
				}
				select {
				case pushes <- push{r.Header.Get("X-Token"), body}:
				default:
				}
			}))
			t.Cleanup(backend.Close)
			kafka, err := kfake.NewCluster(kfake.TLS(&tls.Config{Certificates: backend.TLS.Certificates}),
				kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "lag", secret.meant))
			require.NoError(t, err)
			t.Cleanup(kafka.Close)

			n := newNamespace(t, "restricted")
			n.store("Secret", "login", map[string]string{"user": "lag", "password": secret.stored})
			n.store("Secret", "ca", map[string]string{"ca.crt": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: backend.Certificate().Raw}))})
			s := n.sandbox(n.install(watching(kafka.ListenAddrs()), `
receiver:
  tls: {ca_file: {secret: ca, key: ca.crt}}
  auth: {sasl: {mechanism: SCRAM-SHA-512, username: {secret: login, key: user}, password: {secret: login, key: password}}}
otlp:
  enabled: true
  protocol: http
  endpoint: `+backend.URL+`
  compression: none
  tls: {ca_file: {secret: ca, key: ca.crt}}
  headers: {X-Token: {secret: login, key: password}}`)[0])
			s.run()
			s.await("metrics", "/metrics", `kafka_lag_up{kafka_cluster_alias="kafka_lag"} 1`)

			select {
			case p := <-pushes:
				assert.Equal(t, secret.meant, p.token)
				request := pmetricotlp.NewExportRequest()
				require.NoError(t, request.UnmarshalProto(p.body))
				assert.Equal(t, map[string]any{"service.namespace": n.name, "service.name": "kafka-lag", "service.instance.id": "kafka-lag-0"},
					request.Metrics().ResourceMetrics().At(0).Resource().Attributes().AsRaw())
			case <-time.After(kafkatest.Patience):
				t.Fatal("nothing was pushed")
			}
		})
	}
}

func TestClientPropertiesFindTheStoreBesideThem(t *testing.T) {
	t.Parallel()
	issuer := httptest.NewTLSServer(nil) // for its certificate
	t.Cleanup(issuer.Close)
	kafka, err := kfake.NewCluster(kfake.TLS(&tls.Config{Certificates: issuer.TLS.Certificates}))
	require.NoError(t, err)
	t.Cleanup(kafka.Close)

	n := newNamespace(t, "restricted")
	n.store("Secret", "login", map[string]string{
		"client.properties": "security.protocol=SSL\nssl.truststore.location=/etc/kafka-lag/ca.crt\nbootstrap.servers=" + kafka.ListenAddrs()[0],
		"ca.crt":            string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})),
	})
	s := n.sandbox(n.install("receiver: {brokers: [], client_properties: {secret: login, key: client.properties}}")[0])
	s.run()
	s.await("metrics", "/metrics", `kafka_lag_up{kafka_cluster_alias="kafka_lag"} 1`)
}
