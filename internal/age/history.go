// Package age works out how long a record has waited. It does no I/O and reads no clock.
//
// A [History] holds two kinds of evidence about one partition. Sightings of its end bound when a record arrived, by
// the receiver's own clock. Answers to timestamp lookups bound what the record is stamped with. Where the two disagree
// the sightings win. A [Search] proposes the lookups that narrow the bounds.
package age

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A History is what is known about the times of one partition's records. The zero History knows nothing.
type History struct {
	generation  int32
	now         lag.Moment // when the end was last read, which is the time that waits are measured to
	sightings   sightings
	stamps      stamps
	pinned      []int64
	stampsAgree bool // the last timestamp that StampAge found was about when its record arrived
	cutShort    bool // the last search was still narrowing when its budget ran out
}

// See takes in the partition as one scrape read it.
func (h *History) See(log *lag.Log) {
	if log.Generation != h.generation {
		*h = History{generation: log.Generation}
	}
	h.now = log.Answered
	h.sightings = h.sightings.add(log.Offsets)
	h.stamps.see(log.Start, log.End, log.Answered.Monotonic)
}

// SeeEnd takes in an end that was read between two scrapes. It splits the time in which the next scrape's new records
// arrived, so that the latest of them need no lookup.
func (h *History) SeeEnd(o lag.Offsets) {
	if o.End >= h.stamps.end && o.Asked >= h.now.Monotonic { // a lower end is for the next scrape to explain
		o.Start = h.stamps.start
		h.sightings = h.sightings.add(o)
	}
}

// Tidy bounds the history's size. It keeps at full precision what concerns the given offsets, which are where the
// groups stand. If a group could not be read, pass all as false, and the last complete set is kept as well.
func (h *History) Tidy(offsets []int64, all bool) {
	if all {
		slices.Sort(offsets)
		h.pinned = append(h.pinned[:0], slices.Compact(offsets)...)
		offsets = h.pinned
	} else {
		offsets = slices.Concat(offsets, h.pinned)
		slices.Sort(offsets)
	}
	h.sightings = h.sightings.thin(h.now.Monotonic, offsets)
	h.stamps.thin(offsets)
}

// A Question asks how long the record at Offset, which must be below the end, has waited.
type Question struct {
	Offset      int64
	DelayTarget time.Duration
	Resolution  time.Duration // no lookup can tell times apart that are closer, as in a recording
	Retention   time.Duration // if set, it asks instead how old the record is by its timestamp, on a topic that keeps it this long
}

// Wait answers a question. An answer that is not settled, that is, not within tolerance, is given only if it is
// certain to be on the right side of the delay target.
func (h *History) Wait(q Question) (wait lag.Maybe[time.Duration], settled bool) {
	wait, settled, _ = h.Answer(q)
	return wait, settled
}

// Answer is Wait, and also reports whether a search could tell more.
func (h *History) Answer(q Question) (wait lag.Maybe[time.Duration], settled, open bool) {
	b := h.bracket(q)
	wait, settled = b.wait(q)
	return wait, settled, !b.closed
}

func (b *bracket) wait(q Question) (wait lag.Maybe[time.Duration], settled bool) {
	waited := func(since int64) time.Duration { return milliseconds(b.now - since) }
	switch {
	case b.settled:
		return lag.Known(waited(b.guess)), true
	case waited(b.surelyBy) >= q.DelayTarget:
		return lag.Known(waited(b.surelyBy)), false
	case waited(b.earliest) < q.DelayTarget:
		return lag.Known(waited(b.guess)), false
	default:
		return wait, false
	}
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

// withRoom makes room for one more element. Every partition keeps its lists for good, and append would double them.
func withRoom[S ~[]E, E any](s S) S {
	if len(s) < cap(s) {
		return s
	}
	return append(make(S, 0, len(s)+2+len(s)/8), s...)
}
