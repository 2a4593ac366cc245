package receiver

import (
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// needs are the questions that only some metrics call for.
type needs struct {
	timeLags, timeSpans, newestAges, retention bool
}

func needsOf(s Settings) needs {
	m, published := s.Metrics.Metrics, s.Publish != nil
	times := m.KafkaConsumerGroupTimeLag.Enabled || m.KafkaConsumerGroupTimeLagMax.Enabled ||
		m.KafkaConsumerGroupTimeSpan.Enabled || m.KafkaConsumerGroupRetentionHeadroom.Enabled
	verdicts := m.KafkaConsumerGroupStatus.Enabled || m.KafkaConsumerGroupOwner.Enabled ||
		m.KafkaConsumerGroupPartitions.Enabled || m.KafkaConsumerGroupCatchUpTime.Enabled
	scales := slices.ContainsFunc(s.Selection.Entries, func(e lag.Entry) bool { return e.Policy.Scaling.IsKnown() })
	return needs{
		timeLags:   times || verdicts || scales || published,
		timeSpans:  m.KafkaConsumerGroupTimeSpan.Enabled,
		newestAges: m.KafkaTopicIdleTime.Enabled,
		retention:  m.KafkaConsumerGroupRetentionHeadroom.Enabled,
	}
}
