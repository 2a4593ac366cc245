package scale

import (
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A crew is the members that own something, each under the first of its partitions. Client ids and hosts cannot tell
// members apart: replicas often share both.
type crew map[*partition]*member

// A member is the history of one consumer since its partitions last changed.
type member struct {
	partitions []*partition
	marks      []mark
}

// A mark is where a member's commits and ends stood, summed, in a scrape that saw a commit move or nothing unread.
// At other times the commits say nothing about the consumer.
type mark struct {
	at            time.Duration
	position, end int64
	late          bool
}

// next returns the crew after one more scrape. A rebalance pauses members, so no rate is measured across one.
func (c crew) next(now, window time.Duration, members []lag.Member, topics map[string]*topic) crew {
	next := make(crew, len(members))
	for _, described := range members {
		if owned := partitionsOf(described, topics); len(owned) > 0 {
			next[owned[0]] = &member{partitions: owned}
		}
	}
	if maps.EqualFunc(c, next, func(a, b *member) bool { return slices.Equal(a.partitions, b.partitions) }) {
		next = c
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
	next := mark{at: now, late: m.late()}
	var unread int64
	for _, p := range m.partitions {
		next.position, next.end, unread = next.position+p.position, next.end+p.end, unread+p.unread
		p.queued = next.late
		if p.jumped {
			m.marks = nil
		}
	}
	if n := len(m.marks); n == 0 || now > m.marks[n-1].at && (next.position != m.marks[n-1].position || unread == 0) {
		m.marks = append(m.marks, next)
	}
	for len(m.marks) > fewestSteps+1 && now-m.marks[1].at >= window {
		m.marks = m.marks[1:]
	}
}

func (m *member) late() bool {
	return slices.ContainsFunc(m.partitions, func(p *partition) bool { return p.state == late })
}

// A commit is seen up to an interval after it was made, so one step from mark to mark is too rough a measure.
const fewestSteps = 2

// rates returns the records consumed and produced a second between two marks.
func rates(from, to mark) (consumed, produced float64) {
	seconds := (to.at - from.at).Seconds()
	return float64(to.position-from.position) / seconds, float64(to.end-from.end) / seconds
}

// keptUpWith returns a rate that the member has shown it can sustain. Records that it skipped were not produced
// meanwhile, so an offset reset does not raise it.
func (m *member) keptUpWith() float64 {
	if len(m.marks) <= fewestSteps {
		return 0
	}
	consumed, produced := rates(m.marks[0], m.marks[len(m.marks)-1])
	return min(consumed, produced)
}

// flatOut returns the rates of a late member, which has had work all along and so shows all that it can do. They are
// rough unless measured is true.
func (m *member) flatOut() (consumed, produced float64, measured bool) {
	last := len(m.marks) - 1
	if last < 1 {
		return 0, 0, false
	}
	first := last - 1
	for first > 0 && (last-first < fewestSteps || m.marks[first-1].late) && m.sameKind(first, last) {
		first--
	}
	consumed, produced = rates(m.marks[first], m.marks[last])
	return consumed, produced, last-first >= fewestSteps && consumed > 0
}

// sameKind compares the steps that end at two marks. If they differ much, one is a seek or a pause, or was taken before
// a slowdown.
func (m *member) sameKind(i, j int) bool {
	a, _ := rates(m.marks[i-1], m.marks[i])
	b, _ := rates(m.marks[j-1], m.marks[j])
	return within(4, a, b) && within(2.5, (m.marks[i].at-m.marks[i-1].at).Seconds(), (m.marks[j].at-m.marks[j-1].at).Seconds())
}

func within(factor, a, b float64) bool { return a <= factor*b && b <= factor*a }
