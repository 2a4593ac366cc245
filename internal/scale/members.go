package scale

import (
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// An assignment is the members that own something, each under the first of its partitions. Client ids and hosts cannot tell
// members apart: replicas often share both.
type assignment map[*partition]*member

// A member is the history of one consumer since its partitions last changed.
type member struct {
	partitions []*partition
	samples    []sample
}

// A sample is where a member's commits and ends stood, summed, in a scrape that saw a commit move or nothing unread.
// At other times the commits say nothing about the consumer.
type sample struct {
	at            time.Duration
	position, end int64
	late          bool
}

// next returns the assignment after one more scrape. A rebalance pauses members, so no rate is measured across one.
func (a assignment) next(now, window time.Duration, members []lag.Member, topics map[string]*topic) assignment {
	next := make(assignment, len(members))
	for _, described := range members {
		if owned := partitionsOf(described, topics); len(owned) > 0 {
			next[owned[0]] = &member{partitions: owned}
		}
	}
	if maps.EqualFunc(a, next, func(was, is *member) bool { return slices.Equal(was.partitions, is.partitions) }) {
		next = a
	}
	for _, m := range next {
		m.observe(now, window)
	}
	return next
}

func partitionsOf(m lag.Member, topics map[string]*topic) (owned []*partition) {
	assigned, _ := m.Assigned.Get()
	for _, name := range slices.Sorted(maps.Keys(assigned)) {
		for _, index := range slices.Sorted(slices.Values(assigned[name])) {
			if t := topics[name]; t != nil && index >= 0 && int(index) < len(t.partitions) {
				owned = append(owned, &t.partitions[index])
			}
		}
	}
	return owned
}

func (m *member) observe(now, window time.Duration) {
	next := sample{at: now, late: m.late()}
	var unread int64
	for _, p := range m.partitions {
		next.position, next.end, unread = next.position+p.position, next.end+p.end, unread+p.unread
		p.queued = next.late
		if p.jumped {
			m.samples = nil
		}
	}
	if n := len(m.samples); n == 0 || now > m.samples[n-1].at && (next.position != m.samples[n-1].position || unread == 0) {
		m.samples = append(m.samples, next)
	}
	for len(m.samples) > fewestSteps+1 && now-m.samples[1].at >= window {
		m.samples = m.samples[1:]
	}
}

func (m *member) late() bool {
	return slices.ContainsFunc(m.partitions, func(p *partition) bool { return p.state == late })
}

// A commit is seen up to an interval after it was made, so one step from sample to sample is too rough a measure.
const fewestSteps = 2

// rates returns the records consumed and produced a second between two samples.
func rates(from, to sample) (consumed, produced float64) {
	seconds := (to.at - from.at).Seconds()
	return float64(to.position-from.position) / seconds, float64(to.end-from.end) / seconds
}

// keptUpWith returns a rate that the member has shown it can sustain. Records that it skipped were not produced
// meanwhile, so an offset reset does not raise it.
func (m *member) keptUpWith() float64 {
	if len(m.samples) <= fewestSteps {
		return 0
	}
	consumed, produced := rates(m.samples[0], m.samples[len(m.samples)-1])
	return min(consumed, produced)
}

// flatOut returns the rates of a late member, which has had work all along and so shows all that it can do. They are
// rough unless measured is true.
func (m *member) flatOut() (consumed, produced float64, measured bool) {
	last := len(m.samples) - 1
	if last < 1 {
		return 0, 0, false
	}
	first := last - 1
	for first > 0 && (last-first < fewestSteps || m.samples[first-1].late) && m.sameKind(first, last) {
		first--
	}
	consumed, produced = rates(m.samples[first], m.samples[last])
	return consumed, produced, last-first >= fewestSteps && consumed > 0
}

// sameKind compares the steps that end at two samples. If they differ much, one is a seek or a pause, or was taken before
// a slowdown.
func (m *member) sameKind(i, j int) bool {
	a, _ := rates(m.samples[i-1], m.samples[i])
	b, _ := rates(m.samples[j-1], m.samples[j])
	return within(4, a, b) && within(2.5, (m.samples[i].at-m.samples[i-1].at).Seconds(), (m.samples[j].at-m.samples[j-1].at).Seconds())
}

func within(factor, a, b float64) bool { return a <= factor*b && b <= factor*a }
