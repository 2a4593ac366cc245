package receiver

import (
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// needsOf returns the questions that the enabled metrics call for.
func needsOf(s Settings) engine.Needs {
	m, published := s.Metrics.Metrics, s.Publish != nil
	times := m.KafkaConsumerGroupTimeLag.Enabled || m.KafkaConsumerGroupTimeLagMax.Enabled ||
		m.KafkaConsumerGroupTimeSpan.Enabled || m.KafkaConsumerGroupRetentionHeadroom.Enabled
	incidents := s.Events != nil || m.KafkaConsumerGroupSeverity.Enabled || m.KafkaConsumerGroupIncident.Enabled
	verdicts := incidents || m.KafkaConsumerGroupCommitPeriod.Enabled || m.KafkaConsumerGroupLateTime.Enabled || m.KafkaConsumerGroupStatus.Enabled || m.KafkaConsumerGroupOwner.Enabled ||
		m.KafkaConsumerGroupPartitions.Enabled || m.KafkaConsumerGroupCatchUpTime.Enabled
	scales := slices.ContainsFunc(s.Selection.Entries, func(e lag.Entry) bool { return e.Policy.Scaling.IsKnown() })
	topics := s.Events != nil || published || m.KafkaTopicSeverity.Enabled || m.KafkaTopicIncident.Enabled
	return engine.Needs{
		Topics:     topics,
		TimeLags:   times || verdicts || scales || published,
		TimeSpans:  m.KafkaConsumerGroupTimeSpan.Enabled,
		NewestAges: m.KafkaTopicIdleTime.Enabled,
		Retention:  incidents || m.KafkaConsumerGroupRetentionHeadroom.Enabled,
	}
}
