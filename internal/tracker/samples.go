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
	afterPause  bool // the commit had stood still for stall_after before this
}

// samples are in order of time.
type samples []sample

// add appends a sample and drops those that no span of the window's length will start from again. Whatever the
// interval, at most about twenty remain.
func (s samples) add(next sample, window time.Duration) samples {
	if n := len(s); n >= 2 && next.at-s[n-2].at < window/8 && !s[n-1].afterPause && !s[n-2].first {
		s = s[:n-1]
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

// since returns what was consumed and produced from sample i to the newest, and over how many seconds.
func (s samples) since(i int) (consumed, produced, seconds float64) {
	last := s[len(s)-1]
	return float64(last.commit - s[i].commit), float64(last.end - s[i].end), (last.at - s[i].at).Seconds()
}
