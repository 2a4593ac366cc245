package receiver

import "github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"

// needs are the questions that only some metrics call for.
type needs struct {
	timeLags, timeSpans, newestAges, retention bool
}

func needsOf(s Settings) needs {
	m := s.Metrics.Metrics
	return needs{
		timeLags:   restsOnTimeLag(m),
		timeSpans:  m.KafkaConsumerGroupTimeSpan.Enabled,
		newestAges: m.KafkaTopicIdleTime.Enabled,
		retention:  m.KafkaConsumerGroupRetentionHeadroom.Enabled,
	}
}

func restsOnTimeLag(m metadata.MetricsConfig) bool {
	verdicts := m.KafkaConsumerGroupStatus.Enabled || m.KafkaConsumerGroupOwner.Enabled || m.KafkaConsumerGroupPartitions.Enabled ||
		m.KafkaConsumerGroupCatchUpTime.Enabled
	return verdicts || m.KafkaConsumerGroupTimeLag.Enabled || m.KafkaConsumerGroupTimeLagMax.Enabled ||
		m.KafkaConsumerGroupTimeSpan.Enabled || m.KafkaConsumerGroupRetentionHeadroom.Enabled
}
