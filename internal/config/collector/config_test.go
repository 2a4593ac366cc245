package collector

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// resolve reads YAML as the Collector does, environment variables included.
func resolve(t *testing.T, yaml string) *confmap.Conf {
	t.Helper()
	conf, err := config.Resolve(t.Context(), yaml)
	require.NoError(t, err)
	return conf
}

func decode(conf *confmap.Conf) (*Config, error) {
	cfg := Default()
	if err := conf.Unmarshal(cfg); err != nil {
		return nil, err
	}
	return cfg, confmap.Validate(cfg)
}

func settingsOf(t *testing.T, yaml string) Settings {
	t.Helper()
	cfg, err := decode(resolve(t, yaml))
	require.NoError(t, err)
	settings, err := SettingsOf(cfg)
	require.NoError(t, err)
	return settings
}

func TestBrokersAloneIsACompleteConfig(t *testing.T) {
	s := settingsOf(t, "brokers: [a:9092]")
	assert.Equal(t, 15*time.Second, Default().CollectionInterval)
	assert.Equal(t, 12*time.Second, s.Timeout)
	assert.Equal(t, kafka.Settings{Brokers: []string{"a:9092"}, ClientID: "otel-collector", DialTimeout: 10 * time.Second}, s.Kafka)
	assert.Equal(t, lag.Policy{DelayTarget: time.Minute, StallAfter: 3 * time.Minute, LearnTarget: true, LearnWindow: true}, s.Selection.Default)
	assert.Equal(t, 500_000, s.Selection.MaxPartitions)
	assert.True(t, Default().InspectRecords)
	assert.Nil(t, s.Selection.Groups.Exclude)
	assert.False(t, s.Selection.Topics.Match.MatchString("__consumer_offsets"))
}

func TestDefaultsFollowALongInterval(t *testing.T) {
	s := settingsOf(t, "collection_interval: 5m")
	assert.Equal(t, 4*time.Minute, s.Timeout)
	assert.Equal(t, 10*time.Minute, s.Selection.Default.StallAfter)
}

func TestAnEntryOverridesOnlyWhatItSets(t *testing.T) {
	s := settingsOf(t, `
delay_target: 2m
tolerated_lag: 5
uncommitted: LATEST
groups:
  - {name: persister, topics: "chat, audit", tolerated_lag: 0, uncommitted: earliest}
  - {match: ^flink-, stall_after: 15m}`)
	require.Len(t, s.Selection.Entries, 2)
	assert.Equal(t, lag.Entry{
		Name: "persister", Topics: []string{"chat", "audit"}, Policy: lag.Policy{DelayTarget: 2 * time.Minute, StallAfter: 3 * time.Minute, LearnWindow: true},
	}, s.Selection.Entries[0])
	assert.Equal(t, lag.Policy{DelayTarget: 2 * time.Minute, StallAfter: 15 * time.Minute, Uncommitted: lag.FromLatest, ToleratedLag: 5}, s.Selection.Entries[1].Policy)
}

func TestBrokersAsPeopleTypeThem(t *testing.T) {
	t.Setenv("TWO", "a:9092, b:9093")
	t.Setenv("FROM_WINDOWS", "a:9092,b:9093\r")
	both := []string{"a:9092", "b:9093"}
	for yaml, want := range map[string][]string{
		`brokers: "a:9092, b:9093"`:                         both,
		`brokers: a:9092,b:9093,`:                           both,
		`brokers: "a:9092 b:9093"`:                          both,
		`brokers: ${env:TWO}`:                               both,
		`brokers: ${env:FROM_WINDOWS}`:                      both,
		`brokers: ["${env:TWO}"]`:                           both,
		`brokers: "PLAINTEXT://a:9092,plaintext://b:9093/"`: both,
		`brokers: [a, "[::1]", "[::1]:19092", 10.0.0.1]`:    {"a:9092", "[::1]:9092", "[::1]:19092", "10.0.0.1:9092"},
		`{brokers: "SSL://a:9093", tls: {}}`:                {"a:9093"},
		`{brokers: "SASL_PLAINTEXT://a:9093", auth: {sasl: {mechanism: plain, username: u, password: p}}}`: {"a:9093"},
	} {
		assert.Equal(t, want, settingsOf(t, yaml).Kafka.Brokers, yaml)
	}
}

