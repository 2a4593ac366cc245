package history

import (
	"encoding/binary"
	"iter"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Saved is what the store keeps of a history, beside its incidents and the bytes of each group.
type Saved struct {
	Coverage
	Hours [][2]int64 `json:"hours,omitempty"` // the first and last scrape of each of the week's points, in Unix milliseconds
}

// Save returns what goes with [History.Incidents] and [History.SaveGroup], as long as no report is added.
func (h *History) Save(now lag.Moment) Saved {
	saved := Saved{Coverage: h.Coverage()}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.tiers[hourly].slots {
		saved.Hours = append(saved.Hours, [2]int64{unixMilli(now, s.first), unixMilli(now, s.last)})
	}
	return saved
}

func unixMilli(now lag.Moment, monotonic time.Duration) int64 {
	return now.Wall.Add(monotonic - now.Monotonic).UnixMilli()
}

func monotonic(now lag.Moment, unixMilli int64) time.Duration {
	return now.Monotonic + time.UnixMilli(unixMilli).Sub(now.Wall)
}

// SaveGroup returns a group's part of the stored format, or nil. It is varints: the capacity's rate and time; the number
// of days; for each day the change from the one before in its number, seconds watched, seconds late and peak; the time
// of the group's first scrape; and the codes before its first hour. The strip of its last hours follows.
func (h *History) SaveGroup(name string, now lag.Moment) (packed []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	g := h.groups[name]
	if g == nil || g.series == nil {
		return nil
	}
	put := func(values ...int64) {
		for _, v := range values {
			packed = binary.AppendVarint(packed, v)
		}
	}
	put(int64(rateFormat.encode(g.tally.capacity.Rate, true)), g.tally.capacity.At, int64(len(g.tally.days)))
	var before [4]int64
	for _, d := range g.tally.days {
		fields := [4]int64{int64(d.day), int64(d.watched / 1000), int64(d.late / 1000), int64(d.peak)}
		put(fields[0]-before[0], fields[1]-before[1], fields[2]-before[2], fields[3]-before[3])
		before = fields
	}
	hours := g.series.closed[hourly]
	hours.packed = append(make([]byte, 0, len(hours.packed)+32), hours.packed...)
	hours.push(coarseFormats.encode(&g.series.open[hourly].sample))
	put(unixMilli(now, g.series.since))
	for _, code := range hours.before {
		put(int64(code))
	}
	return slices.Concat(packed, hours.packed)
}

// Restore puts what was saved of a cluster before what has been seen of it since.
func (h *History) Restore(cluster string, saved Saved, incidents []*Incident, groups iter.Seq2[string, []byte], now lag.Moment) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.follow(cluster); len(saved.Hours) == 0 {
		return
	}
	h.restoreCoverage(saved.Coverage)
	h.journal.restore(incidents)

	t := &h.tiers[hourly]
	if len(t.slots) == 0 {
		h.tiers.advance(now)
	}
	own := len(t.slots)
	var earlier []slot
	for _, hour := range saved.Hours {
		if s := (slot{monotonic(now, hour[0]), monotonic(now, hour[1])}); s.first < t.slots[0].first {
			earlier = append(earlier, slot{s.first, min(s.last, t.slots[0].first-1)}) // two collectors may have overlapped
		}
	}
	t.slots = append(earlier, t.slots...)
	t.trim(now.Monotonic)
	for name, packed := range groups {
		past, whole := unpackGroup(packed, len(saved.Hours))
		if !whole {
			continue
		}
		g := h.group(name, now.Monotonic)
		g.tally.restore(past.tally)
		// Hours that lie in the future were saved under a clock that has since been set back.
		past.hours = past.hours[:max(len(past.hours)-len(saved.Hours)+len(earlier), 0)]
		g.series.restore(past.hours, own-1, len(t.slots)-1, monotonic(now, past.since))
	}
}

func (h *History) restoreCoverage(saved Coverage) {
	own := h.coverage
	if h.noteDropped(saved.Dropped); saved.From.IsZero() {
		return
	}
	h.coverage.From, h.coverage.To, h.coverage.Gaps = saved.From, saved.To, slices.Clone(saved.Gaps)
	if !own.From.IsZero() {
		h.noteGap(saved.To, own.From)
		h.coverage.To, h.coverage.Gaps = own.To, append(h.coverage.Gaps, own.Gaps...)
	}
}

// restore leaves it to the next report to tell which are still open.
func (j *journal) restore(saved []*Incident) {
	own := j.all
	*j = journal{byKey: map[key]*entry{}}
	for _, i := range saved {
		if i != nil && len(i.Steps) > 0 && j.byKey[i.key()] == nil {
			j.add(i.key(), &entry{Incident: i})
		}
	}
	for _, e := range own {
		if j.byKey[e.key()] == nil {
			j.add(e.key(), e)
		}
	}
}

type savedGroup struct {
	tally tally
	since int64
	hours []codes
}

func unpackGroup(packed []byte, mostHours int) (g savedGroup, whole bool) {
	whole = true
	next := func() int64 {
		v, n := binary.Varint(packed)
		packed, whole = packed[max(n, 0):], whole && n > 0
		return v
	}
	g.tally.capacity = Capacity{rateFormat.decode(int32(next())).Or(0), next()}
	var fields [4]int64
	for n := next(); n > 0 && whole; n-- {
		for i := range fields {
			fields[i] += next()
		}
		g.tally.days = append(g.tally.days, dayTally{day: uint16(fields[0]), watched: uint32(fields[1] * 1000), late: uint32(fields[2] * 1000), peak: uint16(fields[3])})
	}
	g.since = next()
	var hours strip
	for m := range hours.before {
		hours.before[m] = int32(next())
	}
	hours.packed, g.hours = packed, make([]codes, 0, mostHours)
	for c := range hours.all() {
		if g.hours = append(g.hours, c); len(g.hours) > mostHours {
			return g, false
		}
	}
	return g, whole
}

func (t *tally) restore(saved tally) {
	if t.capacity.Rate == 0 {
		t.capacity = saved.capacity
	}
	for _, d := range t.days {
		if n := len(saved.days); n > 0 && saved.days[n-1].day >= d.day {
			last := &saved.days[n-1]
			last.watched, last.late, last.peak = plus(last.watched, int64(d.watched)), plus(last.late, int64(d.late)), max(last.peak, d.peak)
		} else {
			saved.days = append(saved.days, d)
		}
	}
	t.days = slices.Clone(saved.days)
}

// restore puts earlier hours before the own ones, of which so many have closed.
func (s *series) restore(earlier []codes, own, kept int, since time.Duration) {
	var hours strip
	for _, c := range earlier {
		hours.push(c)
	}
	for range own - int(s.closed[hourly].length) {
		hours.push(codes{})
	}
	for c := range s.closed[hourly].all() {
		hours.push(c)
	}
	hours.keep(kept)
	s.closed[hourly], s.since, s.begun = hours, min(s.since, since), true
}
