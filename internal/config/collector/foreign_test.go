package collector

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/config/configtls"
	"go.yaml.in/yaml/v3"
)

// Between them, these hold every key of contrib's kafka_metrics receiver.
const (
	pastedOld = `
brokers: [a:9093]
protocol_version: 2.0.0
client_id: otel-metrics-receiver
resolve_canonical_bootstrap_servers_only: true
refresh_frequency: 1m
scrapers: [brokers, topics, consumers]
auth:
  tls: {ca_file: ca.pem}
  sasl:
    mechanism: AWS_MSK_IAM_OAUTHBEARER
    version: 1
    aws_msk: {region: eu-west-1, broker_addr: "a:9093"}
metrics:
  kafka.brokers: {enabled: false}`

	pastedPlainText = `
scrapers: [consumers]
auth:
  plain_text: {username: me, password: hunter2}`

	pastedKerberos = `
scrapers:
auth:
  tls: {}
  kerberos: {service_name: kafka, realm: EXAMPLE.COM, use_keytab: true, username: me, password: hunter2,
    config_file: krb5.conf, keytab_file: me.keytab, disable_fast_negotiation: true}`

	pastedNew = `
brokers: [a:9093]
cluster_alias: prod
collection_interval: 1m
initial_delay: 1s
timeout: 0s
topic_match: ^[^_].*$
group_match: .*
scrapers: [brokers, topics, consumers]
rack_id: a
use_leader_epoch: true
conn_idle_timeout: 9m
dial_timeout: 10s
metadata: {full: true, refresh_interval: 10m, retry: {max: 3, backoff: 250ms}}
tls: {insecure_skip_verify: true}
auth:
  sasl: {mechanism: SCRAM-SHA-512, username: me, password: hunter2, oauthbearer_token_source: oauth2client}
resource_attributes:
  kafka.cluster.alias: {enabled: true, metrics_include: [{strict: prod}]}
  kafka.cluster.id: {enabled: true}
metrics:
  kafka.brokers: {enabled: true}
  kafka.broker.log_retention_period: {enabled: true, attributes: [broker], aggregation_strategy: avg}
  kafka.consumer_group.lag: {attributes: [group, topic], aggregation_strategy: sum}
  kafka.consumer_group.lag_sum: {enabled: false, attributes: []}
  kafka.consumer_group.members: {enabled: true, aggregation_strategy: sum}
  kafka.consumer_group.offset: {enabled: true, attributes: [group, topic, partition]}
  kafka.consumer_group.offset_sum: {enabled: true}
  kafka.partition.current_offset: {enabled: true}
  kafka.partition.oldest_offset: {enabled: true}
  kafka.partition.replicas: {enabled: true}
  kafka.partition.replicas_in_sync: {enabled: true}
  kafka.topic.log_retention_period: {enabled: true}
  kafka.topic.log_retention_size: {enabled: true}
  kafka.topic.min_insync_replicas: {enabled: true}
  kafka.topic.partitions: {enabled: true}
  kafka.topic.replication_factor:`
)

var advice = regexp.MustCompile(`(\S+) is not a key of kafka_lag: (\w+)`)

// cut removes a key, named as errors name it, from a YAML map, and returns its value. As in an editor, a map that loses
// its last key is left with no value.
func cut(block *yaml.Node, path string) *yaml.Node {
	for i := 0; i < len(block.Content); i += 2 {
		key, value := block.Content[i].Value, block.Content[i+1]
		if key == path {
			if block.Content = slices.Delete(block.Content, i, i+2); len(block.Content) == 0 {
				*block = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
			}
			return value
		}
		if rest, inside := strings.CutPrefix(path, key+"."); inside {
			if found := cut(value, rest); found != nil {
				return found
			}
		}
	}
	return nil
}

