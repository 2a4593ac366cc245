package usual

import "time"

// An Allowance is what a history makes of a wait.
type Allowance struct {
	Period  time.Duration // the middle one of the waits, if there nearly always is one
	Guessed bool          // such a wait has been seen only once

	Usual            time.Duration // the longest wait that recurs at this hour
	AnyTime, ByClock time.Duration // what is allowed, with a margin, whatever the hour and at this one
}

// Allowed is how long the wait may last.
func (a Allowance) Allowed() time.Duration { return max(a.AnyTime, a.ByClock) }

// Allow judges a wait that began then. One that was seen at this hour yesterday, on the only day that is known, counts
// only if it was at least lone: one outage must not excuse the next.
func (h *History) Allow(now, began time.Time, lone time.Duration) Allowance {
	if len(h.waits) == 0 {
		return Allowance{}
	}
	p := h.patternAt(now.Unix(), ofWork)
	daily, weekly := h.recurring(began.Unix(), day, int64(lone/time.Second), false), h.recurring(began.Unix(), week, 0, false)
	return Allowance{
		Period: seconds(p.period), Guessed: p.guessed,
		Usual:   seconds(max(p.always, p.anyTime, min(daily.length, daily.allows), min(weekly.length, weekly.allows))),
		AnyTime: seconds(max(p.always+min(p.always, mostSlack), p.anyTime+min(p.anyTime, p.anyTime/4+3*minute, mostSlack))),
		ByClock: seconds(max(daily.allows, weekly.allows)),
	}
}

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }
