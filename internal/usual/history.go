// Package usual learns how long one kind of wait usually is, and says how long it may be now. It knows nothing of
// Kafka, does no I/O and reads no clock.
//
// A [History] is told of each wait that has ended, so one that is under way never excuses itself. It keeps the
// longest of each half hour for three weeks, and nothing of waits under a minute but that they happened.
package usual

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// The model's parameters, in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day

	prompt = minute      // a shorter wait is no wait
	slot   = 30 * minute // of which one wait is kept; also the longest pause that counts as time at work
	memory = 3*week + day
	young  = 4 * day

	linger       = hour        // the most prompt work after a wait that does not yet speak against it
	heaviest     = 12 * hour   // the most time that one wait counts for
	settled      = 20 * minute // of prompt work, after which a wait that was seen once stands for no more than longestGuess
	longestGuess = 2 * hour
	brief        = 15 * minute // a wait this short may recur at any time, whatever else is usual
	offClock     = 36 * hour   // a longer one that is not constant must follow the calendar
	tolerance    = 80 * minute // around a time of day, which takes in daylight saving time
	mostSlack    = 90 * minute // the widest margin on a wait that recurs at any time
)

// Kept is for how long a history is of use.
const Kept = memory * time.Second

// Signs are what is known of a wait besides its length.
type Signs uint8

// The signs.
const (
	Alarm     Signs = 1 << iota // someone was told of it
	Explained                   // it had a visible and harmless reason, so it is a precedent at once, and not a day later
	Routine                     // it is bound to recur, so one such wait is enough
)

// A shift is a stretch of time in which waits went on or ended, so that the lack of a long one tells something.
type shift struct{ from, to uint32 }

// A History is the waits of one kind that have ended. The zero History knows none.
type History struct {
	waits   waits
	shifts  []shift // in order
	waitEnd uint32  // of the last that was not prompt
	away    bool    // the next wait begins a new shift
	pattern pattern
}

// Add takes in a wait that has just ended. A prompt one matters too: it speaks against the long ones.
func (h *History) Add(now time.Time, length time.Duration, signs Signs) {
	end, seconds := now.Unix(), min(max(int64(length/time.Second), 0), memory)
	if n := len(h.shifts); n > 0 {
		end = max(end, int64(h.shifts[n-1].to))
	}
	h.work(shift{uint32(max(end-seconds, 0)), uint32(end)})
	if seconds >= prompt {
		h.keep(wait{end: uint32(end), length: uint32(seconds), signs: signs})
	}
	oldest := uint32(max(end-memory, 0))
	if h.waits = h.waits.since(int64(oldest)); len(h.waits) > 0 {
		first := h.waits.firstFrom(0)
		oldest = min(oldest, first.end-min(first.covers, first.end))
	}
	for h.shifts[0].to < oldest {
		h.shifts = h.shifts[1:]
	}
	h.shifts[0].from = max(h.shifts[0].from, oldest)
}

// Away says that the time since the last wait was no prompt work, as when nobody watched.
func (h *History) Away() { h.away = true }

func (h *History) work(s shift) {
	pause := uint32(slot)
	if h.away && len(h.shifts) < memory/slot {
		pause = 0
	}
	h.away = false
	for n := len(h.shifts) - 1; n >= 0 && h.shifts[n].to+pause >= s.from; n-- {
		s.from, h.shifts, pause = min(s.from, h.shifts[n].from), h.shifts[:n], 0
	}
	h.shifts = append(h.shifts, s)
}

func (h *History) keep(w wait) {
	last := h.waits.last()
	reach := cmp.Or(last, w).reach()
	worked := w.end - max(h.waitEnd, h.shifts[len(h.shifts)-1].from)
	w.covers, h.waitEnd = uint32(min(int64(w.length)+reach, int64(worked))), w.end
	if h.waits.count() < 8 || w.length > last.length+last.length/8 {
		h.pattern.until = 0
	}
	// Several partitions can each end their share of one long wait.
	same, twice := w.start() < last.start()+int64(last.length/4), w.start() >= int64(last.end) && w.alike(last)
	merged := len(h.waits) > 0 && (last.end/slot == w.end/slot || same)
	if merged {
		if w.covers += last.covers; last.length > w.length {
			w.end, w.length, w.signs = last.end, last.length, last.signs
		}
		if twice {
			w.signs |= Routine
		}
	}
	h.waits = h.waits.with(w, merged)
}

// Shift moves the whole history, when the clock has been set by that much.
func (h *History) Shift(by time.Duration) {
	d, moved := uint32(by/time.Second), h.waits.all()
	for i := range moved {
		moved[i].end += d
	}
	h.waits = pack(moved)
	for i := range h.shifts {
		h.shifts[i] = shift{h.shifts[i].from + d, h.shifts[i].to + d}
	}
	if h.pattern.until = 0; h.waitEnd != 0 {
		h.waitEnd += d
	}
}

// Clone returns a history that shares nothing with this one.
func (h *History) Clone() History {
	return History{waits: slices.Clone(h.waits), shifts: slices.Clone(h.shifts), waitEnd: h.waitEnd}
}

// shiftAt returns the index of the first shift that ended at or after a time.
func (h *History) shiftAt(at int64) int {
	return sort.Search(len(h.shifts), func(i int) bool { return int64(h.shifts[i].to) >= at })
}
