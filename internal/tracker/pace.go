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

// A Pace is how fast a group gets through a partition. It is measured from commit change to commit change, because
// between them the commit says nothing about the consumer.
type Pace struct {
	Trend   Trend
	working bool               // the rate spans no pause, so it is what the consumer does when it has work
	stale   bool               // it depends on the time, and not only on the commits
	latest  float32            // records a second, between the last two commits
	lastGap time.Duration      // between those
	rate    lag.Maybe[float64] // records consumed a second
	gain    lag.Maybe[float64] // records a second by which consumption exceeds production, over the trend's span
}

// paceOf measures up to a commit that has just changed.
func (r Row) paceOf(changes samples) (result Pace) {
	stallAfter := r.Group.Policy.StallAfter
	if r.Group.Protocol == lag.Share { // its start offset does not count the records that were consumed
		return result
	}
	// Scrapes are never exactly an interval apart; without the allowance a span would now and then be one scrape longer.
	if i := changes.lastBefore(stallAfter/3 - stallAfter/60); i >= 0 {
		paused := slices.ContainsFunc(changes[i+1:], func(s sample) bool { return s.afterPause })
		if from := changes[i]; !from.first || from.commit == from.end || paused {
			consumed, _, seconds := changes.since(i)
			result.rate, result.working = lag.Known(consumed/seconds), !paused
		}
	}
	if n := len(changes); n > 1 {
		consumed, _, seconds := changes.since(n - 2)
		result.latest, result.lastGap = float32(consumed/seconds), changes[n-1].at-changes[n-2].at
	}
	if i := changes.lastBefore(stallAfter); i >= 0 && !changes[i].first {
		consumed, produced, seconds := changes.since(i)
		result.gain = lag.Known((consumed - produced) / seconds)
		result.Trend = changes.trendSince(i, r.Group.Interval)
	}
	return result
}

// agePace keeps the pace true while the commit stands still.
func (r Row) agePace(now time.Duration, missed bool) {
	if r.Group.Protocol == lag.Share {
		return
	}
	// The rate of a job's run says nothing of its pause, but one between two checkpoints holds until the next.
	if now-r.movedAt >= min(r.Topic.StallAfter, max(r.Group.Policy.StallAfter, 2*r.Topic.Habit.Beat, 2*r.Pace.lastGap)) {
		r.Pace = Pace{rate: lag.Known(0.0), stale: true}
		return
	}
	if missed || r.Pace.stale {
		r.Pace = r.paceOf(r.changes.unpack(r.Group.scratch))
	}
	// Changes too few or too close to measure between must not keep the rate away for longer than stall_after.
	if !r.Pace.rate.IsKnown() {
		if changes := r.changes.unpack(r.Group.scratch); len(changes) > 1 && now-changes[0].at >= r.Group.Policy.StallAfter {
			consumed, _, _ := changes.since(0)
			r.Pace.rate, r.Pace.stale, r.Pace.working = lag.Known(consumed/(now-changes[0].at).Seconds()), true, true
		}
	}
}

const longestDrain = 24 * time.Hour

// DrainTime is how long the backlog would take to read if nothing more were produced.
func (r Row) DrainTime() lag.Maybe[time.Duration] {
	backlog, known := r.Backlog.Get()
	rate, _ := r.Pace.rate.Get()
	switch {
	case !known:
		return lag.UnknownFor[time.Duration](r.Backlog.Reason())
	case r.CaughtUp(backlog):
		return lag.Known[time.Duration](0)
	case r.Stuck():
		return lag.Known(longestDrain)
	case r.Pace.working && rate > 0:
		return lag.Known(duration(float64(backlog.Unread)/rate, longestDrain))
	default: // the rate of a consumer that had nothing to do says nothing about how fast it can be
		return lag.Maybe[time.Duration]{}
	}
}

func duration(seconds float64, limit time.Duration) time.Duration {
	return time.Duration(min(seconds, limit.Seconds()) * float64(time.Second))
}

// sumPaces adds up a group's partitions of one topic.
func (g *Group) sumPaces(t *GroupTopic, now time.Duration) {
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
		t.fastest = lag.Larger(t.fastest, p.Pace.rate)
		if p.Moved && p.Pace.rate.IsKnown() {
			t.fastest = lag.Larger(t.fastest, lag.Known(float64(p.Pace.latest)))
		}
		backlog, known := p.Backlog.Get()
		ownRate, rated := p.Pace.rate.Get()
		ownGain, trended := p.Pace.gain.Get()
		unread, rate, gain, allRates = unread+backlog.Unread, rate+ownRate, gain+ownGain, allRates && rated
		if allKnown = allKnown && known; known && p.CaughtUp(backlog) && backlog.Lost <= policy.ToleratedLag && !p.Ahead {
			continue
		}
		troubled := !known || p.Ahead || p.Rewound || backlog.Lost > policy.ToleratedLag ||
			p.Stuck() || p.TimeLag.Or(0) > t.DelayTarget
		shrinks = shrinks || p.Pace.Trend == Shrinking
		hopeless = hopeless || p.Late && p.Pace.Trend == Growing || !trended && troubled
	}
	// Partitions that are read in turns each have a rate that held only for its turn, so those do not add up.
	if n := len(t.progress); now < t.queuedUntil && allKnown && n > 1 && t.progress.resumed() < n-1 && now-t.progress[n-1].at < t.StallAfter {
		consumed, produced, seconds := t.progress.since(max(t.progress.resumed(), t.progress.lastBefore(g.Policy.StallAfter/3)))
		rate, gain, allRates = consumed/seconds, (consumed-produced)/seconds, true
		shrinks, hopeless = t.Trend == Shrinking, false
	}
	t.ConsumeRate, t.CatchUpTime = lag.KnownIf(rate, allRates), lag.Maybe[time.Duration]{}
	if shrinks && !hopeless && gain > 0 {
		const century = 100 * 365 * 24 * time.Hour // keeps the conversion in range
		t.CatchUpTime = lag.Known(duration(float64(unread)/gain, century))
	}
}
