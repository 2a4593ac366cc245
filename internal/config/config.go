// Package config holds the keys that say what to watch and how to judge it, with their defaults, and finds the mistakes
// that people make in them. The receiver, the command and the simulations share it. Package collector adds the keys that
// only a collector uses.
package config

import (
	"errors"
	"reflect"
	"time"

	"go.opentelemetry.io/collector/confmap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The defaults that are not part of a [SelectionConfig].
const (
	DefaultInterval    = 15 * time.Second
	DefaultDialTimeout = 10 * time.Second
	DefaultDelayTarget = time.Minute
	DefaultStallAfter  = 3 * time.Minute
)

// SelectionConfig is the keys that say which groups and topics to report, and how to judge them.
type SelectionConfig struct {
	GroupMatch     string `mapstructure:"group_match"`
	GroupExclude   string `mapstructure:"group_exclude"`
	TopicMatch     string `mapstructure:"topic_match"`
	TopicExclude   string `mapstructure:"topic_exclude"`
	InspectRecords bool   `mapstructure:"inspect_records"`

	PolicyConfig  `mapstructure:",squash"`
	Groups        []GroupConfig `mapstructure:"groups"`
	Topics        []TopicConfig `mapstructure:"topics"`
	Teams         []TeamConfig  `mapstructure:"teams"`
	MaxPartitions int           `mapstructure:"max_partitions"`
	Shard         *ShardConfig  `mapstructure:"shard,omitempty"`

	_ struct{}
}

// DefaultSelection returns the keys as they are when none is written.
func DefaultSelection() SelectionConfig {
	return SelectionConfig{
		GroupMatch:     ".*",
		TopicMatch:     "^_?([^_].*)?$", // all but Kafka's own, which start with two underscores
		InspectRecords: true,
		MaxPartitions:  500_000,
	}
}

// DefaultPolicy is what is expected of a group that is looked at once per interval, when no key says otherwise.
func DefaultPolicy(interval time.Duration) lag.Policy {
	return lag.Policy{DelayTarget: DefaultDelayTarget, StallAfter: max(DefaultStallAfter, ShortestStall(interval)), LearnTarget: true, LearnWindow: true}
}

// ShortestStall is the least stall_after at which one late commit does not look like a stall.
func ShortestStall(interval time.Duration) time.Duration { return 2 * interval }

// EngineSettings checks the keys for scrapes that come once per interval. The caller adds the Clock and the Needs.
func EngineSettings(c SelectionConfig, interval time.Duration) (engine.Settings, error) {
	var m Mistakes
	settings := engine.Settings{Interval: interval, Selection: Select(c, interval, &m), InspectRecords: c.InspectRecords}
	return settings, errors.Join(m...)
}

// Decode reads conf as people type it into a struct that embeds a [SelectionConfig]. It calls prepare once the values
// are tidy, for the checks of the struct's other keys.
func Decode[Config any](conf *confmap.Conf, into *Config, prepare func() error) error {
	found, err := tidy(conf, reflect.TypeFor[Config]())
	if err != nil {
		return err
	}
	errs := append(found.Values, checkShardShape(conf), checkTopicsShape(conf))
	if conf.IsSet("scaling") {
		errs = append(errs, errors.New("scaling belongs to one group: move it into that group's entry under groups"))
	}
	if err := errors.Join(append(errs, prepare())...); err != nil {
		return err
	}
	if err = conf.Unmarshal(into); err != nil && found.Keys != nil {
		return errors.Join(found.Keys...)
	}
	return err
}
