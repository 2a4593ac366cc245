// Package history keeps a day of each group's lag, time lag and rates, in a fixed room for each group.
// It does no I/O and reads no clock.
package history

import (
	"math"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The older a point is, the more time it stands for: one scrape, a minute, or a quarter of an hour.
const (
	scrapeSlots  = 46
	minuteSlots  = 61
	quarterSlots = 97
)

// A Point has the highest lag and time lag, and the mean rates, of the scrapes from At to Until.
type Point struct {
	At, Until time.Time
	Values    [measures]lag.Maybe[float64]
	AfterGap  bool // scrapes are missing between the point before and this one
}

// A Measure is one of a point's values.
type Measure int

// The measures.
const (
	TimeLag     Measure = iota // seconds
	Lag                        // records
	ProduceRate                // records a second
	ConsumeRate
	measures
)

// A sample holds NaN for what is unknown.
type sample [measures]float32

var nothing = func() sample { nan := float32(math.NaN()); return sample{nan, nan, nan, nan} }()

// A series is all that is kept of one group. The times of its slots are the same for all groups.
type series struct {
	samples [scrapeSlots + minuteSlots + quarterSlots]sample
	counts  [3][measures]uint16 // of the values in each tier's newest slot
	since   time.Duration
}

// A tier is a ring of slots.
type tier struct {
	step   time.Duration
	offset int // of its samples in a series
	slots  []slot
	begun  int // slots so far
}

type slot struct {
	first, last time.Duration // its scrapes, on the monotonic clock
}

// A History follows the groups of the last report, and forgets all others. It is not safe for concurrent use.
type History struct {
	interval time.Duration
	cluster  string
	tiers    [3]tier // the finest first
	groups   map[string]*series
}

// New returns a history for reports that come once in each interval.
func New(interval time.Duration) *History {
	return &History{interval: interval, tiers: [...]tier{
		{slots: make([]slot, scrapeSlots)},
		{step: time.Minute, offset: scrapeSlots, slots: make([]slot, minuteSlots)},
		{step: 15 * time.Minute, offset: scrapeSlots + minuteSlots, slots: make([]slot, quarterSlots)},
	}}
}

// Add takes in a report, at a time on the monotonic clock.
func (h *History) Add(report *lag.Report, now time.Duration) {
	if report.ClusterID != h.cluster {
		h.cluster, h.groups = report.ClusterID, nil
	}
	var (
		places [len(h.tiers)]int
		fresh  [len(h.tiers)]bool
	)
	for i := range h.tiers {
		places[i], fresh[i] = h.tiers[i].advance(now)
	}
	produced := make(map[string]lag.Maybe[float64], len(report.Topics))
	for i := range report.Topics {
		produced[report.Topics[i].Name] = report.Topics[i].ProduceRate
	}
	groups := make(map[string]*series, len(report.Groups))
	for g := range report.Groups {
		group := &report.Groups[g]
		s := h.groups[group.Name]
		if s == nil {
			s = &series{since: now}
			for i := range s.samples {
				s.samples[i] = nothing
			}
		}
		groups[group.Name] = s
		measured := sampleOf(group, produced)
		for i, place := range places {
			if fresh[i] {
				s.samples[place], s.counts[i] = nothing, [measures]uint16{}
			}
			s.samples[place].add(measured, &s.counts[i])
		}
	}
	h.groups = groups
}

func (t *tier) advance(now time.Duration) (place int, fresh bool) {
	if fresh = t.begun == 0 || now-t.slots[(t.begun-1)%len(t.slots)].first >= t.step; fresh {
		t.slots[t.begun%len(t.slots)].first = now
		t.begun++
	}
	place = (t.begun - 1) % len(t.slots)
	t.slots[place].last = now
	return t.offset + place, fresh
}

func (s *sample) add(other sample, counts *[measures]uint16) {
	for m, value := range other {
		if math.IsNaN(float64(value)) || counts[m] == math.MaxUint16 {
			continue
		}
		switch counts[m]++; {
		case counts[m] == 1:
			s[m] = value
		case Measure(m) == TimeLag, Measure(m) == Lag:
			s[m] = max(s[m], value)
		default:
			s[m] += (value - s[m]) / float32(counts[m])
		}
	}
}

// sampleOf passes over topics that the group has left. A value is unknown if any part of it is, since a partial one
// would read as a recovery.
func sampleOf(g *lag.GroupReport, produced map[string]lag.Maybe[float64]) sample {
	var timeLag, unread, producing, consuming float64
	unknown, reads := math.NaN(), false
	for t := range g.Topics {
		topic := &g.Topics[t]
		if slices.ContainsFunc(topic.Partitions, func(p lag.PartitionLag) bool { return p.Status == lag.Unsubscribed }) {
			continue
		}
		reads, producing, consuming = true, producing+produced[topic.Name].Or(unknown), consuming+topic.ConsumeRate.Or(unknown)
		for p := range topic.Partitions {
			waited, timed := topic.Partitions[p].TimeLag.Get()
			backlog, counted := topic.Partitions[p].Backlog.Get()
			timeLag = max(timeLag, lag.KnownIf(waited.Seconds(), timed).Or(unknown))
			unread += lag.KnownIf(float64(backlog.Unread), counted).Or(unknown)
		}
	}
	if !reads {
		return nothing
	}
	return sample{TimeLag: float32(timeLag), Lag: float32(unread), ProduceRate: float32(producing), ConsumeRate: float32(consuming)}
}

// Of returns a group's points over the last span, oldest first. Their times are counted back from now, so that a step
// of the wall clock tears no graph.
func (h *History) Of(group string, now lag.Moment, span time.Duration) (points []Point) {
	s := h.groups[group]
	if s == nil {
		return nil
	}
	wall := func(at time.Duration) time.Time { return now.Wall.Add(at - now.Monotonic).UTC() }
	covered := now.Monotonic + 1 // finer points have been taken from here on
	for i := range h.tiers {
		t := &h.tiers[i]
		for n := t.begun - 1; n >= max(t.begun-len(t.slots), 0); n-- {
			place := n % len(t.slots)
			first, last := max(t.slots[place].first, s.since), t.slots[place].last
			if first >= covered || last < first || last < now.Monotonic-span {
				continue
			}
			if len(points) > 0 && covered-last > 3*h.interval {
				points[len(points)-1].AfterGap = true
			}
			point := Point{At: wall(first), Until: wall(min(last, covered))}
			for m, value := range s.samples[t.offset+place] {
				point.Values[m] = lag.KnownIf(float64(value), !math.IsNaN(float64(value)))
			}
			points, covered = append(points, point), first
		}
	}
	slices.Reverse(points)
	return points
}
