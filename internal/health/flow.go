package health

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A flow is the history of what is produced to one topic.
type flow struct {
	id      lag.TopicID
	ends    samples // of the sum of its partitions' ends, from the scrapes that read them all
	movedAt lag.Maybe[time.Duration]
}

// HasMoved reports whether the topic's end has been seen to move. Until then its idle time needs its NewestAge.
func (m *Monitor) HasMoved(topic *lag.TopicReport) bool {
	f := m.topics[topic.Name]
	end, known := endSum(topic)
	return f != nil && known && f.continuesTo(topic.ID, end) && f.movedAt.IsKnown()
}

func (m *Monitor) judgeFlows(now time.Duration, topics []lag.TopicReport) {
	flows := make(map[string]*flow, len(topics))
	for i := range topics {
		topic := &topics[i]
		f := m.topics[topic.Name]
		if end, known := endSum(topic); known {
			if f == nil || !f.continuesTo(topic.ID, end) {
				f = &flow{}
			}
			f.observe(now, m.stallAfter, topic, end)
		}
		if f != nil {
			flows[topic.Name] = f
		}
	}
	m.topics = flows
}

func (f *flow) continuesTo(id lag.TopicID, end int64) bool {
	return !id.Replaces(f.id) && end >= f.ends[len(f.ends)-1].end
}

func (f *flow) observe(now, window time.Duration, topic *lag.TopicReport, end int64) {
	if n := len(f.ends); n > 0 && end != f.ends[n-1].end {
		f.movedAt = lag.Known(now)
	}
	f.id, f.ends = cmp.Or(topic.ID, f.id), f.ends.add(sample{at: now, end: end}, window)

	oldest := slices.IndexFunc(f.ends, func(s sample) bool { return now-s.at <= window })
	if _, produced, seconds := f.ends.since(oldest); seconds > 0 {
		topic.ProduceRate = lag.Known(produced / seconds)
	}
	topic.IdleTime = topic.NewestAge
	if movedAt, moved := f.movedAt.Get(); moved {
		topic.IdleTime = lag.Known(now - movedAt)
	}
}

func endSum(topic *lag.TopicReport) (sum int64, known bool) {
	for _, p := range topic.Partitions {
		offsets, ok := p.Get()
		if !ok {
			return 0, false
		}
		sum += offsets.End
	}
	return sum, true
}
