package collector

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/confmap"
)

// A foreignKey belongs to some release of contrib's kafka_metrics receiver, and arrives with a pasted config.
type foreignKey struct{ key, advice string }

const notOfGroups = "delete it: this receiver reports only on consumer groups"

var foreignKeys = []foreignKey{
	{"scrapers", notOfGroups},
	{"metadata", "delete it: metadata is read in every scrape"},
	{"refresh_frequency", "delete it: metadata is read in every scrape"},
	{"rack_id", "delete it: only leaders are asked"},
	{"use_leader_epoch", "delete it"},
	{"conn_idle_timeout", "delete it: connections are kept, and opened again when a broker closes them"},
	{"resolve_canonical_bootstrap_servers_only", "delete it"},
	{"resource_attributes", "delete it: the cluster's alias is on every point"},
	{"auth::tls", "move the block up, beside brokers, or delete it if tls is already there"},
	{"auth::plain_text", "write auth.sasl with mechanism: PLAIN, and the same username and password"},
	{"auth::sasl::version", "delete it"},
	{"auth::sasl::aws_msk::broker_addr", "delete it: the region is enough"},
	{"metrics::kafka.brokers", notOfGroups},
	{"metrics::kafka.broker.log_retention_period", notOfGroups},
	{"metrics::kafka.consumer_group.offset_sum", "delete it: for its rate there is kafka.consumer_group.consume_rate"},
	{"metrics::kafka.partition.replicas", notOfGroups},
	{"metrics::kafka.partition.replicas_in_sync", notOfGroups},
	{"metrics::kafka.topic.log_retention_period", notOfGroups},
	{"metrics::kafka.topic.log_retention_size", notOfGroups},
	{"metrics::kafka.topic.min_insync_replicas", notOfGroups},
	{"metrics::kafka.topic.partitions", notOfGroups},
	{"metrics::kafka.topic.replication_factor", notOfGroups},
}

// foreignMetricKeys may stand under any metric.
var foreignMetricKeys = []foreignKey{
	{"attributes", "delete it: a metric keeps all its attributes; lag by topic is kafka.consumer_group.lag_sum"},
	{"aggregation_strategy", "delete it: a metric keeps all its attributes"},
}

// checkForeign says what to do about each foreign key. It takes them out of conf and checks the rest too, since the
// Collector does not validate what it could not read, and the other mistakes would wait for a second attempt.
func (c *Config) checkForeign(conf *confmap.Conf) error {
	cautions := cautionsFor(conf)
	errs := removeForeign(conf, "", foreignKeys)
	if metrics, err := conf.Sub("metrics"); err == nil {
		for _, metric := range slices.Sorted(maps.Keys(metrics.ToStringMap())) {
			errs = append(errs, removeForeign(conf, "metrics::"+metric+"::", foreignMetricKeys)...)
		}
	}
	if errs == nil {
		return nil
	}
	rest := c.Unmarshal(conf)
	if rest == nil {
		rest = confmap.Validate(c)
	}
	return errors.Join(slices.Concat(errs, []error{rest}, cautions)...)
}

// cautionsFor names what is valid here, but may not do what it did in contrib's receiver. That receiver needs scrapers,
// so whoever pastes its config sees these once.
func cautionsFor(conf *confmap.Conf) (cautions []error) {
	caution := func(applies bool, text string) {
		if applies {
			cautions = append(cautions, errors.New("also check "+text))
		}
	}
	caution(conf.IsSet("protocol_version"), // contrib used to require it, and its samples said 2.0.0
		"protocol_version: an old one hides newer kinds of group and turns off inspect_records, so leave it out on Apache Kafka")
	caution(conf.Get("auth::tls::insecure") == true,
		"auth.tls.insecure: here it means plaintext, so leave it out if the listener uses TLS")
	caution(conf.Get("auth::sasl::mechanism") == string(awsMSKIAM) && !conf.IsSet("tls") && !conf.IsSet("auth::tls"),
		"tls: the MSK login does not imply it here, so write tls: {}")
	return cautions
}

func removeForeign(conf *confmap.Conf, parent string, keys []foreignKey) (errs []error) {
	for _, foreign := range keys {
		if key := parent + foreign.key; conf.Delete(key) {
			errs = append(errs, fmt.Errorf("%s is not a key of kafka_lag: %s", strings.ReplaceAll(key, confmap.KeyDelimiter, "."), foreign.advice))
		}
	}
	return errs
}