func TestProtocolVersionNeedsNoQuotes(t *testing.T) {
	t.Setenv("RELEASE", "2.8")
	for typed, want := range map[string]string{"2.8": "2.8", "3.0": "3.0", "3.9.1": "3.9.1", `"4.4.0"`: "4.4.0", "${env:RELEASE}": "2.8"} {
		assert.Equal(t, want, settingsOf(t, "protocol_version: "+typed).Kafka.ProtocolVersion)
	}
}

func TestAMistakeNamesItsKeyItsValueAndTheCure(t *testing.T) {
	t.Setenv("NOTHING", "")
	for yaml, words := range map[string][]string{
		`group_match: ^(?!console)`:                      {"group_match", "^(?!console)", "no lookahead", "group_exclude"},
		`topic_exclude: "*-dlq"`:                         {"topic_exclude", "*-dlq", "glob", "write '-dlq$'"},
		`groups: [{match: "a("}]`:                        {"groups[0].match", "a("},
		`groups: [{name: a, match: b}]`:                  {"groups[0]", `both name "a" and match "b"`},
		`groups: [{name: a}, {topics: [t]}]`:             {"groups[1]", "neither name nor match"},
		`groups: [{name: a, topics: ["orders.*"]}]`:      {"groups[0].topics", "orders.*", "not a pattern"},
		`groups: [{name: a, stall_after: 20s}]`:          {"groups[0].stall_after", "20s", "at least 30s"},
		`timeout: 20s`:                                   {"timeout", "20s", "collection_interval (15s)"},
		`collection_interval: 30`:                        {"collection_interval", "30 has no unit", "30s"},
		`stall_after: 29s`:                               {"stall_after", "29s", "two collection intervals"},
		`stall_after: 0s`:                                {"stall_after", "0s"},
		`delay_target: -1m`:                              {"delay_target", "-1m0s", "not above zero"},
		`delay_target: 60`:                               {"delay_target", "60s"},
		`dial_timeout: 0s`:                               {"dial_timeout", "0s"},
		`tolerated_lag: -1`:                              {"tolerated_lag", "-1", "0 or more"},
		`uncommitted: newest`:                            {"uncommitted", "newest", "earliest, latest or ignore"},
		`max_partitions: 0`:                              {"max_partitions", "0"},
		`protocol_version: 0.10.2.0`:                     {"protocol_version", "0.10.2.0", `"1.0.0"`},
		`protocol_version: auto`:                         {"protocol_version", "auto", "leave it out"},
		`protocol_version: 3`:                            {"protocol_version"},
		`brokers: []`:                                    {"brokers", "empty"},
		`brokers: ${env:NOTHING}`:                        {"brokers", "empty"},
		`brokers: a:99999`:                               {"brokers", "a:99999", "port"},
		`brokers: "9092"`:                                {"brokers", "9092", "host:port"},
		`brokers: "a:9092;b:9092"`:                       {"brokers", "a:9092;b:9092", "host:port"},
		`brokers: http://a:9092`:                         {"brokers", "http://a:9092", "host:port"},
		`brokers: SSL://a:9093`:                          {"brokers", "SSL://a:9093", "tls: {}"},
		`{brokers: "SASL_SSL://a:9093", tls: {}}`:        {"brokers", "auth block"},
		`{brokers: "PLAINTEXT://a:9092", tls: {}}`:       {"brokers", "remove the tls block"},
		`{scrapers: [consumers], metadata: {full: yes}}`: {"scrapers is not a key", "metadata is not a key", "delete it"},
		`auth: {tls: {insecure: false}}`:                 {"auth.tls", "beside brokers"},
		`tls:`:                                           {"tls has no value", "tls: {}"},
		`broker: a:9092`:                                 {"broker"},
		`{timeout: 1h, uncommitted: x}`:                  {"timeout", "uncommitted"},
	} {
		_, err := decode(resolve(t, yaml))
		for _, word := range words {
			assert.ErrorContains(t, err, word, yaml)
		}
	}
}

func TestAPasswordInAnAddressIsNotRepeated(t *testing.T) {
	_, err := decode(resolve(t, `brokers: "kafka://me:hunter, 2@a:9092"`))
	require.ErrorContains(t, err, "under auth")
	assert.NotContains(t, err.Error(), "hunter")
}
