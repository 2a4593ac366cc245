package soak

import (
	"math"
	"slices"
	"time"
)

// A period is when a scrape ran. A right value was true at some moment of it.
type period struct{ Began, Ended time.Time }

// A span holds both its ends.
type span[T int64 | time.Duration] struct{ least, most T }

func (s span[T]) holds(v T) bool { return s.least <= v && v <= s.most }

func (p *life) livedIn(during period) bool {
	return p.created.Before(during.Ended) && (p.deleted.IsZero() || p.deleted.After(during.Began))
}

// end is above all that was acknowledged before the period, and not above a record that was sent after it.
func (p *life) end(during period) (end span[int64]) {
	for _, w := range p.writes {
		acked := !w.acked.IsZero()
		switch {
		case acked && w.sent.After(during.Ended):
			end.most = w.offset
			return end
		case acked:
			end.most = w.offset + 1
		default:
			end.most++
		}
		if w.ackedBy(during.Began) {
			end.least = w.offset + 1
		}
	}
	return end
}

// commit counts no commit as 0, the start of every log here.
func (p *life) commit(group string, during period) (offset span[int64]) {
	for _, c := range p.commits[group] {
		if c.ackedBy(during.Began) {
			offset.least = c.offset
		}
		if c.sent.Before(during.Ended) {
			offset.most = c.offset
		}
	}
	return offset
}

// expired is the furthest that retention can have moved the start of the log.
func (p *life) expired(during period) int64 {
	if p.retention == 0 {
		return 0
	}
	cutoff := during.Ended.Add(-p.retention)
	return p.end(period{cutoff, cutoff}).most
}

// mayHaveLost is the most records that retention can have taken from a group. It is 0 for one that keeps up.
func (p *life) mayHaveLost(group string, during period) int64 {
	if group != overtaken || p.hung.IsZero() {
		return 0
	}
	return max(p.expired(during)-p.commit(group, period{p.hung, p.hung}).least, 0)
}

// oldest bounds the offset that lag is measured from: the later of the commit and the start of the log, or, once the
// receiver has looked, the first record after it that is neither a marker nor aborted.
func (p *life) oldest(group string, during period) span[int64] {
	commit := p.commit(group, during)
	commit.most = max(commit.most, p.expired(during))
	for _, w := range p.writes {
		if w.fate == delivered && !w.acked.IsZero() && w.offset >= commit.most {
			return span[int64]{commit.least, w.offset}
		}
	}
	return span[int64]{commit.least, math.MaxInt32}
}

func (p *life) lag(group string, during period) span[int64] {
	end, oldest := p.end(during), p.oldest(group, during)
	return span[int64]{max(end.least-oldest.most, 0), max(end.most-oldest.least, 0)}
}

// wait bounds how long the oldest of so many unread records has waited.
func (p *life) wait(group string, during period, lag int64) span[time.Duration] {
	end, oldest := p.end(during), p.oldest(group, during)
	first, last := max(oldest.least, end.least-lag), min(oldest.most, end.most-lag)
	earliest, latest := p.created, during.Ended
	for _, w := range p.writes {
		if w.acked.IsZero() {
			continue
		}
		if w.offset <= first {
			earliest = w.sent
		}
		if w.offset >= last {
			latest = w.acked
			break
		}
	}
	return span[time.Duration]{max(during.Began.Sub(latest), 0), during.Ended.Sub(earliest)}
}

// stallCutoff is the latest that a stall can have begun if it has lasted stallAfter by now. An outage counts as one interval.
func (l *ledger) stallCutoff(now time.Time) time.Time {
	cutoff := now.Add(-stallAfter)
	for _, outage := range slices.Backward(l.outages) {
		if outage.Ended.Before(now) && outage.Ended.After(cutoff) {
			cutoff = cutoff.Add(interval - outage.Ended.Sub(outage.Began))
		}
	}
	return cutoff
}

// mayBeStuck reports whether a record could have waited since the cutoff with the commit standing still. A commit that
// was not acknowledged before the scrape gives a consumer no claim to be healthy.
func (p *life) mayBeStuck(group string, during period, cutoff time.Time) bool {
	offset := p.commit(group, during).least
	if p.commit(group, period{cutoff, cutoff}).most < offset {
		return false
	}
	for _, w := range slices.Backward(p.writes) {
		if !w.acked.IsZero() && w.offset < offset {
			break
		}
		if w.fate != withheld && w.sent.Before(cutoff) {
			return true
		}
	}
	return false
}

// surelyStuck reports whether a record was unread, and the commit stood still, all through a period.
func (p *life) surelyStuck(group string, during period) bool {
	commit := p.commit(group, during)
	return commit.least == commit.most && p.lag(group, during).least > 0
}
