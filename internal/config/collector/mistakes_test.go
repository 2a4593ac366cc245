package collector

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

func assertRefused(t *testing.T, cases map[string]string) {
	t.Helper()
	for yaml, words := range cases {
		if _, err := decode(resolve(t, yaml)); assert.ErrorContains(t, err, words, yaml) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func assertValid(t *testing.T, configs ...string) {
	t.Helper()
	for _, yaml := range configs {
		_, err := decode(resolve(t, yaml))
		assert.NoError(t, err, yaml)
	}
}

func writeFile(t *testing.T, name, content string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestAGlobIsRefusedWithARegexpThatIsTaken(t *testing.T) {
	for glob, meant := range map[string]string{
		"_*": "^_", "__*": "^__", "pay-*": "^pay-", "orders*": "^orders", "*": ".*", "*-dlq": "-dlq$", "*test*": "test", "*.dlq": `\.dlq$`,
		"pay-*-eu": "^pay-.*-eu$", "app.v1-*": `^app\.v1-`, "shard-?": "^shard-.$", "node??": "^node..$", "^pay-*": "^pay-", "^pay-*$": "^pay-",
		"a-*|b-*": "^a-|^b-", "a-*, b-*": "^a-|^b-", "^(a-*|b)$": "^a-|^b$", "^keep$|tmp-*": "^keep$|^tmp-",
	} {
		for _, key := range []string{"group_match: '%s'", "group_exclude: '%s'", "topic_match: '%s'", "topic_exclude: '%s'", "groups: [{match: '%s'}]", "teams: [{name: a, match: '%s'}]"} {
			assertRefused(t, map[string]string{fmt.Sprintf(key, glob): "is a glob, and this key takes a regexp, where * repeats the character before it: write '" + meant + "'"})
			assertValid(t, fmt.Sprintf(key, meant))
		}
	}
	assertRefused(t, map[string]string{
		`groups: [{name: "flink-*"}]`:  `groups[0].name: "flink-*" is a glob or a regexp, and name takes one group's exact name: write match: '^flink-'`,
		`groups: [{name: "flink-.*"}]`: `write match: 'flink-.*'`,
		`groups: [{name: "^flink-"}]`:  `write match: '^flink-'`,
		`topic_exclude: "[_.]*"`:       "fits every name",
		`group_exclude: "tmp|"`:        "fits every name",
		`group_exclude: "_?"`:          "glob",
	})
}

func TestARegexpThatIsMeantAsOneIsTaken(t *testing.T) {
	for _, pattern := range []string{
		".*", "^$", "pay", "pay-.*", "orders.*", ".*-dlq", ".*?-dlq", "a.*b", "^_", "^_+", "^_*internal", "^ab*c$", "^ab*$", `orders-\d*`, "orders-[0-9]*", "x(ab)*",
		"orders?", "colou?r", "app-?v2", "a|b", "^(a|b)-.*$", "a{1,3}", "[a,b]", `a\*`, `^a\.*`, "(?i)^test", "a.*-*b", "[a|b*]", `^\$Default$`,
	} {
		assertValid(t, "group_exclude: '"+pattern+"'", "groups: [{match: '"+pattern+"'}]")
	}
	assertValid(t, "groups: [{name: $Default}, {name: 'a.b (c) [d]?e'}]")
}

func TestAnEntryThatCanNeverApplyIsRefused(t *testing.T) {
	assertRefused(t, map[string]string{
		`groups: [{match: ^pay-}, {name: a}, {name: pay-eu}]`: `groups[2]: "pay-eu" can never apply, since the first entry that fits a group wins and groups[0], "^pay-", fits too: move it above`,
		`groups: [{name: a}, {name: a}]`:                      "groups[1]: \"a\" can never apply",
		`teams: [{name: a, match: .*}, {name: b, match: ^b}]`: `teams[1]: "^b" can never apply`,
		`groups: [{match: a$}, {match: a$}]`:                  "can never apply",
		`groups: [{match: .*}, {match: "a|b"}]`:               "can never apply",
		`groups: [{match: ^pay-.*$}, {match: ^pay-eu-.+}]`:    "can never apply",
		`groups: [{match: pay}, {match: repay}]`:              "can never apply",
	})
	assertValid(t,
		`groups: [{name: pay-eu}, {match: ^pay-eu}, {match: ^pay-}, {match: .*}]`,
		`groups: [{match: ^pay}, {match: pay-eu}]`,
		`groups: [{match: pay$}, {match: ^pay}]`,
		`groups: [{match: ^payx}, {match: "^payx?y"}]`,
		`groups: [{match: ^pay}, {match: "(?i)^pay"}]`,
		`groups: [{match: ^pay}, {match: "^pay|^ship"}]`,
	)
}

func TestAWrongKeyIsToldTheOneThatWasMeant(t *testing.T) {
	assertRefused(t, map[string]string{
		`delayTarget: 1m`:                          "delayTarget is not a key of kafka_lag: write delay_target",
		`delay_taget: 1m`:                          "write delay_target",
		`Stall-After: 1m`:                          "write stall_after",
		`sasl: {password: hunter2}`:                "sasl is not a key of kafka_lag: write auth.sasl",
		`ca_file: a`:                               "write tls.ca_file",
		`ssl: {}`:                                  "write tls",
		`bootstrap_servers: a`:                     "write brokers",
		`auth: {username: me}`:                     "write auth.sasl.username",
		`auth: {sasl: {passwrd: hunter2}}`:         "write auth.sasl.password",
		`tls: {caFile: a}`:                         "write tls.ca_file",
		`http: {endpont: "localhost:1"}`:           "write http.endpoint",
		`groups: [{name: a}, {stalafter: 1m}]`:     "groups[1].stalafter is not a key of kafka_lag: write groups[1].stall_after",
		`groups: [{name: a, topic: b}]`:            "write groups[0].topics",
		`groups: [{name: a, max_partitions: 1}]`:   "write max_partitions, at the top level",
		`groups: [{name: a, lag_per_replica: 1}]`:  "write groups[].scaling.lag_per_replica",
		`metrics: {kafka.consumer_group.lags: {}}`: "write metrics.kafka.consumer_group.lag,",
		`tls.ca_file: a`:                           "as a block inside",
		`zookeeper: a`:                             "the keys there are auth, brokers",

		`security.protocol: SASL_SSL`:      "security.protocol is not a key of kafka_lag: Java's keys go into a properties file, which client_properties names",
		`security_protocol: SSL`:           "client_properties",
		`sasl.jaas.config: hunter2`:        "client_properties",
		`ssl.truststore.password: hunter2`: "client_properties",
		`request.timeout.ms: 1`:            "client_properties",
		`bootstrap.servers: a`:             "write brokers; Java's keys go into a properties file",
		`tls: {truststore: a.jks}`:         "client_properties",
	})
}

func TestDurationsAsPeopleTypeThem(t *testing.T) {
	t.Setenv("WINDOW", "2d")
	const day = 24 * time.Hour
	for typed, want := range map[string]time.Duration{
		"1d": day, "1d12h": 36 * time.Hour, "1.5d": 36 * time.Hour, "1w": 7 * day, `" 90s "`: 90 * time.Second, `"${env:WINDOW}"`: 2 * day, "60000000000": time.Minute,
	} {
		selection := settingsOf(t, fmt.Sprintf("{stall_after: %s, groups: [{name: a, delay_target: %[1]s}]}", typed)).Selection
		assert.Equal(t, want, selection.Default.StallAfter, typed)
		assert.Equal(t, want, selection.Entries[0].Policy.DelayTarget, typed)
	}
	assertRefused(t, map[string]string{
		`collection_interval: 30000`:                 "collection_interval: 30000 has no unit: write 30s",
		`collection_interval: "30"`:                  "write 30s",
		`stall_after: 300000`:                        "write 5m",
		`groups: [{name: a, delay_target: 3600000}]`: "groups[0].delay_target: 3600000 has no unit: write 1h",
		`stall_after: 3600`:                          "write 3600s",
		`http: {read_timeout: 30}`:                   "http.read_timeout: 30 has no unit",
		`stall_after: 5 minutes`:                     `"5 minutes" is not a duration`,
		`stall_after: 999999w`:                       "is not a duration",
	})
}

func TestQuotedNumbersAndSwitchesAreTaken(t *testing.T) {
	t.Setenv("NAME", "007")
	cfg, err := decode(resolve(t, `{tolerated_lag: "2", max_partitions: "1e+06", inspect_records: "false", shard: {index: "1", count: "3"},
metrics: {kafka.consumer_group.offset: {enabled: "true"}}, http: {enabled: no},
groups: [{name: "${env:NAME}", tolerated_lag: "5", scaling: {lag_per_replica: "10"}}]}`))
	require.NoError(t, err)
	assert.EqualValues(t, 2, *cfg.ToleratedLag)
	assert.Equal(t, 1_000_000, cfg.MaxPartitions)
	assert.False(t, cfg.InspectRecords)
	assert.False(t, cfg.HTTP.HasValue())
	assert.Equal(t, &config.ShardConfig{Index: 1, Count: 3}, cfg.Shard)
	assert.True(t, cfg.Metrics.KafkaConsumerGroupOffset.Enabled)
	assert.Equal(t, []config.GroupConfig{{Name: "007", PolicyConfig: config.PolicyConfig{ToleratedLag: new(int64(5))}, Scaling: &config.ScalingConfig{LagPerReplica: new(int64(10))}}}, cfg.Groups)
	assertRefused(t, map[string]string{`tolerated_lag: "1,000"`: `"1,000" is not a whole number`, `inspect_records: maybe`: "write true or false"})
}

func TestAShellsVariableIsToldTheCollectorsSpelling(t *testing.T) {
	const login = "auth: {sasl: {mechanism: PLAIN, username: $ConnectionString, password: %q}}"
	assertRefused(t, map[string]string{
		`brokers: [$BOOTSTRAP]`:               "brokers[0]: the Collector does not expand the variable BOOTSTRAP in this form: write ${env:BOOTSTRAP}",
		`brokers: "a:1,$host:9092"`:           "${env:host}",
		`brokers: $(BOOTSTRAP)`:               "${env:BOOTSTRAP}",
		`brokers: "%BOOTSTRAP%"`:              "${env:BOOTSTRAP}",
		`brokers: "me:$hunter2@a"`:            "holds a login",
		`tls: {ca_file: $HOME/ca.crt}`:        "${env:HOME}",
		`cluster_alias: kafka-$STAGE`:         "${env:STAGE}",
		`stall_after: $WINDOW`:                "${env:WINDOW}",
		fmt.Sprintf(login, "$KAFKA_PASSWORD"): "auth.sasl.password: it looks like a variable",
	})
	assertValid(t, fmt.Sprintf(login, "$ECRET9"), fmt.Sprintf(login, "a-$KAFKA_PASSWORD"), fmt.Sprintf(login, "$PATH"))
}

func TestAStoreInPlaceOfPEMIsNamed(t *testing.T) {
	store, err := pkcs12.Modern.EncodeTrustStore(nil, "hunter2")
	require.NoError(t, err)
	p12, jks := writeFile(t, "ca.pem", string(store)), writeFile(t, "trust", "\xfe\xed\xfe\xed")
	assertRefused(t, map[string]string{
		"tls: {ca_file: " + jks + "}":                            "is a JKS store, and this key takes plain PEM: in place of tls, write client_properties with a file that names it as ssl.truststore.location",
		"tls: {ca_file: " + p12 + "}":                            "is a PKCS #12 store",
		"tls: {ca_file: /absent/trust.JKS}":                      "is a JKS store",
		"tls: {cert_file: " + p12 + ", key_file: " + p12 + "}":   "ssl.keystore.location",
		"http: {tls: {cert_file: " + p12 + ", key_file: a.key}}": "http.tls.cert_file: " + p12 + " is a PKCS #12 store, and this key takes plain PEM: convert it",
	})
	assertValid(t, "tls: {ca_file: "+writeFile(t, "converted.jks", "-----BEGIN CERTIFICATE-----")+"}", "tls: {ca_file: /absent/ca.crt}")
}

func TestClientPropertiesStandsForBrokersTLSAndAuth(t *testing.T) {
	t.Setenv("NOTHING", "")
	const login = "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.username=me\nsasl.password=hunter2\n"
	file := "client_properties: " + writeFile(t, "client.properties", login+"bootstrap.servers=SASL_SSL://a:9093,b")
	for more, brokers := range map[string][]string{"": {"a:9093", "b:9092"}, "brokers: ${env:NOTHING}": {"a:9093", "b:9092"}, "brokers: c:1": {"c:1"}} {
		s := settingsOf(t, file+"\n"+more).Kafka
		assert.Equal(t, brokers, s.Brokers)
		assert.NotNil(t, s.TLS)
		assert.Equal(t, conn.Login{Mechanism: conn.Plain, Username: "me", Password: "hunter2"}, s.Login)
	}
	assertRefused(t, map[string]string{
		file + "\ntls: {}":                                                       "in place of tls and auth",
		file + "\nbrokers: PLAINTEXT://a":                                        "change security.protocol",
		"client_properties: " + writeFile(t, "a", login):                         "brokers, or bootstrap.servers in ",
		"client_properties: " + writeFile(t, "a", "bootstrap.servers=a:1 # old"): "a comment follows",
		"client_properties: /absent":                                             "client_properties: /absent: no such file",
		"client_properties: ${env:NOTHING}":                                      "client_properties has no value",
		"client_properties: {sasl.password: hunter2}":                            "client_properties",
		"client_properties: |\n  sasl.password=hunter2\n":                        "write the file's path",
	})
}
