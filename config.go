package kafkalagreceiver

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/config/configtls"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/scraper/scraperhelper"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/configcheck"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/receiver"
)

// Config is the receiver's configuration. docs/configuration.md describes each key.
type Config struct {
	scraperhelper.ControllerConfig `mapstructure:",squash"`
	metadata.MetricsBuilderConfig  `mapstructure:",squash"`

	Brokers         []string                `mapstructure:"brokers"`
	ClusterAlias    string                  `mapstructure:"cluster_alias"`
	ClientID        string                  `mapstructure:"client_id"`
	ProtocolVersion string                  `mapstructure:"protocol_version"`
	DialTimeout     time.Duration           `mapstructure:"dial_timeout"`
	TLS             *configtls.ClientConfig `mapstructure:"tls,omitempty"`
	Auth            AuthConfig              `mapstructure:"auth"`

	// ClientProperties is the path of a Kafka client.properties file, in place of TLS and Auth. Its bootstrap.servers
	// count if Brokers is empty.
	ClientProperties string `mapstructure:"client_properties,omitempty"`

	GroupMatch     string `mapstructure:"group_match"`
	GroupExclude   string `mapstructure:"group_exclude"`
	TopicMatch     string `mapstructure:"topic_match"`
	TopicExclude   string `mapstructure:"topic_exclude"`
	InspectRecords bool   `mapstructure:"inspect_records"`

	PolicyConfig  `mapstructure:",squash"`
	Groups        []GroupConfig `mapstructure:"groups"`
	Teams         []TeamConfig  `mapstructure:"teams"`
	MaxPartitions int           `mapstructure:"max_partitions"`
	Shard         *ShardConfig  `mapstructure:"shard,omitempty"`

	// SplitScrapes hands the pipeline each scrape in batches of whole groups, which takes far less memory.
	SplitScrapes bool `mapstructure:"split_scrapes"`

	// Storage names the extension that keeps habits and incidents over a restart. If it is empty, none does.
	Storage string `mapstructure:"storage,omitempty"`

	HTTP        configoptional.Optional[confighttp.ServerConfig] `mapstructure:"http"`
	ExternalURL string                                           `mapstructure:"external_url"`

	// Prometheus serves /metrics and nothing else, so it can be opened to an address that the status page is not.
	Prometheus configoptional.Optional[confighttp.ServerConfig] `mapstructure:"prometheus"`

	_ struct{} // keys will be added, so literals must name their fields
}

func createDefaultConfig() component.Config {
	schedule := scraperhelper.NewDefaultControllerConfig()
	schedule.CollectionInterval = 15 * time.Second
	return &Config{
		ControllerConfig:     schedule,
		MetricsBuilderConfig: metadata.NewDefaultMetricsBuilderConfig(),
		Brokers:              []string{"localhost:9092"},
		ClientID:             "otel-collector",
		DialTimeout:          10 * time.Second,
		GroupMatch:           ".*",
		TopicMatch:           "^_?([^_].*)?$", // all but Kafka's own, which start with two underscores
		InspectRecords:       true,
		MaxPartitions:        500_000,
		HTTP:                 defaultServer(defaultEndpoint),
		Prometheus:           defaultServer(defaultMetricsEndpoint),
	}
}

// Unmarshal reads a configuration as people type it.
func (c *Config) Unmarshal(conf *confmap.Conf) error {
	if err := c.checkForeign(conf); err != nil {
		return err
	}
	found, err := configcheck.Tidy(conf, reflect.TypeFor[Config]())
	if err != nil {
		return err
	}
	errs := slices.Concat(found.Values, checkServerShape(conf, "http", defaultEndpoint), checkServerShape(conf, "prometheus", defaultMetricsEndpoint))
	if err := checkShardShape(conf); err != nil {
		errs = append(errs, err)
	}
	if conf.IsSet("scaling") {
		errs = append(errs, errors.New("scaling belongs to one group: move it into that group's entry under groups"))
	}
	if conf.IsSet("tls") && conf.Get("tls") == nil { // a wrong guess could send a password in the clear
		errs = append(errs, errors.New("tls has no value: write tls: {} for TLS with the system's CAs, or delete it for plaintext"))
	}
	if conf.IsSet("client_properties") && (conf.Get("client_properties") == nil || conf.Get("client_properties") == "") {
		errs = append(errs, errors.New("client_properties has no value: write the path of a properties file, or delete the key"))
	}
	if errs != nil {
		return errors.Join(errs...)
	}
	if conf.IsSet("brokers") || conf.IsSet("client_properties") {
		c.Brokers = nil // an unset environment variable must not fall back to localhost
	}
	if number, unquoted := conf.Get("protocol_version").(float64); unquoted {
		release := strconv.FormatFloat(number, 'f', -1, 64)
		if number == float64(int(number)) {
			release += ".0"
		}
		if err := conf.Merge(confmap.NewFromStringMap(map[string]any{"protocol_version": release})); err != nil {
			return err
		}
	}
	if err = conf.Unmarshal(c); err != nil && found.Keys != nil {
		return errors.Join(found.Keys...)
	}
	return err
}

// Validate reports every mistake, each with its key, its value and what to write instead.
func (c *Config) Validate() error {
	_, err := c.settings()
	return err
}

func (c *Config) settings() (receiver.Settings, error) {
	var m mistakes
	timeout := cmp.Or(c.Timeout, c.CollectionInterval*8/10)
	if m.positive("collection_interval", c.CollectionInterval) && c.Timeout != 0 && m.positive("timeout", timeout) && timeout > c.CollectionInterval {
		m.add("timeout", fmt.Sprintf("%s is above collection_interval (%s): write at most that, or leave it out for 80%% of it", timeout, c.CollectionInterval))
	}
	m.positive("dial_timeout", c.DialTimeout)
	if c.ProtocolVersion != "" {
		if err := conn.CheckProtocolVersion(c.ProtocolVersion); err != nil {
			m.add("protocol_version", fmt.Sprintf("%q is not known: %s", c.ProtocolVersion, err))
		}
	}
	c.checkHTTP(&m)
	settings := receiver.Settings{
		ExternalURL:    c.ExternalURL,
		Alias:          c.ClusterAlias,
		Interval:       c.CollectionInterval,
		Timeout:        timeout,
		Kafka:          c.connection(&m),
		Selection:      c.selection(&m),
		Storage:        c.storage(&m),
		InspectRecords: c.InspectRecords,
		SplitScrapes:   c.SplitScrapes,
		Metrics:        c.MetricsBuilderConfig,
	}
	return settings, errors.Join(m...)
}

func (c *Config) storage(m *mistakes) *component.ID {
	if c.Storage == "" {
		return nil
	}
	var id component.ID
	if id.UnmarshalText([]byte(c.Storage)) != nil {
		m.add("storage", fmt.Sprintf("%q is not the id of an extension: write one such as file_storage, and set the folder there", c.Storage))
	}
	return &id
}
