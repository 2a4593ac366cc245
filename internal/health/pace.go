package health

import (
	"math"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A trend is the way that lag is going.
type trend int

const (
	level trend = iota // or not known yet
	growing
	shrinking
)

// A pace is how fast a group gets through a partition. It is measured from commit change to commit change, because
// between them the commit says nothing about the consumer.
type pace struct {
	rate    lag.Maybe[float64] // records consumed a second
	working bool               // the rate spans no pause, so it is what the consumer does when it has work
	trend   trend
	gain    lag.Maybe[float64] // records a second by which consumption exceeds production, over the trend's span
}

func (p *progress) pace(now, interval time.Duration, group *lag.GroupReport) pace {
	stallAfter := group.Policy.StallAfter
	if group.Protocol == lag.Share { // its start offset does not count the records that were consumed
		return pace{}
	}
	if now-p.movedAt >= stallAfter {
		return pace{rate: lag.Known(0.0)}
	}
	var result pace
	// Scrapes are never exactly an interval apart; without the allowance a span would now and then be one scrape longer.
	if i := p.changes.lastBefore(stallAfter/3 - stallAfter/60); i >= 0 {
		paused := slices.ContainsFunc(p.changes[i+1:], func(s sample) bool { return s.afterPause })
		if from := p.changes[i]; !from.first || from.commit == from.end || paused {
			consumed, _, seconds := p.changes.since(i)
			result.rate, result.working = lag.Known(consumed/seconds), !paused
		}
	}
	// Changes too few or too close to measure between must not keep the rate away for longer than stall_after.
	if !result.rate.IsKnown() && len(p.changes) > 1 && now-p.changes[0].at >= stallAfter {
		consumed, _, _ := p.changes.since(0)
		result.rate, result.working = lag.Known(consumed/(now-p.changes[0].at).Seconds()), true
	}
	if i := p.changes.lastBefore(stallAfter); i >= 0 && !p.changes[i].first {
		consumed, produced, seconds := p.changes.since(i)
		result.gain = lag.Known((consumed - produced) / seconds)
		// A commit is seen up to an interval after it was made, so a smaller difference would flap.
		if math.Abs(consumed-produced) > 1+max(consumed, produced)*max(0.05, interval.Seconds()/seconds) {
			result.trend = growing
			if consumed > produced {
				result.trend = shrinking
			}
		}
	}
	return result
}

const longestDrain = 24 * time.Hour

func drainTime(caughtUp, stuck bool, unread int64, pace pace) lag.Maybe[time.Duration] {
	rate, _ := pace.rate.Get()
	switch {
	case caughtUp:
		return lag.Known[time.Duration](0)
	case stuck:
		return lag.Known(longestDrain)
	case pace.working && rate > 0:
		return lag.Known(duration(float64(unread)/rate, longestDrain))
	default: // the rate of a consumer that had nothing to do says nothing about how fast it can be
		return lag.Maybe[time.Duration]{}
	}
}

func duration(seconds float64, limit time.Duration) time.Duration {
	return time.Duration(min(seconds, limit.Seconds()) * float64(time.Second))
}

// A paceSum adds up a group's partitions of one topic.
type paceSum struct {
	rate, gain float64
	allRates   bool
	shrinks    bool // on some partition that has yet to catch up
	hopeless   bool // some partition is not on its way to catching up
}

func newPaceSum() paceSum { return paceSum{allRates: true} }

func (s *paceSum) add(status lag.Status, caughtUp bool, p pace) {
	rate, rated := p.rate.Get()
	gain, trended := p.gain.Get()
	s.rate, s.allRates = s.rate+rate, s.allRates && rated
	s.gain, s.shrinks = s.gain+gain, s.shrinks || p.trend == shrinking && !caughtUp
	s.hopeless = s.hopeless || status == lag.FallingBehind || !trended && status != lag.OK
}

func (s *paceSum) consumeRate() lag.Maybe[float64] {
	if !s.allRates {
		return lag.Maybe[float64]{}
	}
	return lag.Known(s.rate)
}

func (s *paceSum) catchUpTime(lagSum lag.Maybe[int64]) lag.Maybe[time.Duration] {
	unread, known := lagSum.Get()
	if !known || !s.shrinks || s.hopeless || s.gain <= 0 {
		return lag.Maybe[time.Duration]{}
	}
	const century = 100 * 365 * 24 * time.Hour // keeps the conversion in range
	return lag.Known(duration(float64(unread)/s.gain, century))
}