// followAdvice does what the one error says about a pasted config, and returns the result.
func followAdvice(t *testing.T, pasted string) string {
	t.Helper()
	_, refusal := decode(resolve(t, pasted))
	require.Error(t, refusal)
	assert.NotContains(t, refusal.Error(), "hunter2")
	var document yaml.Node
	require.NoError(t, yaml.Unmarshal([]byte(pasted), &document))
	block := document.Content[0]
	scalar := func(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
	for _, line := range advice.FindAllStringSubmatch(refusal.Error(), -1) {
		value := cut(block, line[1])
		require.NotNil(t, value, line[0])
		switch line[2] {
		case "move":
			block.Content = append(block.Content, scalar("tls"), value)
		case "write":
			value.Content = append(value.Content, scalar("mechanism"), scalar("PLAIN"))
			cut(block, "auth")
			block.Kind, block.Tag = yaml.MappingNode, ""
			block.Content = append(block.Content, scalar("auth"), &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{scalar("sasl"), value}})
		}
	}
	edited, err := yaml.Marshal(block)
	require.NoError(t, err)
	return string(edited)
}

func TestFollowingTheAdviceOnceGivesAValidConfig(t *testing.T) {
	old := settingsOf(t, followAdvice(t, pastedOld)).Kafka
	assert.Equal(t, "ca.pem", old.TLS.(*configtls.ClientConfig).CAFile)
	assert.EqualValues(t, "OAUTHBEARER", old.Login.Mechanism)

	plain := settingsOf(t, followAdvice(t, pastedPlainText)).Kafka.Login
	assert.EqualValues(t, "PLAIN", plain.Mechanism)
	assert.EqualValues(t, "hunter2", plain.Password)

	kerberos := settingsOf(t, followAdvice(t, pastedKerberos)).Kafka
	assert.NotNil(t, kerberos.TLS)
	assert.Equal(t, "me.keytab", kerberos.Login.Kerberos.KeytabFile)

	recent, err := decode(resolve(t, followAdvice(t, pastedNew)))
	require.NoError(t, err)
	assert.Equal(t, "prod", recent.ClusterAlias)
	assert.True(t, recent.Metrics.KafkaConsumerGroupLag.Enabled)
	assert.False(t, recent.Metrics.KafkaConsumerGroupLagSum.Enabled)
	assert.True(t, recent.Metrics.KafkaConsumerGroupOffset.Enabled)
}

func TestAPastedConfigHearsOfAllItsMistakesAtOnce(t *testing.T) {
	for pasted, words := range map[string][]string{
		`timeout: 30s, protocol_version: 0.10.2.0, auth: {sasl: {mechanism: AWS_MSK_IAM, version: 1}}`: {
			"auth.sasl.version is not a key", "timeout: 30s is above", `"0.10.2.0" is not known`, `"AWS_MSK_IAM" is not known`,
		},
		`rack_id: a, metrics: {kafka.of_a_later_release: {}}, later_key: 1`: {"rack_id is not a key", "kafka.of_a_later_release", "later_key"},
		`tls: null`:                     {"tls has no value"},
		`metrics: [lag]`:                {"metrics"},
		`protocol_version: 2.0.0`:       {"also check protocol_version"},
		`auth: {tls: {insecure: true}}`: {"also check auth.tls.insecure"},
		`auth: {sasl: {mechanism: AWS_MSK_IAM_OAUTHBEARER, aws_msk: {region: eu-west-1}}}`: {"also check tls"},
	} {
		_, err := decode(resolve(t, "{scrapers: [consumers], "+pasted+"}"))
		for _, word := range append(words, "scrapers is not a key") {
			assert.ErrorContains(t, err, word, pasted)
		}
	}
}

func TestAPastedConfigHearsOfNothingElse(t *testing.T) {
	t.Setenv("PASSWORD", "0123") // a number, were it not from the environment
	_, err := decode(resolve(t, `
scrapers: [consumers]
auth:
  sasl:
    mechanism: PLAIN
    username: me
    password: ${env:PASSWORD}`))
	require.Error(t, err)
	assert.True(t, strings.HasSuffix(err.Error(), "scrapers is not a key of kafka_lag: "+notOfGroups), err)
}

func TestTheMovingInPageHasEveryForeignKey(t *testing.T) {
	page, err := os.ReadFile("../../../docs/moving-in.md")
	require.NoError(t, err)
	text := string(page)
	for _, foreign := range slices.Concat(foreignKeys, foreignMetricKeys) {
		assert.Contains(t, text, "`"+strings.ReplaceAll(strings.TrimPrefix(foreign.key, "metrics::"), "::", ".")+"`")
	}
}
