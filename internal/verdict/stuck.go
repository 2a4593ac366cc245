package verdict

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// standstill is the rule for stuck and blocked.
func (j *judge) standstill() finding {
	if len(j.stuck) == 0 {
		return finding{}
	}
	patience := j.Patience()
	sure := where(j.stuck, func(row tracker.Row) bool {
		return row.Doubt == tracker.NoDoubt && row.Grace == 0 && (j.wasPaged || row.Stalled >= patience)
	})
	f := finding{kind: lag.KindStuck, urgent: true, rows: j.stuck}
	if len(sure) > 0 {
		f.rows = sure
	}
	if own := where(f.rows, func(row tracker.Row) bool { return !isBlocked(row) }); len(own) > 0 {
		f.rows = own
	} else {
		f.kind = lag.KindBlocked
	}

	switch certain := where(f.rows, func(row tracker.Row) bool { return row.Doubt == tracker.NoDoubt }); {
	case len(certain) == 0:
		return f.excused(doubts[f.rows[0].Doubt])
	case j.mayHoldRecords():
		return f.excused("a Kafka Connect sink may hold records for days, and we have not yet seen how often this one commits")
	case len(sure) == 0:
		f.rows = certain
		return f.excused("we have not yet seen enough of how this group commits")
	}
	return f
}

func isBlocked(row tracker.Row) bool { return !row.Unowned && row.Backlog.Or(lag.Backlog{}).Blocked }

// mayHoldRecords is true of a sink whose tasks are there: one that fails leaves its group.
func (j *judge) mayHoldRecords() bool {
	return j.Policy.LearnWindow && !j.Habit.Period.IsKnown() && j.Members.Or(0) > 0 && j.IsConnectSink()
}

var doubts = map[tracker.Doubt]string{
	tracker.NotAssigned: "its consumers pick their own partitions, and may not be meant to read this one",
	tracker.NoNewRecord: "a consumer that starts at the end of the log commits nothing until a new record comes",
	tracker.LastOffset:  "some clients always rest one offset before the end",
	tracker.Mirrored:    "a group that MirrorMaker keeps in sync rests up to 100 offsets before the end",
}
