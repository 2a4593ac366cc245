package history

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Point has the highest values, and the mean rates, of the scrapes from At to Until.
type Point struct {
	At, Until time.Time
	Values    [measures]lag.Maybe[float64]
	AfterGap  bool // scrapes are missing between the point before and this one
}

// The older a point is, the more time it stands for: one scrape, a minute, a quarter of an hour, or an hour.
// Each tier takes in every scrape, and a slot of one is made of whole slots of the finer ones.
type tiers [4]tier

const hourly = len(tiers{}) - 1

// A tier has the times of its slots, which are the same for all groups. The last is still open.
type tier struct {
	step    time.Duration
	most    int
	formats *formats
	slots   []slot
	began   time.Time // the open slot's step, on the wall clock
}

type slot struct {
	first, last time.Duration // its scrapes, on the monotonic clock
}

func newTiers(interval time.Duration) tiers {
	return tiers{
		{most: min(max(int(90*time.Second/max(interval, 1)), 46), 1000), formats: &scrapeFormats},
		{step: time.Minute, most: 62, formats: &coarseFormats},
		{step: 15 * time.Minute, most: 98, formats: &coarseFormats},
		{step: time.Hour, most: 240, formats: &coarseFormats}, // each restart begins one more
	}
}

// advance returns in how many tiers, from the finest, this scrape begins a slot.
func (ts *tiers) advance(now lag.Moment) (fresh int) {
	for i := range ts {
		t := &ts[i]
		if began := now.Wall.Truncate(t.step); t.step == 0 || len(t.slots) == 0 || !began.Equal(t.began) {
			fresh, t.began, t.slots = i+1, began, append(t.slots, slot{now.Monotonic, now.Monotonic})
			t.trim(now.Monotonic)
		}
		t.slots[len(t.slots)-1].last = now.Monotonic
	}
	return fresh
}

func (t *tier) trim(now time.Duration) {
	for len(t.slots) > t.most || now-t.slots[0].last > week {
		t.slots = slices.Delete(t.slots, 0, 1)
	}
}

// A series is one group's values, for the last slots of each tier.
type series struct {
	closed [len(tiers{})]strip
	open   [len(tiers{})]openSlot
	since  time.Duration
	begun  bool
}

func newSeries(now time.Duration) *series {
	s := &series{since: now}
	for i := range s.open {
		s.open[i].sample = nothing
	}
	return s
}

func (s *series) add(ts *tiers, fresh int, measured *sample) {
	if s == nil {
		return
	}
	for i := range ts {
		if i < fresh && s.begun {
			s.closed[i].push(ts[i].formats.encode(&s.open[i].sample))
			s.closed[i].keep(len(ts[i].slots) - 1)
			s.open[i] = openSlot{sample: nothing}
		}
		s.open[i].add(measured)
	}
	s.begun = true
}

// entries returns the codes of a tier's last slots, the open one among them.
func (s *series) entries(ts *tiers, i int) []codes {
	return append(slices.Collect(s.closed[i].all()), ts[i].formats.encode(&s.open[i].sample))
}

// Points returns a group's points over the last span, oldest first. No scrape counts in two of them. Their times are
// counted back from now, so that a step of the wall clock tears no graph.
func (h *History) Points(group string, now lag.Moment, span time.Duration) []Point {
	h.mu.Lock()
	defer h.mu.Unlock()
	g := h.groups[group]
	if g == nil || g.series == nil {
		return nil
	}
	type taken struct {
		slot
		codes
		formats *formats
	}
	var newestFirst []taken
	from, covered := now.Monotonic-span, now.Monotonic+1
	for i := range h.tiers {
		t, entries := &h.tiers[i], g.series.entries(&h.tiers, i)
		for n := 1; n <= min(len(entries), len(t.slots)) && covered > from; n++ {
			s := t.slots[len(t.slots)-n]
			if s.first = max(s.first, g.series.since); s.first >= covered || s.last < max(s.first, from) {
				continue
			}
			newestFirst = slices.DeleteFunc(newestFirst, func(finer taken) bool { return finer.first <= s.last })
			newestFirst, covered = append(newestFirst, taken{s, entries[len(entries)-n], t.formats}), s.first
		}
	}

	wall := func(at time.Duration) time.Time { return now.Wall.Add(at - now.Monotonic).UTC() }
	points := make([]Point, 0, len(newestFirst))
	for i, t := range slices.Backward(newestFirst) {
		points = append(points, Point{wall(t.first), wall(t.last), t.formats.decode(t.codes), len(points) > 0 && t.first-newestFirst[i+1].last > 3*h.interval})
	}
	return points
}
