package tracker

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Shortfall is a partition that lacks its leader or a replica, and that a reported group reads or commits to.
type Shortfall struct {
	Topic string
	lag.Shortfall
	Minimum lag.Maybe[int] // min.insync.replicas, where we may read it
	For     time.Duration  // for which it has been as short as it is
	Frozen  bool           // its end has stood still since, though records came steadily before

	since, askedAt time.Duration
	end            int64
	rate           float64 // records a second, before
	asked          bool
}

// TooFew reports whether the partition is known, or seen, to have fewer replicas in sync than it needs.
func (s *Shortfall) TooFew() bool {
	if minimum, known := s.Minimum.Get(); known {
		return !s.Offline && s.InSync < minimum
	}
	return !s.Offline && s.Frozen
}

// Shortfalls returns those of this scrape, in order, and how many partitions hold the commits.
func (t *Tracker) Shortfalls() (all []*Shortfall, coordinators int) {
	if len(t.shortfalls) > 0 {
		all = slices.SortedFunc(maps.Values(t.shortfalls), func(a, b *Shortfall) int {
			return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Index, b.Index))
		})
		all = slices.DeleteFunc(all, func(s *Shortfall) bool { return t.topics[s.Topic] != nil && t.topics[s.Topic].unread })
	}
	return all, t.metadata[lag.OffsetsTopic].Partitions
}

// SeeReplicas takes in what Metadata said of leaders and replicas, before Measure. minimums is asked for
// min.insync.replicas when a partition falls short, and each minute while it does.
func (t *Tracker) SeeReplicas(minimums func(topics []string) map[string]int) {
	now, before := t.now.Monotonic, t.shortfalls
	var unasked []string
	t.shortfalls = nil
	see := func(name string, topic *Topic, shortfalls []lag.Shortfall) {
		for _, short := range shortfalls {
			p := lag.Partition{Topic: name, Index: short.Index}
			s := before[p]
			if s == nil || s.Offline != short.Offline || s.InSync > short.InSync && !s.TooFew() {
				s = &Shortfall{Topic: name, since: now}
				if topic != nil && int(p.Index) < len(topic.logs) && now-topic.logs[p.Index].movedAt < time.Minute+t.settings.Interval {
					s.end, s.rate = -1, topic.ProduceRate.Or(0)/float64(topic.size)
				}
			}
			if s.Shortfall, s.For = short, now-s.since; !short.Offline && (!s.asked || now-s.askedAt >= time.Minute) {
				unasked, s.asked, s.askedAt = append(unasked, name), true, now
			}
			if t.shortfalls == nil {
				t.shortfalls = map[lag.Partition]*Shortfall{}
			}
			t.shortfalls[p] = s
		}
	}
	for _, topic := range t.Topics() {
		see(topic.Name, topic, topic.shortfalls)
	}
	if t.topics[lag.OffsetsTopic] == nil {
		see(lag.OffsetsTopic, nil, t.metadata[lag.OffsetsTopic].Shortfalls)
	}
	if len(unasked) > 0 {
		read := minimums(slices.Compact(unasked))
		for _, s := range t.shortfalls {
			if minimum, known := read[s.Topic]; known {
				s.Minimum = lag.Known(minimum)
			}
		}
	}
}

// holdBack marks the logs whose ends say nothing of what was written: under its minimum, a high watermark stands.
func (t *Tracker) holdBack() {
	const surelyDue = 30 // records
	for p, s := range t.shortfalls {
		topic := t.topics[p.Topic]
		if topic == nil || int(p.Index) >= len(topic.logs) {
			continue
		}
		log := &topic.logs[p.Index]
		if log.Fresh && s.end < 0 {
			s.end = log.End
		}
		s.Frozen = log.End == s.end && s.rate*s.For.Seconds() >= surelyDue && s.For >= time.Minute
		log.heldBack = s.TooFew() && log.movedAt < t.now.Monotonic
		topic.Impaired = topic.Impaired || s.Offline || s.TooFew()
	}
}

// Leader returns the broker that leads the row's partition.
func (r Row) Leader() int32 {
	if leaders := r.Topic.Produced.Leaders; int(r.Index) < len(leaders) {
		return leaders[r.Index]
	}
	return lag.NoBroker
}
