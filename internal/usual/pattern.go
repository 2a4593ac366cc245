package usual

import (
	"cmp"
	"slices"
)

// A pattern is what recurs whatever the hour.
type pattern struct {
	always, period, anyTime int64
	guessed                 bool
	until                   uint32 // it need not be worked out again before then
}

func (h *History) patternAt(now int64, near punctuality) pattern {
	if now >= int64(h.pattern.until) {
		longestFirst := h.waits.all()
		slices.SortFunc(longestFirst, func(a, b wait) int { return cmp.Compare(b.length, a.length) })
		p := h.always(now, longestFirst)
		p.until = uint32(now + min((now-int64(h.shifts[0].from))/50, slot))
		p.anyTime = h.anyTime(now, longestFirst, p, near)
		h.pattern = p
	}
	return h.pattern
}

// early reports whether the history is young, and too little had been seen before a long wait to speak against it.
func (h *History) early(w wait, now int64) bool {
	first := int64(h.shifts[0].from)
	return w.length > brief && now-first < young && w.start()-first < 10*int64(w.length)
}

// ripe reports whether a wait may be a precedent yet. A day's delay keeps what gets slowly worse from becoming usual.
func (h *History) ripe(w wait, now int64) bool {
	return now-int64(w.end) >= day || w.signs&Explained != 0 || h.early(w, now)
}

// always is the longest wait that nine tenths of the time at work are spent in. The period is the same for a half.
func (h *History) always(now int64, longestFirst []wait) (p pattern) {
	last := h.shifts[len(h.shifts)-1]
	total := -min(int64(last.to-h.waitEnd), h.waits.last().reach())
	for _, s := range h.shifts {
		total += int64(s.to - s.from)
	}
	weights, outage := make([]int64, len(longestFirst)), true
	for i, w := range longestFirst {
		// The longest alarm that followed on prompt work is taken for an outage.
		alarm := w.signs&Alarm != 0 && w.start() > int64(h.shifts[0].from)
		if !alarm || !outage && h.ripe(w, now) {
			weights[i] = min(int64(w.covers), heaviest)
		}
		total, outage = total-int64(w.covers)+weights[i], outage && !alarm
	}
	var spent, covered int64
	for i, w := range longestFirst {
		if spent, covered = spent+weights[i], covered+int64(w.covers); p.period == 0 && 2*spent >= total {
			p.period = int64(w.length)
		}
		if weights[i] > 0 && 10*spent >= 9*total {
			p.always, p.guessed = int64(w.length), 4*covered < 7*int64(w.length)
			if p.guessed && last.to-max(h.waitEnd, last.from) >= settled {
				p.always, p.period = min(p.always, longestGuess), min(p.period, longestGuess)
			}
			return p
		}
	}
	return pattern{}
}

// anyTime is the longest wait that has been seen twice and follows no schedule. It must be brief, or within four times
// of a wait that comes once a day: anything longer was an outage. So was an alarm as long as a missed run.
func (h *History) anyTime(now int64, longestFirst []wait, p pattern, near punctuality) int64 {
	always, regular := p.always, len(longestFirst) > 3 && p.always > 0 && 4*p.period <= 5*p.always
	daily := max((now-int64(h.shifts[0].from))/day, 4)
	var precedents []wait
	for _, w := range longestFirst {
		if h.ripe(w, now) && !h.continued(w) && (2*int64(w.length) <= 3*always || !h.scheduled(w, near)) {
			if precedents = append(precedents, w); int64(len(precedents)) > daily {
				break
			}
		}
	}
	var often int64
	if int64(len(precedents)) >= daily {
		often = int64(precedents[daily-1].length)
	}
	limit, seen := max(brief, min(4*max(always, often), offClock)), false
	for _, w := range precedents {
		early := h.early(w, now) && !regular // runs that come like clockwork speak against a longer wait at once
		if length := int64(w.length); length <= limit && (w.signs&Alarm == 0 || length <= brief || early || 4*length <= 7*p.period) {
			if seen || w.signs&Routine != 0 || early {
				return max(often, length)
			}
			seen = true
		}
	}
	return often
}

// continued reports whether a wait was only a part of the trouble that the next one belongs to.
func (h *History) continued(w wait) bool {
	next := h.waits.firstFrom(int64(w.end) + 1)
	return next.length > w.length && next.start() < int64(w.end)-int64(w.length)/4 || next.signs&Alarm != 0 && next.signs&Explained == 0 && next.end-w.end < 2*slot
}
