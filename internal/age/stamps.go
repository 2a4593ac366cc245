package age

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// stamps holds the answers to timestamp lookups. A broker finds the first record, in offset order, that is stamped at
// or after a time. So all that lookups can tell of an offset is the newest timestamp at or before it. That is called
// the offset's time here; it never falls as offsets rise.
type stamps struct {
	start, end int64
	now        time.Duration
	marks      []mark

	// For some minutes after DeleteRecords, a broker answers "none" for every time that a deleted segment reaches.
	// Such an answer is recognised by being no later than newest, and says that all that is left is at least that new.
	newest, floor lag.Maybe[int64]
	askedNewest   bool
	retryAt       time.Duration // when to doubt an answer that there are no timestamps at all

	// Inside a compressed batch, Redpanda answers with the batch's first record, which may be older than the time asked.
	// A broker that does not search by time looks the same, until it is sent proofLookup.
	needsProof, searchesByTime bool
}

// proofLookup asks for a time that no batch spans.
var proofLookup = lag.Lookup{At: 1 << 47}

// A mark is what lookups told of one offset.
type mark struct {
	offset int64
	at     int64 // the offset's time, if hit
	hit    bool  // otherwise the offset was the end of the log, and the lookup found nothing
	before int64 // no earlier offset's time is later than this
}

const (
	retryUnstamped = time.Minute
	spareMarks     = 32 // kept beyond those that bound a commit, for the commits to move into
)

func (s *stamps) see(start, end int64, now time.Duration) {
	retry := s.retryAt != 0 && now >= s.retryAt
	if start != s.start || retry {
		*s = stamps{searchesByTime: s.searchesByTime, marks: slices.DeleteFunc(s.marks, func(m mark) bool { return m.offset < start || !m.hit && m.before < 0 })}
		for _, m := range s.marks {
			if m.hit {
				s.newest = lag.Known(m.at)
			}
		}
	}
	s.start, s.end, s.now = start, end, now
}

// noneMayBeFalse reports whether records were deleted, and the newest timestamp has not been asked for since.
func (s *stamps) noneMayBeFalse() bool { return s.start > 0 && !s.askedNewest }

func (s *stamps) learn(lookup lag.Lookup, answer lag.Maybe[lag.Hit]) {
	hit, found := answer.Get()
	newest, anyStamped := s.newest.Get()
	switch {
	case lookup.Newest:
		s.askedNewest = true
		if found && hit.At >= 0 {
			s.learnNewest(hit)
		}
	case found && (hit.At < 0 || lookup == proofLookup && hit.At < lookup.At): // a broker that does not search by time
		*s = stamps{start: s.start, end: s.end, now: s.now, askedNewest: true}
		s.learn(lag.Lookup{}, lag.Maybe[lag.Hit]{})
	case lookup == proofLookup:
		s.needsProof, s.searchesByTime = false, true
	case found && hit.At < lookup.At && !s.searchesByTime:
		s.needsProof = true
	case found && hit.At < lookup.At: // the batch reaches the time asked, and all its records arrived together
		s.learn(lookup, lag.Known(lag.Hit{Offset: hit.Offset, At: lookup.At}))
	case found:
		s.newest = lag.Known(max(newest, hit.At))
		s.insert(mark{offset: hit.Offset, at: hit.At, hit: true, before: lookup.At - 1})
	case anyStamped && lookup.At <= newest:
		floor, _ := s.floor.Get()
		s.floor = lag.Known(max(floor, lookup.At))
		s.marks = slices.DeleteFunc(s.marks, func(m mark) bool { return !m.hit && m.before < newest })
	default:
		s.insert(mark{offset: s.end, before: lookup.At - 1})
		if lookup.At == 0 {
			s.retryAt = s.now + retryUnstamped
		}
	}
}

// learnNewest does not mark the hit's own offset, which some releases round to an end of its batch.
func (s *stamps) learnNewest(hit lag.Hit) {
	s.newest = lag.Known(hit.At)
	s.marks = slices.DeleteFunc(s.marks, func(m mark) bool { return !m.hit && m.before < hit.At && s.start > 0 })
	if hit.Offset < s.end {
		s.insert(mark{offset: s.end - 1, at: hit.At, hit: true, before: hit.At})
	} else {
		s.insert(mark{offset: s.end, before: hit.At})
	}
}

