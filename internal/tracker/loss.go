package tracker

import (
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Loss accounts for the records of one partition that a group will never be given.
type Loss struct {
	Deleted int64 `json:"deleted,omitzero"` // from the commit to the start of the log
	Skipped int64 `json:"skipped,omitzero"` // written below a commit that was beyond the end
	Passed  int64 `json:"passed,omitzero"`  // either of those, at commits that the group has since left

	Ago       time.Duration      `json:"ago,omitzero"`        // since there was last anything deleted or skipped at the commit, while any is counted
	AheadFrom lag.Natural[int64] `json:"ahead_from,omitzero"` // the end, when the commit was first seen beyond it

	Unread    int64 `json:"unread"`             // the first offset at or after the highest commit that is not known to be a marker or aborted; 0 for the commit
	Confirmed bool  `json:"confirmed,omitzero"` // it is known to be a record
}

// Total is the number of lost records.
func (l Loss) Total() int64 { return l.Deleted + l.Skipped + l.Passed }

// accountLoss compares this scrape with the one before. It reports whether the commit jumped over lost records.
func (r Row) accountLoss(now time.Duration, tick tick, backlog lag.Backlog) (jumped bool) {
	commit, committed := r.Commit.Get()
	previous, wasCommitted := r.LastCommit.Get()
	loss := &r.Loss
	if !committed || r.Group.Protocol == lag.Share {
		*loss = Loss{}
		return false
	}
	if loss.Ago += tick.watched; loss.Ago >= r.Topic.StallAfter {
		loss.Passed = 0
	}
	loss.Unread = max(loss.Unread, previous)

	if !wasCommitted || commit != previous {
		next := Loss{Passed: loss.Passed, Ago: loss.Ago, Unread: max(commit, min(r.High, backlog.End))}
		if wasCommitted && commit > previous {
			passed := loss.Skipped
			if deleted := r.deletedBefore(min(commit, backlog.Start)); loss.Deleted > 0 || deleted > 0 && r.wasOvertaken(now, tick, deleted, backlog) {
				passed += deleted
			}
			if jumped = passed > 0; jumped {
				next.Passed, next.Ago = next.Passed+passed, 0
			}
		}
		if backlog.Ahead {
			next.AheadFrom = loss.AheadFrom
		}
		*loss = next
	}
	if backlog.From == commit && backlog.Oldest >= loss.Unread {
		loss.Unread, loss.Confirmed = backlog.Oldest, backlog.Found || loss.Confirmed && backlog.Oldest == loss.Unread
	}

	// Streams purges right after it commits, so a commit read just before that is below the start with nothing lost.
	// And a member whose next commit is not yet due may have read what is gone.
	if loss.Deleted > 0 || r.seen && commit < r.last.Start && (r.owner == nil || !r.keepsUp(tick.watched)) {
		loss.Deleted = r.deletedBefore(backlog.Start)
	}
	switch from, wasAhead := loss.AheadFrom.Get(); {
	case backlog.Ahead && r.wasAhead && !wasAhead:
		loss.AheadFrom = lag.KnownNatural(r.last.End)
	case !backlog.Ahead && wasAhead:
		loss.Skipped = commit - from
	}
	if loss.Deleted+loss.Skipped > 0 || loss.Passed == 0 {
		loss.Ago = 0
	}
	if loss.Unread == commit {
		loss.Unread = 0
	}
	return jumped
}

// deletedBefore counts the offsets from the first unread one. A lone offset may have been a transaction's marker,
// and what a group always leaves uncommitted it has read.
func (r Row) deletedBefore(offset int64) int64 {
	n := offset - r.Loss.Unread
	if doubt := r.doubt(n, 0); n <= r.Topic.Remainder || n == 1 && !r.Loss.Confirmed || doubt == LastOffset || doubt == Collecting || doubt == Mirrored && r.HasMoved {
		return 0
	}
	return n
}

// keepsUp reports whether the group was prompt here so lately that it may have read everything since, and only
// not committed it yet.
func (r Row) keepsUp(later time.Duration) bool {
	since, ever := r.sincePrompt.Get()
	return ever && since+later <= r.CommitDue()
}

// wasOvertaken decides the hard case: between two scrapes the start passed the commit, and the commit moved on. Either
// the group read those records just in time, or it found them gone and reset itself. It is a loss only if the group was
// behind, and at twice its pace would not have got past them, or at four times not to where it now is.
func (r Row) wasOvertaken(now time.Duration, tick tick, deleted int64, backlog lag.Backlog) bool {
	const longestGap = 4 // intervals; over more, its pace may have been anything
	commit, gap := r.Commit.Or(0), now-r.seenAt
	purged := strings.HasSuffix(r.Topic.Name, "-repartition") ||
		slices.Contains([]int64{backlog.Start, r.last.Start}, commit) && !r.Stuck() && !r.Topic.expiring(gap)
	if !r.seen || purged || r.keepsUp(0) || gap > longestGap*tick.interval {
		return false
	}

	var reach float64
	pace, paced := r.Topic.fastest.Get()
	if gone := r.deletedBefore(r.last.Start); paced && float64(gone) > pace*(tick.interval+r.Stalled).Seconds() {
		return true // the last scrape already saw more gone than it can have read since that commit
	}
	switch produced := backlog.End - r.last.End; {
	case r.Loss.Passed > 0:
	case r.Stalled > r.CommitDue():
		if r.startMoved && r.last.Start <= r.Loss.Unread {
			return false // the start was creeping up on it, and it is as likely to have woken just before as just after
		}
	case paced:
		reach = pace * (gap + r.Stalled).Seconds()
	case r.Stalled == 0: // all that is known of its pace is that it may match the producers'
		reach = float64(produced)
	}
	return float64(deleted) > 2*reach || paced && float64(commit-r.LastCommit.Or(0)) > 4*reach
}

// expiring reports whether retention was due to reach the group's commits when they were last read, or in the time since.
func (t *GroupTopic) expiring(since time.Duration) bool {
	return t.lastExpiry.Or(since+1) <= since
}
