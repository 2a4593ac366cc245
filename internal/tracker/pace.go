package tracker

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Trend is the way that lag is going.
type Trend int8

// The trends.
const (
	Level Trend = iota // or not known yet
	Growing
	Shrinking
)

// A pace is how fast a group gets through a partition. It is measured from commit change to commit change, because
// between them the commit says nothing about the consumer.
type pace struct {
	trend   Trend
	working bool               // the rate spans no pause, so it is what the consumer does when it has work
	latest  float64            // records a second, between the last two commits
	rate    lag.Maybe[float64] // records consumed a second
	gain    lag.Maybe[float64] // records a second by which consumption exceeds production, over the trend's span
}

func (r Row) paceOf(changes samples, now time.Duration) (result pace) {
	if r.missed || r.Group.Protocol == lag.Share { // whose start offset does not count the records that were consumed
		return result
	}
	stallAfter := r.Group.Policy.StallAfter
	var lastGap time.Duration
	if n := len(changes); n > 1 {
		consumed, _, seconds := changes.since(n - 2)
		result.latest, lastGap = consumed/seconds, changes[n-1].at-changes[n-2].at
	}
	// The rate of a job's run says nothing of its pause, but one between two checkpoints holds until the next.
	if now-r.movedAt >= min(r.Topic.StallAfter, max(stallAfter, 2*r.Topic.Habit.Beat, 2*lastGap)) {
		return pace{rate: lag.Known(0.0)}
	}
	// Scrapes are never exactly an interval apart; without the allowance a span would now and then be one scrape longer.
	if i := changes.lastBefore(stallAfter/3 - stallAfter/60); i >= 0 {
		paused := slices.ContainsFunc(changes[i+1:], func(s sample) bool { return s.afterPause })
		if from := changes[i]; !from.first || from.commit == from.end || paused {
			consumed, _, seconds := changes.since(i)
			result.rate, result.working = lag.Known(consumed/seconds), !paused
		}
	}
	// Changes too few or too close to measure between must not keep the rate away for longer than stall_after.
	if !result.rate.IsKnown() && len(changes) > 1 && now-changes[0].at >= stallAfter {
		consumed, _, _ := changes.since(0)
		result.rate, result.working = lag.Known(consumed/(now-changes[0].at).Seconds()), true
	}
	if i := changes.lastBefore(stallAfter); i >= 0 && !changes[i].first {
		consumed, produced, seconds := changes.since(i)
		result.gain, result.trend = lag.Known((consumed-produced)/seconds), changes.trendSince(i, r.Group.Interval)
	}
	return result
}

const longestDrain = 24 * time.Hour

// DrainTime is how long the backlog would take to read if nothing more were produced.
func (r Row) DrainTime() lag.Maybe[time.Duration] {
	switch unread := r.Unread(); {
	case !r.Known():
		return lag.UnknownFor[time.Duration](r.Backlog().Reason())
	case r.CaughtUp(unread):
		return lag.Known[time.Duration](0)
	case r.Stuck():
		return lag.Known(longestDrain)
	case r.workRate > 0:
		return lag.Known(duration(float64(unread)/r.workRate, longestDrain))
	default: // the rate of a consumer that had nothing to do says nothing about how fast it can be
		return lag.Maybe[time.Duration]{}
	}
}

func duration(seconds float64, limit time.Duration) time.Duration {
	return time.Duration(min(seconds, limit.Seconds()) * float64(time.Second))
}

// observePaces adds up a group's partitions of one topic, and returns the paces after theirs.
func (g *Group) observePaces(t *GroupTopic, paces []pace, progress samples, now time.Duration) []pace {
	var (
		unread             int64
		rate, gain         float64
		allRates, allKnown = true, true
		shrinks            bool // on some partition that has yet to catch up
		hopeless           bool // some partition is not on its way to catching up
	)
	policy := &g.Policy
	t.fastest = lag.Maybe[float64]{}
	for p := range g.RowsOf(t) {
		pace := &paces[0]
		paces = paces[1:]
		p.Trend, p.workRate = pace.trend, lag.KnownIf(pace.rate.Or(0), pace.working).Or(0)
		t.fastest = lag.Larger(t.fastest, pace.rate)
		if p.Moved && pace.rate.IsKnown() {
			t.fastest = lag.Larger(t.fastest, lag.Known(pace.latest))
		}
		left, known, lost := p.Unread(), p.Known(), p.Loss.Total()
		ownRate, rated := pace.rate.Get()
		ownGain, trended := pace.gain.Get()
		unread, rate, gain, allRates = unread+left, rate+ownRate, gain+ownGain, allRates && rated
		if allKnown = allKnown && known; known && p.CaughtUp(left) && lost <= policy.ToleratedLag && !p.Ahead {
			continue
		}
		troubled := !known || p.Ahead || p.Rewound || lost > policy.ToleratedLag ||
			p.Stuck() || p.TimeLag.Or(0) > t.DelayTarget
		shrinks = shrinks || p.Trend == Shrinking
		hopeless = hopeless || p.Late && p.Trend == Growing || !trended && troubled
	}
	// Partitions that are read in turns each have a rate that held only for its turn, so those do not add up.
	if n := len(progress); now < t.queuedUntil && allKnown && n > 1 && progress.resumed() < n-1 && now-progress[n-1].at < t.StallAfter {
		consumed, produced, seconds := progress.since(max(progress.resumed(), progress.lastBefore(g.Policy.StallAfter/3)))
		rate, gain, allRates = consumed/seconds, (consumed-produced)/seconds, true
		shrinks, hopeless = t.Trend == Shrinking, false
	}
	t.ConsumeRate, t.CatchUpTime = lag.KnownIf(rate, allRates), lag.Maybe[time.Duration]{}
	if shrinks && !hopeless && gain > 0 {
		const century = 100 * 365 * 24 * time.Hour // keeps the conversion in range
		t.CatchUpTime = lag.Known(duration(float64(unread)/gain, century))
	}
	return paces
}
