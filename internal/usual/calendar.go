package usual

import (
	"cmp"
	"slices"
)

// A precedent is a wait of the past, and what it allows one of today.
type precedent struct {
	length, allows int64
	wait           wait
}

// recurring is the middle one of the last three times that this hour came round. Of two it is the longer, unless that
// was an alarm. If strict, an alarm that has not recurred counts as no wait at all.
func (h *History) recurring(began, cycle, lone int64, strict bool) precedent {
	seen := make([]precedent, 0, 3)
	for at := began - cycle; at >= began-7*cycle && at+tolerance >= int64(h.shifts[0].from) && len(seen) < 3; at -= cycle {
		// No wait recurs faster than it lasts.
		if p, known := h.precedentAt(at); known && p.length <= cycle+2*tolerance {
			if strict && p.wait.signs&Alarm != 0 && !h.recurs(p.wait, cycle) {
				p = precedent{}
			}
			seen = append(seen, p)
		}
	}
	slices.SortFunc(seen, func(a, b precedent) int { return cmp.Compare(a.allows, b.allows) })
	switch {
	case len(seen) == 0, len(seen) == 1 && seen[0].length < lone:
		return precedent{}
	case len(seen) == 2 && seen[1].wait.signs&Alarm != 0:
		return seen[0]
	}
	return seen[len(seen)/2]
}

// precedentAt finds the wait that one beginning at that time would have been part of. It allows half as long again,
// but not for long after that wait's end.
func (h *History) precedentAt(began int64) (best precedent, known bool) {
	i := h.shiftAt(began - tolerance)
	known = i < len(h.shifts) && int64(h.shifts[i].from) <= began+tolerance
	for w := range h.waits.from(began - tolerance) {
		end, length, from := int64(w.end), int64(w.length), h.idleFrom(w)
		if from > began+tolerance {
			break
		}
		// A short wait may come an hour later. What begins after a long one has ended is something else.
		if began < end+max(tolerance-length/4, 0) {
			length += max(w.start()-max(began, from), 0)
			if allows := min(length*3/2, end+tolerance-began); allows > best.allows {
				best, known = precedent{length, allows, w}, true
			}
		}
	}
	return best, known
}

// idleFrom is the earliest that a wait might have begun, had there been anything to wait for.
func (h *History) idleFrom(w wait) int64 {
	if i := h.shiftAt(int64(w.end)); i > 0 && int64(h.shifts[i].from) == w.start() {
		return max(int64(h.shifts[i-1].to), w.start()-int64(w.length))
	}
	return w.start()
}

// A punctuality is how near a like wait must end to the same time of day, and within how many days, to follow a schedule.
type punctuality struct{ within, days int64 }

var (
	ofWork   = punctuality{hour + slot/4, 3}
	ofChance = punctuality{slot, 2} // gaps gather in the quiet hours, which is no schedule
)

// scheduled reports whether a like wait ended at that time on two of the days around.
func (h *History) scheduled(w wait, near punctuality) bool {
	days := 0
	for n := -near.days; n <= near.days; n++ {
		if n == 0 {
			continue
		}
		at := int64(w.end) + n*day
		for other := range h.waits.from(at - near.within) {
			if int64(other.end) > at+near.within {
				break
			}
			if w.alike(other) {
				days++
				break
			}
		}
	}
	return days >= 2
}
