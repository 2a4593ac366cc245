package tracker

import (
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// LogsToScan returns the logs in which some commit's lag may be only transaction markers and aborted records.
// Once they have been fetched from, call [Tracker.SkipMarkers].
func (t *Tracker) LogsToScan(now time.Duration) lag.Logs {
	logs := lag.Logs{}
	for row := range t.rows() {
		backlog, known := row.Backlog().Get()
		if !known || backlog.Unread == 0 || row.Group.Protocol == lag.Share {
			continue
		}
		stalled := row.stalledAfter(tickOver(now-row.seenAt, t.settings.Interval, row.missed))
		if log := &row.log().Log; log.Inspect(backlog.From, row.suspect(stalled) && row.worthFetching(stalled, log, backlog)) {
			logs[row.ID()] = log
		}
	}
	return logs
}

// suspect reports whether the row has waited long enough at one commit that its lag might be nothing but markers.
// One with no time lag may have.
func (r Row) suspect(stalled time.Duration) bool {
	if r.seen && r.LastCommit != r.Commit {
		return false
	}
	policy := r.Group.Policy
	timeLag, timed := r.TimeLag.Get()
	return !timed || timeLag > lag.Tolerance(policy.DelayTarget, timeLag) || stalled > policy.StallAfter/2
}

// worthFetching spares a log that has shown no transactions a download at each commit of a slow group. It is looked at
// again only for a lag that could be one marker, and before a commit is called stuck.
func (r Row) worthFetching(stalled time.Duration, log *lag.Log, backlog lag.Backlog) bool {
	return !log.ShowsNoTransactions() || backlog.Unread == 1 || stalled > r.Group.Policy.StallAfter/2
}

// SkipMarkers measures the backlogs in the scanned logs from their first real record, and reports whether any changed.
func (t *Tracker) SkipMarkers(scanned lag.Logs) (changed bool) {
	if len(scanned) == 0 {
		return false
	}
	for row := range t.rows() {
		if before, known := row.Backlog().Get(); known && row.Group.Protocol != lag.Share && scanned[row.ID()] != nil {
			after := scanned[row.ID()].Refine(before)
			row.setBacklog(lag.Known(after))
			changed = changed || after.Oldest != before.Oldest
		}
	}
	return changed
}

// mayBeBlocked reports whether a member has stood for a while before records that no scan has looked at.
func (t *Tracker) mayBeBlocked(row Row, now time.Duration) bool {
	if row.Commit != row.LastCommit || !row.Commit.IsKnown() || row.Unowned || row.Group.Protocol == lag.Share {
		return false
	}
	backlog, known := row.Backlog().Get()
	stalled := row.stalledAfter(tickOver(now-row.seenAt, t.settings.Interval, row.missed))
	return known && stalled > row.Group.Policy.StallAfter/2 && !backlog.Found && !backlog.Blocked && backlog.Unread > 0
}

// Unscanned returns the partitions on which only the last stable offset can tell whether a group is blocked.
func (t *Tracker) Unscanned(now time.Duration) []lag.Partition {
	partitions := map[lag.Partition]bool{}
	for row := range t.rows() {
		if t.mayBeBlocked(row, now) {
			partitions[row.ID()] = true
		}
	}
	return slices.Collect(maps.Keys(partitions))
}

// SeeStable takes in those last stable offsets. A commit may stand before the marker of the transaction before.
func (t *Tracker) SeeStable(now time.Duration, stable map[lag.Partition]int64) {
	for row := range t.rows() {
		if t.mayBeBlocked(row, now) {
			backlog, _ := row.Backlog().Get()
			offset, answered := stable[row.ID()]
			row.blocked = answered && offset < backlog.End && offset >= backlog.Oldest && offset <= backlog.Oldest+1 || !answered && row.wasBlocked
		}
	}
}
