package prometheus

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
)

// A merger makes one value of each subject from those of all sources, and scrapes of them.
type merger struct {
	gauges map[subject]*gauge
	rows   []replay.Row
}

// A gauge is a subject's value as the pages go by.
type gauge struct {
	subject
	tracks []*track // in this page
	now    int64    // in this step

	last   int64
	lastAt time.Time
	lastBy model.Fingerprint
}

// A place is the gauges of one row.
type place struct{ commit, end, start, members *gauge }

func newMerger() *merger { return &merger{gauges: map[subject]*gauge{}} }

// play reports whether to go on. A step in which nobody was scraped is no scrape.
func (m *merger) play(p *page, yield func(replay.Scrape, error) bool) bool {
	gauges, places := m.turnTo(p)
	for i := range p.steps {
		at := p.start.Add(time.Duration(i) * p.step)
		for _, g := range gauges {
			g.read(i, at, replay.Skew+p.step)
		}
		m.rows = m.rows[:0]
		for _, place := range places {
			if about := cmp.Or(place.commit, place.end); about.now != absent {
				m.rows = append(m.rows, replay.Row{
					Group: about.group, Partition: about.Partition,
					Committed: place.commit.value(), End: place.end.value(), Start: place.start.value(), Members: place.members.value(),
				})
			}
		}
		if len(m.rows) > 0 && !yield(replay.Scrape{At: at, Rows: m.rows}, nil) {
			return false
		}
	}
	return true
}

// turnTo gives a row to each log and each commit of a page, and forgets what the page lacks.
func (m *merger) turnTo(p *page) (gauges []*gauge, places []place) {
	for _, g := range m.gauges {
		g.tracks = nil
	}
	for _, t := range p.tracks {
		if m.gauges[t.subject] == nil {
			m.gauges[t.subject] = &gauge{subject: t.subject}
		}
		m.gauges[t.subject].tracks = append(m.gauges[t.subject].tracks, t)
	}
	maps.DeleteFunc(m.gauges, func(_ subject, g *gauge) bool { return g.tracks == nil && p.start.Sub(g.lastAt) > replay.Skew+p.step })
	gauges = slices.SortedFunc(maps.Values(m.gauges), func(a, b *gauge) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Index, b.Index))
	})
	for _, g := range gauges {
		switch g.tells {
		case commits:
			places = append(places, place{commit: g, members: m.gauges[g.as(members)]})
		case ends:
			places = append(places, place{end: g, start: m.gauges[g.as(starts)]})
		}
	}
	return gauges, places
}

// read takes the highest value, which is the newest. If its source misses a scrape, another may have an older one. So
// an offset goes back only when the same source says so, or when that has been silent for longer than they can differ.
func (g *gauge) read(step int, at time.Time, skew time.Duration) {
	var (
		by        model.Fingerprint
		confirmed bool
	)
	g.now = absent
	for _, t := range g.tracks {
		if value := t.values[step]; value != absent {
			if confirmed = confirmed || t.source == g.lastBy; value > g.now {
				g.now, by = value, t.source
			}
		}
	}
	switch {
	case g.now == absent:
	case g.now < g.last && g.tells != members && !confirmed && at.Sub(g.lastAt) <= skew:
		g.now = g.last
	default:
		g.last, g.lastAt, g.lastBy = g.now, at, by
	}
}

func (g *gauge) value() lag.Maybe[int64] {
	if g == nil {
		return lag.Maybe[int64]{}
	}
	return lag.KnownIf(g.now, g.now >= 0)
}
