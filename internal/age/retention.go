package age

import (
	"math"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Kafka deletes a segment when its newest timestamp is older than retention.ms, and the oldest segment first. So what
// counts for a record is the newest timestamp at or before it, whenever it arrived, and that is just what lookups tell.

// headroomResolution is the time that a record has left, over how far off its age may be.
const headroomResolution = 50

// A stampBracket is the evidence on how old one record is by its timestamp.
type stampBracket struct {
	age     lag.Maybe[time.Duration] // at least this, unless it is settled
	settled bool
	agrees  bool // with the record's arrival
	open    bool // next is worth sending
	next    lag.Lookup
}

func (h *History) stampBracket(q Question) stampBracket {
	b := h.bracket(q)
	wait, _ := b.wait(q)
	if b.stamps.hi < 0 && !h.stamps.noneMayBeFalse() { // with no timestamps, Kafka goes by when the segment was written
		return stampBracket{age: wait, settled: true, agrees: true}
	}
	// steps counts the time left in tolerances: evenly near the end, and by the logarithm further from it.
	expired := b.now - q.Retention.Milliseconds()
	unit := headroomResolution * float64(max(lag.Tolerance(q.DelayTarget, 0).Milliseconds(), 1))
	steps := func(at int64) float64 { return headroomResolution * math.Log1p(float64(max(at-expired, 0))/unit) }
	timeAt := func(steps float64) int64 { return expired + int64(unit*math.Expm1(steps/headroomResolution)) }

	hi := min(b.stamps.hi, b.to.at) // a timestamp in the future only gives more time
	lo := min(b.stamps.lo, hi)
	waited, timed := wait.Get()
	if lo >= 0 && steps(hi)-steps(lo) <= 1 {
		stamp := lo
		if arrived := b.now - waited.Milliseconds(); timed && lo <= arrived && arrived <= hi {
			stamp = arrived
		}
		// What is past retention goes at the broker's next check, however far past its timestamp says that it is.
		age := min(milliseconds(b.now-stamp), max(q.Retention, waited))
		return stampBracket{age: lag.Known(age), settled: true, agrees: steps(b.to.at)-steps(stamp) <= 1}
	}

	prompt := timed && waited <= lag.Tolerance(q.DelayTarget, 0)
	s := stampBracket{age: wait, open: !prompt || !h.stampsAgree}
	switch {
	case hi > expired && steps(b.to.at)-steps(hi) < 0.25: // most timestamps are true, and one lookup shows that
		s.next.At = clamp(timeAt(steps(hi)-0.5), lo+1, hi)
	case lo < 0:
		s.next.Newest = !b.stamps.hitAbove && h.stamps.noneMayBeFalse()
	default:
		s.next.At = clamp(timeAt((steps(lo)+steps(hi))/2), lo+1, hi)
		s.age = lag.Larger(wait, lag.Known(min(milliseconds(b.now-hi), q.Retention)))
	}
	return s
}

func (s *Search) nextByStamps(limit int) (lookups []lag.Lookup) {
	for _, q := range s.open {
		if b := s.history.stampBracket(q.Question); b.open && len(lookups) < limit && !slices.Contains(lookups, b.next) {
			lookups = append(lookups, b.next)
		}
	}
	return lookups
}

// StampAge answers a question that has a Retention, to within a fiftieth of the time that the record has left. Until a
// search has settled that, it gives a lower bound. Once the partition's timestamps have been seen to be true, a record
// that has only just arrived is taken to be new, so prompt consumers cost no lookups.
// It also reports whether a search could tell more. waited is the record's wait, if that is at hand.
func (h *History) StampAge(q Question, waited lag.Maybe[time.Duration]) (age lag.Maybe[time.Duration], open bool) {
	if h.stampsAgree && waited.IsKnown() && waited.Or(0) <= lag.Tolerance(q.DelayTarget, 0) {
		return waited, false
	}
	b := h.stampBracket(q)
	if b.settled {
		h.stampsAgree = b.agrees
	}
	return b.age, b.open
}
