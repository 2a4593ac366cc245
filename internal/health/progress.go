package health

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// progress is the history of one group on one partition. Scrapes that could not read it leave no trace.
type progress struct {
	seen    bool
	commit  lag.Maybe[int64]
	backlog lag.Backlog

	movedAt     time.Duration // the scrape in which the commit last changed, or else the first
	unreadSince lag.Maybe[time.Duration]
	rewoundAt   lag.Maybe[time.Duration]
	ahead       bool // in this scrape and the one before
	late        bool
	changes     samples
}

func (p *progress) observe(now, interval time.Duration, row lag.Row, backlog lag.Backlog) {
	policy := row.Group.Policy
	commit, committed := row.Commit.Get()
	previous, wasCommitted := p.commit.Get()
	rewound := committed && wasCommitted && commit < previous
	moved := p.seen && row.Commit != p.commit
	if row.Group.Protocol == lag.Share {
		// One unacknowledged record holds the start offset back while the rest is being worked off.
		moved = moved || backlog.Unread < p.backlog.Unread
	}

	if rewound {
		p.rewoundAt = lag.Known(now)
	}
	// None of these jumps is consumption, nor can a rate be measured across them.
	if rewound || backlog.End < p.backlog.End || moved && (p.backlog.Lost > 0 || !committed) {
		p.changes = nil
	}
	if committed && (moved || !p.seen) {
		p.changes = p.changes.add(sample{
			at: now, commit: commit, end: backlog.End,
			first: !p.seen, afterPause: p.seen && now-p.movedAt >= policy.StallAfter,
		}, policy.StallAfter)
	}
	if moved || !p.seen {
		p.movedAt = now
	}
	if moved {
		// Judged just after a commit, the time lag is free of the sawtooth that periodic commits draw.
		timeLag, timed := row.TimeLag.Get()
		p.late = timed && timeLag > max(policy.DelayTarget/3, interval+lag.Tolerance(policy.DelayTarget, timeLag)/2)
	}

	// What was unread last time may only now have been inspected, and have held no record.
	onlyMarkers := backlog.Oldest > backlog.From && backlog.Oldest >= p.backlog.End
	if policy.CaughtUp(backlog) {
		p.unreadSince = lag.Maybe[time.Duration]{}
	} else if !p.unreadSince.IsKnown() || onlyMarkers {
		p.unreadSince = lag.Known(now)
	}
	p.ahead = backlog.Ahead && p.backlog.Ahead
	p.seen, p.commit, p.backlog = true, row.Commit, backlog
}

// stalledFor reads the stall clock, which never goes by a record's timestamp.
func (p *progress) stalledFor(now time.Duration) time.Duration {
	since, unread := p.unreadSince.Get()
	if !unread {
		return 0
	}
	return now - max(since, p.movedAt)
}

func (p *progress) stuck(now time.Duration, policy lag.Policy) bool {
	return p.stalledFor(now) >= policy.StallAfter
}
