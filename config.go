package kafkalagreceiver

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config/collector"
)

// Config is the receiver's configuration. Start from the factory's default. docs/configuration.md describes each key.
type Config = collector.Config

// The blocks of a [Config].
type (
	// AuthConfig is auth.
	AuthConfig = collector.AuthConfig
	// SASLConfig is auth.sasl.
	SASLConfig = collector.SASLConfig
	// AWSMSKConfig is auth.sasl.aws_msk.
	AWSMSKConfig = collector.AWSMSKConfig
	// KerberosConfig is auth.kerberos.
	KerberosConfig = collector.KerberosConfig
	// SelectionConfig is the keys that say which groups and topics to report, and how to judge them.
	SelectionConfig = config.SelectionConfig
	// PolicyConfig is what is expected of a group, at the top level or in an entry of groups.
	PolicyConfig = config.PolicyConfig
	// GroupConfig is one entry of groups.
	GroupConfig = config.GroupConfig
	// OffHoursConfig is one of the off_hours of an entry of groups.
	OffHoursConfig = config.OffHoursConfig
	// TimeRangeConfig is one of its times.
	TimeRangeConfig = config.TimeRangeConfig
	// ScalingConfig is the scaling block of an entry of groups.
	ScalingConfig = config.ScalingConfig
	// TopicConfig is one entry of topics.
	TopicConfig = config.TopicConfig
	// TeamConfig is one entry of teams.
	TeamConfig = config.TeamConfig
	// ShardConfig is shard.
	ShardConfig = config.ShardConfig
)
