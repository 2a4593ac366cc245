package verdict

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// How long each kind of trouble must last, or stays open. The table in docs/incidents.md follows these.
const (
	lossStaysFor     = 15 * time.Minute
	lateFor          = 2 * time.Minute
	overTargetFor    = 5 * time.Minute
	abandonedFor     = 15 * time.Minute
	missingFor       = 10 * time.Minute
	aheadFor         = 5 * time.Minute
	fallingBehindFor = 10 * time.Minute
	hotFor           = 15 * time.Minute
)

// kinds are in the order in which one hides another. The urgent ones page.
var kinds = [...]struct {
	kind   lag.Kind
	urgent bool
	find   func(*hearing) finding
}{
	{lag.KindDataLost, true, (*hearing).dataLost},
	{lag.KindStuck, true, (*hearing).stuck},
	{lag.KindDataAtRisk, true, (*hearing).dataAtRisk},
	{lag.KindLate, true, (*hearing).late},
	{lag.Kind(lag.CauseKafka), false, (*hearing).heldByKafka},
	{lag.KindMissing, false, (*hearing).missing},
	{lag.KindAhead, false, func(h *hearing) finding { return h.withStatus(lag.Ahead, aheadFor) }},
	{lag.KindFallingBehind, false, (*hearing).fallingBehind},
	{lag.KindHotPartition, false, (*hearing).hotPartition},
	{lag.KindUnconfirmed, false, (*hearing).unconfirmed},
}

// A finding is one kind of trouble, and the partitions that show it. The zero finding is none.
type finding struct {
	Condition
	kind      lag.Kind
	urgent    bool
	rows      []tracker.Row
	byKafka   bool // Kafka's own trouble explains it
	undecided bool // while it is pending, the group is not known to be fine

	instead lag.Kind // the page that it would be
	excuse  string   // why it is not
}

// find collects the partitions that show a trouble. It is unknown while one that showed some cannot be read.
func (h *hearing) find(openAfter time.Duration, shows func(tracker.Row) bool) finding {
	f := finding{Condition: Condition{OpenAfter: openAfter, CloseAfter: h.confirm()}}
	for _, row := range h.rows {
		if !row.Known() {
			f.Unknown = f.Unknown || row.Overdue() || row.Late || row.Ahead
		} else if (!row.Topic.Abandoned || row.Ahead) && shows(row) {
			f.rows = append(f.rows, row)
		}
	}
	f.Present = len(f.rows) > 0
	return f
}

// confirm is for how long a stall must go on beyond what is allowed, and a recovery must last: a minute by default.
func (h *hearing) confirm() time.Duration { return h.Policy.StallAfter / 3 }

func (h *hearing) withStatus(status lag.Status, openAfter time.Duration) finding {
	return h.find(openAfter, func(row tracker.Row) bool { return Status(row) == status })
}

// dataLost lasts while the group stands below the start with records unread: each sweep of retention takes more.
func (h *hearing) dataLost() finding {
	f := h.withStatus(lag.DataLost, 0)
	f.CloseAfter, f.Present = lossStaysFor, slices.ContainsFunc(f.rows, func(row tracker.Row) bool {
		return row.NewlyLost > 0 || row.Loss.Ago == 0 && row.Stalled > 0
	})
	return f
}

// fallingBehind leaves out a delay that is usual at this hour, as after a nightly import.
func (h *hearing) fallingBehind() finding {
	return h.find(fallingBehindFor, func(row tracker.Row) bool {
		delay := row.ExtraDelay()
		return Status(row) == lag.FallingBehind && (!h.Policy.LearnTarget || delay > row.Topic.DelayAllowance(h.wall, delay).Allowed())
	})
}

func (h *hearing) missing() finding {
	return finding{Condition: Condition{Present: h.Expected && h.State == lag.Missing, OpenAfter: missingFor}}
}

// A hot partition holds this many records, and this share of its topic's lag.
const hotRecords, hotShare = 1000, 0.8

// hotPartition wants its records to wait measurably longer than is usual too.
func (h *hearing) hotPartition() finding {
	var (
		topic      *tracker.GroupTopic
		sum, count int64
	)
	return h.find(hotFor, func(row tracker.Row) bool {
		unread, usual := row.Unread(), row.Topic.DelayTarget-h.Policy.DelayTarget*5/6
		if unread <= hotRecords || !row.Owes || row.Stuck() || row.TimeLag.Or(usual+1) <= usual {
			return false
		}
		if topic != row.Topic {
			topic, sum, count = row.Topic, 0, 0
			for other := range h.RowsOf(topic) {
				sum, count = sum+other.Unread(), count+1
			}
		}
		return count > 1 && float64(unread) > hotShare*float64(sum)
	})
}

// unconfirmed is a stall that we cannot yet tell from a healthy group's pause. For a group that we have never seen
// commit, an old backlog is enough, so that it never passes for fine.
func (h *hearing) unconfirmed() finding {
	unseen := h.ActiveAt == 0 && !h.Resting
	f := h.find(h.confirm(), func(row tracker.Row) bool {
		backlog := row.Backlog().Or(lag.Backlog{})
		overtaken := h.AliveAt == 0 && backlog.Start-row.Commit.Or(backlog.Start) > max(h.Policy.ToleratedLag, 1)
		return row.Stuck() && !row.CatchingUp() || unseen && (overtaken || row.TimeLag.Or(0) > h.Policy.StallAfter)
	})
	f.instead, f.undecided, f.excuse = lag.KindStuck, unseen, "we have not yet seen enough of how this group commits"
	if owed := where(f.rows, func(row tracker.Row) bool { return row.Doubt == tracker.NoDoubt }); len(owed) > 0 {
		f.rows = owed
	} else if f.Present {
		f.excuse = doubts[f.rows[0].Doubt]
	}
	switch {
	case h.AliveAt == 0 && !h.Expected:
		f.OpenAfter = 0
	case h.Alarms[lag.KindStuck].Phase == Pending, // the page is about to come
		!h.Policy.LearnWindow && f.Present && f.rows[0].Owes && !f.rows[0].Stuck(): // the written window will tell
		f.OpenAfter = never
	case f.Present && h.justBack(f.rows[0].Topic.StallAfter):
		f.Present, f.Unknown = false, true
	case f.Present && h.mayHoldRecords(f.rows[0].Topic):
		f.excuse = holdsRecords
	}
	return f
}

var doubts = map[tracker.Doubt]string{
	tracker.NotAssigned: "its consumers pick their own partitions, and may not be meant to read this one",
	tracker.NoNewRecord: "a consumer that starts at the end of the log commits nothing until a new record comes",
	tracker.NeverRead:   "its members subscribe to other topics, and we have never seen them read this one",
	tracker.LastOffset:  "some clients always rest one offset before the end",
	tracker.Mirrored:    "a group that MirrorMaker keeps in sync rests up to 100 offsets before the end",
	tracker.Reread:      "its offsets were set back, and it has read these records before",
	tracker.StaleCommit: "it has read these records before",
	tracker.Collecting:  "it collects more records than these for a commit",
}

func where(rows []tracker.Row, keep func(tracker.Row) bool) []tracker.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row tracker.Row) bool { return !keep(row) })
}
