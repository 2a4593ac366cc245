package usual

import "time"

// The margins on gaps, in seconds.
const (
	mostGapSlack = 3 * hour
	seasoned     = 2 * week // a shorter history has seen few of the long gaps
)

// AllowGap is [History.Allow] for the gaps between things that come by chance. The longest gap yet seen is soon
// outdone, so the margins are wider. Outages are as long as such gaps, and two of them can fall on one hour, so an
// alarm is a precedent only if it has recurred from start to end. A history is asked in only one of the two ways.
func (h *History) AllowGap(now, began time.Time, lone time.Duration) Allowance {
	if len(h.waits) == 0 {
		return Allowance{}
	}
	p := h.patternAt(now.Unix(), ofChance)
	daily, weekly := h.recurring(began.Unix(), day, int64(lone/time.Second), true), h.recurring(began.Unix(), week, 0, true)
	anyTime, byClock := max(p.always, p.anyTime), max(daily.allows, weekly.allows)
	slack := min(anyTime, mostGapSlack)
	if regular := 8*anyTime <= 9*p.always; !regular && now.Unix()-h.Since() < seasoned+day {
		slack = min(2*anyTime, mostGapSlack+hour)
	}
	return Allowance{
		Period: seconds(p.period), Guessed: p.guessed, Usual: seconds(max(anyTime, daily.length, weekly.length)),
		AnyTime: seconds(anyTime + slack), ByClock: seconds(byClock + min(byClock/3, tolerance)),
	}
}

// recurs reports whether another wait began and ended at the same times of the cycle, one or two cycles from this one.
func (h *History) recurs(w wait, cycle int64) bool {
	near := func(a, b int64) bool { return max(a-b, b-a) <= min(int64(w.length)/8, tolerance) }
	for _, n := range [...]int64{-2, -1, 1, 2} {
		end := int64(w.end) + n*cycle
		for other := range h.waits.from(end - tolerance) {
			if int64(other.end) > end+tolerance {
				break
			}
			if near(int64(other.end), end) && near(other.start(), w.start()+n*cycle) {
				return true
			}
		}
	}
	return false
}