// insert adds a mark, and drops those that it contradicts or makes redundant.
func (s *stamps) insert(m mark) {
	s.marks = slices.DeleteFunc(s.marks, func(old mark) bool {
		switch {
		case old.offset > m.offset:
			return m.hit && old.before < m.at
		case old.offset < m.offset:
			return old.hit && old.at > m.before || !old.hit && old.before >= m.before
		default:
			m.before = min(m.before, old.before)
			if !m.hit || old.hit && old.at > m.at {
				m.at, m.hit = old.at, old.hit
			}
			return true
		}
	})
	s.marks = slices.Insert(withRoom(s.marks), s.after(m.offset), m)
}

func (s *stamps) after(offset int64) int {
	return sort.Search(len(s.marks), func(i int) bool { return s.marks[i].offset > offset })
}

// neighbours returns the indexes of the last hit at or below the offset, or -1, and of the first mark above it.
func (s *stamps) neighbours(offset int64) (below, above int) {
	above = s.after(offset)
	for below = above - 1; below >= 0 && !s.marks[below].hit; {
		below--
	}
	return below, above
}

// A span bounds an offset's time, in Unix milliseconds.
type span struct {
	lo, hi       int64 // -1 and MaxInt64 until a lookup says better; hi is -1 if there are no timestamps
	below, above lag.Maybe[point]
	hitAbove     bool
}

func (s *stamps) span(offset int64) span {
	sp := span{lo: -1, hi: math.MaxInt64}
	below, above := s.neighbours(offset)
	if above < len(s.marks) {
		m := s.marks[above]
		sp.hi, sp.hitAbove, sp.above = m.before, m.hit, lag.Known(before(m.offset, m.before))
		if m.hit {
			sp.above = lag.Known(point{float64(m.offset), m.at})
			if m.before < 0 { // compaction took all that came before, so this is the oldest unread record
				sp.lo, sp.hi = m.at, m.at
				return sp
			}
		}
	}
	if below >= 0 {
		m := s.marks[below]
		sp.lo, sp.below = m.at, lag.Known(point{float64(m.offset), m.at})
		if m.offset == offset {
			sp.hi = m.at
		}
	} else if floor, ok := s.floor.Get(); ok && floor <= sp.hi {
		sp.lo = floor
	}
	return sp
}

// extrapolate guesses an offset's time from the two hits that are nearest to it, if both lie on one side. Where the
// traffic has changed, their rate says more than that up to a distant hit on the other side.
func (s *stamps) extrapolate(offset int64) (at int64, ok bool) {
	distance := func(m mark) int64 { return max(m.offset-offset, offset-m.offset) }
	nearest, above := make([]mark, 0, 4), s.after(offset)
	for _, m := range s.marks[max(above-2, 0):min(above+2, len(s.marks))] {
		if m.hit {
			nearest = append(nearest, m)
		}
	}
	slices.SortFunc(nearest, func(a, b mark) int { return cmp.Compare(distance(a), distance(b)) })
	if len(nearest) < 2 || (nearest[0].offset > offset) != (nearest[1].offset > offset) {
		return 0, false
	}
	a, b := nearest[0], nearest[1]
	return a.at + int64(float64(b.at-a.at)*float64(offset-a.offset)/float64(b.offset-a.offset)), true
}

// thin keeps the marks that bound one of the sorted offsets, and an even spread of those that lie ahead of the first.
func (s *stamps) thin(offsets []int64) {
	if len(s.marks) < 3 {
		return
	}
	needed := make([]bool, len(s.marks)+1)
	first := len(s.marks) - 1
	for _, offset := range offsets {
		below, above := s.neighbours(offset)
		needed[max(below, 0)], needed[above], first = true, true, min(first, above)
	}
	stride := (len(s.marks)-first)/spareMarks + 1
	kept := s.marks[:0]
	for i, m := range s.marks {
		if needed[i] || i >= first && (i-first)%stride == 0 {
			kept = append(kept, m)
		}
	}
	s.marks = kept
}
