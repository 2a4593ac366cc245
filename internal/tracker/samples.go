package tracker

import (
	"slices"
	"time"
)

// A sample is where a log and a commit stood in one scrape.
type sample struct {
	at          time.Duration
	commit, end int64
	first       bool // taken because it was the first scrape, so the commit may be much older than the sample
	afterPause  bool // the commit had stood still for stall_after before this, or had waited its turn
}

// samples are in order of time.
type samples []sample

// add appends a sample and drops those that no span of the window's length will start from again. Whatever the
// interval, at most about twenty remain.
func (s samples) add(next sample, window time.Duration) samples {
	next.at = next.at.Truncate(time.Millisecond) // as it is packed
	if n := len(s); n >= 2 && next.at-s[n-2].at < window/8 && !s[n-1].afterPause && !s[n-2].first {
		s = s[:n-1]
	}
	if len(s) == cap(s) { // append would double it
		s = append(make(samples, 0, len(s)+2), s...)
	}
	s = append(s, next)
	return slices.Delete(s, 0, max(s.lastBefore(window), 0))
}

// lastBefore returns the index of the last sample that is at least span older than the newest, or -1.
func (s samples) lastBefore(span time.Duration) int {
	i := len(s) - 2
	for i >= 0 && s[len(s)-1].at-s[i].at < span {
		i--
	}
	return max(i, -1)
}

// trendSince tells which way lag has gone from sample i to the newest.
func (s samples) trendSince(i int, interval time.Duration) Trend {
	consumed, produced, seconds := s.since(i)
	// A commit is seen up to an interval after it was made, so a smaller difference would flap.
	switch margin := 1 + max(consumed, produced)*max(0.05, interval.Seconds()/seconds); {
	case seconds > 0 && consumed-produced > margin:
		return Shrinking
	case seconds > 0 && produced-consumed > margin:
		return Growing
	default:
		return Level
	}
}

// resumed returns the index of the oldest sample that is followed by no pause.
func (s samples) resumed() int {
	i := len(s) - 1
	for i > 0 && !s[i].afterPause && !s[i-1].first {
		i--
	}
	return i
}

// recentTrend does not wait for a whole window: a clear trend shows within a few commits.
func (s samples) recentTrend(interval time.Duration) Trend {
	if len(s) < 2 {
		return Level
	}
	return s.trendSince(s.resumed(), interval)
}

// since returns what was consumed and produced from sample i to the newest, and over how many seconds.
func (s samples) since(i int) (consumed, produced, seconds float64) {
	last := s[len(s)-1]
	return float64(last.commit - s[i].commit), float64(last.end - s[i].end), (last.at - s[i].at).Seconds()
}
