// Package history remembers what people ask about afterwards: a week of each group's graphs, five weeks of incidents,
// and the daily figures of a review. It reads reports, and no verdict reads it. It does no I/O and reads no clock.
package history

import (
	"slices"
	"sync"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// Kept is for how long incidents and daily figures are.
	Kept = 5 * week

	mostGaps = 200
)

// A History follows one cluster. One goroutine adds to it, and any may read it.
type History struct {
	interval time.Duration
	replay   bool

	mu       sync.Mutex
	cluster  string
	coverage Coverage
	journal  journal
	tiers    tiers
	groups   map[string]*group
	scrape   int
	produced map[string]lag.Maybe[float64] // by topic; reused in each scrape
}

// A group is all that is kept of one, but for its incidents.
type group struct {
	series *series // nil in a replay
	tally  tally
	seenIn int // the scrape
}

// Coverage says of what time a history can tell.
type Coverage struct {
	From time.Time `json:"from,omitzero"` // the first scrape that reached Kafka
	To   time.Time `json:"to,omitzero"`   // the last
	Gaps []Gap     `json:"gaps,omitempty"`

	Dropped time.Time `json:"dropped,omitzero"` // some incidents that ended up to then found no room
}

// A Gap is a long time between two scrapes.
type Gap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// New returns a bounded history, for reports that come once in each interval.
func New(interval time.Duration) *History {
	h := &History{interval: interval}
	h.clear()
	return h
}

// ForReplay returns a history that has no graphs, and forgets no incident and no day.
func ForReplay(interval time.Duration) *History {
	h := New(interval)
	h.replay = true
	return h
}

func (h *History) clear() {
	h.coverage, h.journal, h.tiers = Coverage{}, journal{byKey: map[key]*entry{}}, newTiers(h.interval)
	h.groups, h.produced = map[string]*group{}, map[string]lag.Maybe[float64]{}
}

// follow starts afresh for another cluster.
func (h *History) follow(cluster string) {
	if h.cluster != "" && cluster != h.cluster {
		h.clear()
	}
	h.cluster = cluster
}

// Add takes in a report. Of the groups that are not in it, it keeps those that are remembered.
func (h *History) Add(report *lag.Report, now lag.Moment, remembered func(group string) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.follow(report.ClusterID)
	h.scrape++
	now.Wall = now.Wall.UTC()
	if report.Up {
		h.cover(now.Wall.Truncate(time.Second))
	}
	clear(h.produced)
	for i := range report.Topics {
		h.produced[report.Topics[i].Name] = report.Topics[i].ProduceRate
	}
	fresh := h.tiers.advance(now)
	for i := range report.Groups {
		reported := &report.Groups[i]
		g, measured := h.group(reported.Name, now.Monotonic), sampleOf(reported, h.produced)
		g.seenIn = h.scrape
		g.series.add(&h.tiers, fresh, &measured)
		if g.tally.add(reported, &measured, now, h.interval); !h.replay {
			g.tally.forget(now.Wall.Add(-Kept))
		}
	}
	if len(h.groups) > len(report.Groups) {
		for name, g := range h.groups {
			switch {
			case g.seenIn == h.scrape:
			case remembered(name):
				g.series.add(&h.tiers, fresh, &nothing)
			default:
				delete(h.groups, name)
			}
		}
	}
	h.noteIncidents(report, now.Wall.Truncate(time.Second))
}

func (h *History) group(name string, now time.Duration) *group {
	g := h.groups[name]
	if g == nil {
		if g = new(group); !h.replay {
			g.series = newSeries(now)
		}
		h.groups[name] = g
	}
	return g
}

func (h *History) cover(now time.Time) {
	c := &h.coverage
	if c.From.IsZero() {
		c.From = now
	} else {
		h.noteGap(c.To, now)
	}
	c.To = now
}

// noteGap passes over one that is as brief as a restart. With too many, it forgets the shortest.
func (h *History) noteGap(from, to time.Time) {
	c := &h.coverage
	if to.Sub(from) <= 2*time.Minute+4*h.interval {
		return
	}
	if c.Gaps = append(c.Gaps, Gap{from, to}); h.replay {
		return
	}
	if c.Gaps = slices.DeleteFunc(c.Gaps, func(g Gap) bool { return to.Sub(g.To) > Kept }); len(c.Gaps) > mostGaps {
		shortest := slices.MinFunc(c.Gaps, func(a, b Gap) int { return int(a.To.Sub(a.From) - b.To.Sub(b.From)) })
		c.Gaps = slices.DeleteFunc(c.Gaps, func(g Gap) bool { return g == shortest })
	}
}

// Coverage returns the time of which the history can tell.
func (h *History) Coverage() Coverage {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := h.coverage
	if c.Gaps = slices.Clone(c.Gaps); !h.replay && c.To.Sub(c.From) > Kept {
		c.From = c.To.Add(-Kept)
	}
	return c
}
