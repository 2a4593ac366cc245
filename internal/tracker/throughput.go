package tracker

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Consumer is the throughput of one member since the group's partitions last changed hands.
type Consumer struct {
	Loads   []*Load // of the partitions that it owns
	first   lag.Partition
	samples []position
}

// A position is where a member's commits and ends stood, summed, in a scrape that saw a commit move or nothing unread.
// At other times the commits say nothing about the consumer.
type position struct {
	at            time.Duration
	position, end int64
	late          bool
}

// observeConsumers follows the members that own something. A rebalance pauses members, so no rate is measured across one.
func (g *Group) observeConsumers(now, window time.Duration) {
	var next []*Consumer
	if description, _ := g.answer.Description.Get(); description.State == lag.Stable {
		for _, m := range description.Members {
			if c := g.consumerOf(m.Assigned.Or(nil)); len(c.Loads) > 0 {
				next = append(next, c)
			}
		}
	}
	slices.SortFunc(next, func(a, b *Consumer) int {
		return cmp.Or(cmp.Compare(a.first.Topic, b.first.Topic), cmp.Compare(a.first.Index, b.first.Index))
	})
	if !slices.EqualFunc(g.Consumers, next, func(was, is *Consumer) bool { return slices.Equal(was.Loads, is.Loads) }) {
		g.Consumers = next
	}
	for _, c := range g.Consumers {
		c.observe(now, window)
	}
}

func (g *Group) consumerOf(assigned map[string][]int32) *Consumer {
	c := &Consumer{}
	for _, name := range slices.Sorted(maps.Keys(assigned)) {
		at, found := g.find(name)
		for _, index := range slices.Sorted(slices.Values(assigned[name])) {
			if found && !g.Topics[at].Left() && index >= 0 && int(index) < len(g.Topics[at].Partitions) {
				c.Loads = append(c.Loads, g.Topics[at].Partitions[index].Load)
				c.first = cmp.Or(c.first, lag.Partition{Topic: name, Index: index})
			}
		}
	}
	return c
}

func (c *Consumer) observe(now, window time.Duration) {
	next := position{at: now, late: c.Late()}
	var unread int64
	for _, p := range c.Loads {
		next.position, next.end, unread = next.position+p.position, next.end+p.end, unread+p.Readable
		p.Queued = next.late
		if p.jumped {
			c.samples = nil
		}
	}
	if n := len(c.samples); n == 0 || now > c.samples[n-1].at && (next.position != c.samples[n-1].position || unread == 0) {
		c.samples = append(c.samples, next)
	}
	for len(c.samples) > fewestSteps+1 && now-c.samples[1].at >= window {
		c.samples = c.samples[1:]
	}
}

// Late reports whether any of its partitions is.
func (c *Consumer) Late() bool {
	return slices.ContainsFunc(c.Loads, func(p *Load) bool { return p.Strain == Overloaded })
}

// A commit is seen up to an interval after it was made, so one step from sample to sample is too rough a measure.
const fewestSteps = 2

// rates returns the records consumed and produced a second between two samples.
func rates(from, to position) (consumed, produced float64) {
	seconds := (to.at - from.at).Seconds()
	return float64(to.position-from.position) / seconds, float64(to.end-from.end) / seconds
}

// keptUpWith returns a rate that the member has shown it can sustain. Records that it skipped were not produced
// meanwhile, so an offset reset does not raise it.
func (c *Consumer) keptUpWith() float64 {
	if len(c.samples) <= fewestSteps {
		return 0
	}
	consumed, produced := rates(c.samples[0], c.samples[len(c.samples)-1])
	return min(consumed, produced)
}

// Saturated returns the rates of a late member, which has had work all along and so shows all that it can do. They are
// rough unless measured is true.
func (c *Consumer) Saturated() (consumed, produced float64, measured bool) {
	last := len(c.samples) - 1
	if last < 1 {
		return 0, 0, false
	}
	first := last - 1
	for first > 0 && (last-first < fewestSteps || c.samples[first-1].late) && c.sameKind(first, last) {
		first--
	}
	consumed, produced = rates(c.samples[first], c.samples[last])
	return consumed, produced, last-first >= fewestSteps && consumed > 0
}

// sameKind compares the steps that end at two samples. If they differ much, one is a seek or a pause, or was taken before
// a slowdown.
func (c *Consumer) sameKind(i, j int) bool {
	a, _ := rates(c.samples[i-1], c.samples[i])
	b, _ := rates(c.samples[j-1], c.samples[j])
	return within(4, a, b) && within(2.5, (c.samples[i].at-c.samples[i-1].at).Seconds(), (c.samples[j].at-c.samples[j-1].at).Seconds())
}

func within(factor, a, b float64) bool { return a <= factor*b && b <= factor*a }
