package age

import (
	"math"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A point ties a place in the log to a time in Unix milliseconds.
type point struct {
	offset float64
	at     int64
}

// before returns the point between the record at offset and the one before it.
func before(offset, at int64) point { return point{float64(offset) - 0.5, at} }

func interpolate(a, b point, offset int64) int64 {
	if b.offset <= a.offset {
		return a.at
	}
	return a.at + int64(math.Round(float64(b.at-a.at)*(float64(offset)-a.offset)/(b.offset-a.offset)))
}

// EarliestTimestamp is the start of 2016, the year in which Kafka's records got timestamps. No record that has one has
// waited longer, so an earlier one, such as 0 or a time in seconds, counts as none.
const EarliestTimestamp = 1_451_606_400_000

// A bracket is all the evidence on when one record arrived. Times are Unix milliseconds.
type bracket struct {
	window
	stamps    span
	tolerance int64

	earliest, latest int64 // the bounds, if the timestamps are to be believed
	surelyBy         int64 // the upper bound that holds even if they turn out not to be
	guess            int64
	believable       int64 // the earliest timestamp that does not contradict the window

	grounded    bool // a believable timestamp bounds the record from below
	needsNewest bool // all that speaks against the timestamps is a "none" that may be false
	settled     bool // guess is within tolerance
	closed      bool // no lookup would help
}

func (h *History) bracket(q Question) bracket {
	w := h.sightings.window(q.Offset, h.now.Monotonic)
	b := bracket{window: w, stamps: h.stamps.span(q.Offset), earliest: w.from.at, latest: w.to.at, surelyBy: w.to.at}
	tolerance := func() int64 {
		return max(max(lag.Tolerance(q.DelayTarget, milliseconds(w.now-b.latest)), q.Resolution).Milliseconds(), 1)
	}
	b.tolerance = tolerance()

	// The middle of a narrow window is good enough whatever the timestamps say. A wide one is of little use without
	// them, so there a producer's clock may be a little off.
	width := w.to.at - w.from.at
	narrow := w.watched && width <= 2*b.tolerance
	slack := b.tolerance
	if narrow {
		slack = 0
	}
	b.believable = max(w.from.at-slack, EarliestTimestamp)
	contradicted := b.stamps.hi < b.believable || b.stamps.lo > w.to.at+slack
	b.grounded = !contradicted && b.stamps.lo >= b.believable

	b.guess = interpolate(w.from, w.to, q.Offset)
	if narrow {
		b.guess = clamp(b.guess, w.to.at-b.tolerance, w.from.at+b.tolerance)
	}
	b.needsNewest = contradicted && !narrow && b.stamps.hi < b.believable && !b.stamps.hitAbove && h.stamps.noneMayBeFalse()
	// Losing its slack must not reopen the search for a record whose window has only become narrow with age.
	aged := width > 2*lag.Tolerance(q.DelayTarget, 0).Milliseconds()
	b.settled, b.closed = narrow, contradicted && !b.needsNewest || narrow && (aged || width <= b.tolerance)
	if contradicted {
		return b
	}

	b.earliest, b.latest = clamp(b.stamps.lo, w.from.at, w.to.at), clamp(b.stamps.hi, w.from.at, w.to.at)
	b.tolerance = tolerance()
	// With nothing found below, a bound may yet prove to come from replayed records, or from a false "none".
	if b.grounded || !w.watched && (b.stamps.hitAbove || h.stamps.start == 0) {
		b.surelyBy = b.latest
	}
	tight := b.grounded && b.latest-b.earliest <= b.tolerance
	if tight || b.grounded && !narrow {
		b.guess = b.between(q.Offset)
	}
	b.settled, b.closed = b.settled || tight, b.closed || tight
	return b
}

// between interpolates between the nearest points on either side, from whichever source they come.
func (b bracket) between(offset int64) int64 {
	below, above := b.from, b.to
	if p, ok := b.stamps.below.Get(); ok && p.at >= below.at {
		below = point{p.offset, b.earliest}
	} else if !b.watched {
		return b.earliest + (b.latest-b.earliest)/2
	}
	if p, ok := b.stamps.above.Get(); ok && p.at <= above.at && p.offset <= above.offset {
		above = p
	}
	return clamp(interpolate(below, above, offset), b.earliest, b.latest)
}

func clamp(v, lo, hi int64) int64 { return max(lo, min(v, hi)) }
