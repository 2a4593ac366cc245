package tracker

import (
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// LogsToScan returns the logs in which some commit's lag may be only transaction markers and aborted records.
// Once they have been fetched from, call [Tracker.SkipMarkers].
//
// If sampling, it takes only one large lag of each topic that has never been fetched from, and reports whether that
// left others out. Call it again for those: they can wait unless the sample shows transactions.
func (t *Tracker) LogsToScan(now time.Duration, sampling bool) (logs lag.Logs, more bool) {
	logs = lag.Logs{}
	sampled := map[*Topic]bool{}
	for row := range t.rows() {
		if row.Unread() == 0 || row.Group.Protocol == lag.Share {
			continue
		}
		stalled := row.stalledAfter(tickOver(now-row.seenAt, t.settings.Interval, row.missed))
		wanted, topic := row.suspect(stalled), row.Topic.Produced
		if wanted && row.canWait(stalled) {
			switch log := row.log(); {
			case log.Sampled || log.Transactional:
				wanted = log.Transactional
			case topic.sampled || topic.transactional:
				wanted = topic.transactional
			case sampling:
				wanted, more, sampled[topic] = !sampled[topic], more || sampled[topic], true
			}
		}
		if log := &row.log().Log; log.Inspect(max(row.resumesAt(), log.Start), wanted) {
			logs[row.ID()] = log
		}
	}
	return logs, more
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

// canWait spares a topic that has shown no transactions a download for each backlog, and at each commit of a slow group.
// It is looked at again only for a lag that could be one marker, and before a commit is called stuck.
func (r Row) canWait(stalled time.Duration) bool {
	return r.Unread() > 1 && stalled <= r.Group.Policy.StallAfter/2
}

// SkipMarkers measures the backlogs in the scanned logs from their first real record, and reports whether any changed.
func (t *Tracker) SkipMarkers(scanned lag.Logs) (changed bool) {
	if len(scanned) == 0 {
		return false
	}
	for p, log := range scanned {
		topic := t.topics[p.Topic]
		topic.sampled, topic.transactional = topic.sampled || log.Sampled, topic.transactional || log.Transactional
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
	if row.found || row.Commit != row.LastCommit || !row.Commit.IsKnown() || row.Unowned || row.Group.Protocol == lag.Share {
		return false
	}
	stalled := row.stalledAfter(tickOver(now-row.seenAt, t.settings.Interval, row.missed))
	return stalled > row.Group.Policy.StallAfter/2 && !row.Blocked() && row.Unread() > 0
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
