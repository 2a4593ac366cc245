// Package collector is the whole configuration of the receiver: package config's keys, and those that only a collector
// uses. It is apart because its imports would double the time that the command takes to build.
package collector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/config/configtls"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/scraper/scraperhelper"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/saved"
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

	config.SelectionConfig `mapstructure:",squash"`

	// SplitScrapes hands the pipeline each scrape in batches of whole groups, which takes far less memory.
	SplitScrapes bool `mapstructure:"split_scrapes"`

	// Storage names the extension that keeps habits and incidents over a restart. If it is empty, none does.
	Storage string `mapstructure:"storage,omitempty"`

	// HabitsFile is the path of what kafkalag replay --save wrote.
	HabitsFile string `mapstructure:"habits_file,omitempty"`

	HTTP        configoptional.Optional[confighttp.ServerConfig] `mapstructure:"http"`
	ExternalURL string                                           `mapstructure:"external_url"`

	// Prometheus serves /metrics and nothing else, so it can be opened to an address that the status page is not.
	Prometheus configoptional.Optional[confighttp.ServerConfig] `mapstructure:"prometheus"`

	_ struct{} // keys will be added, so literals must name their fields
}

// Default returns the configuration in which no key is written.
func Default() *Config {
	schedule := scraperhelper.NewDefaultControllerConfig()
	schedule.CollectionInterval = config.DefaultInterval
	return &Config{
		ControllerConfig:     schedule,
		MetricsBuilderConfig: metadata.NewDefaultMetricsBuilderConfig(),
		Brokers:              []string{"localhost:9092"},
		ClientID:             "otel-collector",
		DialTimeout:          config.DefaultDialTimeout,
		SelectionConfig:      config.DefaultSelection(),
		HTTP:                 defaultServer(defaultEndpoint),
		Prometheus:           defaultServer(defaultMetricsEndpoint),
	}
}

// Unmarshal reads a configuration as people type it.
func (c *Config) Unmarshal(conf *confmap.Conf) error {
	if err := c.checkForeign(conf); err != nil {
		return err
	}
	return config.Decode(conf, c, func() error { return c.prepare(conf) })
}

// prepare refuses what the decoder would take for something else, and mends what it would get wrong.
func (c *Config) prepare(conf *confmap.Conf) error {
	errs := slices.Concat(checkServerShape(conf, "http", defaultEndpoint), checkServerShape(conf, "prometheus", defaultMetricsEndpoint))
	if conf.IsSet("tls") && conf.Get("tls") == nil { // a wrong guess could send a password in the clear
		errs = append(errs, errors.New("tls has no value: write tls: {} for TLS with the system's CAs, or delete it for plaintext"))
	}
	if conf.IsSet("client_properties") && (conf.Get("client_properties") == nil || conf.Get("client_properties") == "") {
		errs = append(errs, errors.New("client_properties has no value: write the path of a properties file, or delete the key"))
	}
	if conf.IsSet("habits_file") && (conf.Get("habits_file") == nil || conf.Get("habits_file") == "") {
		errs = append(errs, errors.New("habits_file has no value: write the path of a file that kafkalag replay --save wrote, or delete the key"))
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
		return conf.Merge(confmap.NewFromStringMap(map[string]any{"protocol_version": release}))
	}
	return nil
}

// Validate reports every mistake, each with its key, its value and what to write instead.
func (c *Config) Validate() error {
	_, err := SettingsOf(c)
	return err
}

// Settings are what has to be worked out from a configuration's keys.
type Settings struct {
	Timeout   time.Duration
	Kafka     conn.Settings
	Selection lag.Selection
	Storage   *component.ID // nil for none
	Habits    saved.Habits  // nil for none
}

// SettingsOf checks a configuration. It is no method, since users see those.
func SettingsOf(c *Config) (Settings, error) {
	var m config.Mistakes
	timeout := cmp.Or(c.Timeout, c.CollectionInterval*8/10)
	if m.Positive("collection_interval", c.CollectionInterval) && c.Timeout != 0 && m.Positive("timeout", timeout) && timeout > c.CollectionInterval {
		m.Add("timeout", fmt.Sprintf("%s is above collection_interval (%s): write at most that, or leave it out for 80%% of it", timeout, c.CollectionInterval))
	}
	m.Positive("dial_timeout", c.DialTimeout)
	if c.ProtocolVersion != "" {
		if err := conn.CheckProtocolVersion(c.ProtocolVersion); err != nil {
			m.Add("protocol_version", fmt.Sprintf("%q is not known: %s", c.ProtocolVersion, err))
		}
	}
	c.checkHTTP(&m)
	settings := Settings{Timeout: timeout, Kafka: c.connection(&m), Selection: config.Select(c.SelectionConfig, c.CollectionInterval, &m), Storage: c.storage(&m)}
	if c.HabitsFile != "" {
		var err error
		if settings.Habits, err = saved.ReadHabits(c.HabitsFile); err != nil {
			m.Add("habits_file", fmt.Sprintf("%s: write the path of a file that kafkalag replay --save wrote, or delete the key", err))
		}
	}
	return settings, errors.Join(m...)
}

func (c *Config) storage(m *config.Mistakes) *component.ID {
	if c.Storage == "" {
		return nil
	}
	var id component.ID
	if id.UnmarshalText([]byte(c.Storage)) != nil {
		m.Add("storage", fmt.Sprintf("%q is not the id of an extension: write one such as file_storage, and set the folder there", c.Storage))
	}
	return &id
}
