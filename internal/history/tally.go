package history

import (
	"math"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// peakOver is the time over which traffic is averaged, before its peak is taken.
const peakOver = 15 * time.Minute

// Figures are what a review says of one group.
type Figures struct {
	Watched, Late time.Duration
	Peak          lag.Maybe[float64] // records produced a second
	Capacity      lag.Maybe[Capacity]
}

// A tally has a group's figures by day.
type tally struct {
	days     []dayTally // oldest first
	capacity Capacity   // zero if it is unknown
	push     *push      // only while the group is behind

	watched, late time.Duration // as the last report had them
	traffic       traffic
}

type dayTally struct {
	day           uint16 // since 1970, in UTC
	peak          uint16 // a code of rateFormat
	watched, late uint32 // milliseconds
}

// traffic is the produce rate since the last peak was taken.
type traffic struct {
	sum     float64
	scrapes int32
	behind  bool // the group was, at some time
	since   time.Duration
}

func dayOf(wall time.Time) uint16 { return uint16(max(wall.Unix(), 0) / int64(day/time.Second)) }

// IsAbandoned reports whether a group's lateness is nobody's failure.
func IsAbandoned(g *lag.GroupReport) bool {
	return g.Incident != nil && g.Incident.Kind == lag.KindAbandoned
}

func (t *tally) add(g *lag.GroupReport, measured *sample, now lag.Moment, interval time.Duration) {
	if n := len(t.days); n == 0 || t.days[n-1].day < dayOf(now.Wall) { // a clock that was set back stays on the last day
		t.days = append(append(make([]dayTally, 0, n+1), t.days...), dayTally{day: dayOf(now.Wall)})
	}
	today := &t.days[len(t.days)-1]
	if g.WatchedTime < t.watched || g.LateTime < t.late { // the engine counts from its own start
		t.watched, t.late = 0, 0
	}
	if !IsAbandoned(g) {
		today.watched = plus(today.watched, g.WatchedTime.Milliseconds()-t.watched.Milliseconds())
		today.late = plus(today.late, g.LateTime.Milliseconds()-t.late.Milliseconds())
	}
	t.watched, t.late = g.WatchedTime, g.LateTime

	t.followPush(g, measured, now, interval)
	if math.IsNaN(measured[ProduceRate]) {
		return
	}
	if t.traffic.scrapes == 0 {
		t.traffic.since = now.Monotonic
	}
	t.traffic.sum, t.traffic.scrapes = t.traffic.sum+measured[ProduceRate], t.traffic.scrapes+1
	if t.traffic.behind = t.traffic.behind || g.Status != lag.OK || t.push != nil && len(t.push.stretches) > 0; now.Monotonic-t.traffic.since >= peakOver-interval {
		if today.peak = max(today.peak, uint16(rateFormat.encode(t.traffic.mean(), true))); !t.traffic.behind {
			t.capacity.keptUpWith(t.traffic.mean())
		}
		t.traffic = traffic{}
	}
}

func plus(sum uint32, more int64) uint32 { return uint32(min(int64(sum)+more, math.MaxUint32)) }

func (t traffic) mean() float64 { return t.sum / float64(t.scrapes) }

func (t *tally) forget(before time.Time) {
	for len(t.days) > 0 && t.days[0].day < dayOf(before) {
		t.days = slices.Delete(t.days, 0, 1)
	}
	if t.capacity.At < before.Unix() {
		t.capacity = Capacity{}
	}
}

// Figures sums a group's days, from the start of the one that has that time. Until traffic has been watched for a
// quarter of an hour, its mean stands in for its peak.
func (h *History) Figures(group string, from time.Time) (f Figures) {
	h.mu.Lock()
	defer h.mu.Unlock()
	g := h.groups[group]
	if g == nil {
		return f
	}
	for _, d := range g.tally.days {
		if d.day >= dayOf(from) {
			f.Watched, f.Late = f.Watched+time.Duration(d.watched)*time.Millisecond, f.Late+time.Duration(d.late)*time.Millisecond
			f.Peak = lag.Larger(f.Peak, rateFormat.decode(int32(d.peak)))
		}
	}
	if !f.Peak.IsKnown() && g.tally.traffic.scrapes > 0 {
		f.Peak = rateFormat.decode(rateFormat.encode(g.tally.traffic.mean(), true))
	}
	f.Capacity = lag.KnownIf(g.tally.capacity, g.tally.capacity.Rate > 0)
	return f
}
