package verdict

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// How long each kind of trouble must last, or is kept open. The table in docs/incidents.md follows these.
const (
	lossStaysFor     = 15 * time.Minute
	riskWithin       = 4 * time.Hour
	lateFor          = 5 * time.Minute
	abandonedFor     = 15 * time.Minute
	missingFor       = 10 * time.Minute
	aheadFor         = 5 * time.Minute
	fallingBehindFor = 10 * time.Minute
	hotFor           = 15 * time.Minute
)

// gravestFirst is the order in which one kind of trouble hides another.
var gravestFirst = []lag.Kind{
	lag.KindDataLost, lag.KindStuck, lag.KindBlocked, lag.KindDataAtRisk, lag.KindLate,
	lag.KindAbandoned, lag.KindMissing, lag.KindAhead, lag.KindFallingBehind, lag.KindHotPartition, lag.KindUnconfirmed,
}

// A finding is trouble that has lasted long enough for an incident. The zero finding is none.
type finding struct {
	kind   lag.Kind
	urgent bool
	rows   []tracker.Row

	instead lag.Kind // the page that it would be
	excuse  string   // why it is not
}

func (f finding) outranks(open lag.Kind, urgent bool) bool {
	return f.kind != "" && (f.urgent || !urgent) && slices.Index(gravestFirst, f.kind) < slices.Index(gravestFirst, open)
}

// worstFinding runs the clock of every rule, and returns the gravest finding.
func (j *judge) worstFinding() finding {
	var worst finding
	consider := func(f finding) {
		if f.kind != "" && (worst.kind == "" || f.outranks(worst.kind, false)) {
			worst = f
		}
	}
	for _, f := range []finding{j.dataLost(), j.standstill(), j.dataAtRisk(), j.lateness()} {
		consider(f)
	}
	var sign string
	if worst.kind != "" {
		sign = j.sign()
	}
	abandoned := sign != "" && j.Members.Or(0) == 0
	// A job that has just started its run has yet to commit what waited for it.
	if at, was := j.next.ExcusedAt.Get(); sign != "" {
		j.next.ExcusedAt = lag.Known(j.Watched)
	} else if was && worst.urgent && j.Watched-at < j.Patience() && !j.Expected {
		sign = "it has only just come to life"
	}
	switch due := j.lasted(lag.KindAbandoned, abandoned, abandonedFor); {
	case due, abandoned && j.next.Incident != nil:
		worst = worst.excused(sign)
		worst.kind = lag.KindAbandoned
	case abandoned:
		worst = finding{}
	case sign != "":
		worst = worst.excused(sign)
	}

	warn := func(kind lag.Kind, applies bool, wait time.Duration, rows []tracker.Row) {
		if j.lasted(kind, applies, wait) {
			consider(finding{kind: kind, rows: rows})
		}
	}
	hot := j.hotPartitions()
	warn(lag.KindMissing, j.Expected && j.State == lag.Missing, missingFor, nil)
	warn(lag.KindAhead, len(j.ahead) > 0, aheadFor, j.ahead)
	warn(lag.KindFallingBehind, len(j.fallingBehind) > 0, fallingBehindFor, j.fallingBehind)
	warn(lag.KindHotPartition, len(hot) > 0, hotFor, hot)
	return worst
}

// excused turns a page into the warning that says why it is none.
func (f finding) excused(why string) finding {
	if f.instead == "" {
		f.instead = f.kind
	}
	f.kind, f.urgent, f.excuse = lag.KindUnconfirmed, false, why
	return f
}

// lasted keeps the clock of one kind of trouble.
func (j *judge) lasted(kind lag.Kind, applies bool, wait time.Duration) bool {
	if !applies {
		delete(j.next.Since, kind)
		return false
	}
	since, running := j.next.Since[kind]
	if !running {
		if since = j.Watched; j.next.Since == nil {
			j.next.Since = map[lag.Kind]time.Duration{}
		}
		j.next.Since[kind] = since
	}
	return j.Watched-since >= wait
}

func (j *judge) dataLost() finding {
	if j.newLoss {
		j.next.LostAt = lag.Known(j.Watched)
	}
	if at, ever := j.next.LostAt.Get(); ever && j.Watched-at < lossStaysFor {
		return finding{kind: lag.KindDataLost, urgent: true, rows: j.lost}
	}
	j.next.LostAt = lag.Maybe[time.Duration]{}
	return finding{}
}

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

// dataAtRisk asks whether retention gains on the commit. A backfill from the start of a log has no headroom at first,
// and is safe if it reads faster than the log expires.
func (j *judge) dataAtRisk() finding {
	var (
		topic   *tracker.GroupTopic
		nearest lag.Expiry
	)
	for _, t := range j.Topics {
		expiry, known := t.ExpiryOfOwed.Get()
		drainsInTime := t.CatchUpTime.IsKnown() && t.CatchUpTime.Or(0) < expiry.In
		if known && !t.Abandoned && expiry.In < riskWithin && expiry.Used > 0.5 && !drainsInTime && (topic == nil || expiry.In < nearest.In) {
			topic, nearest = t, expiry
		}
	}
	rows := j.rowsOf(topic, func(row tracker.Row) bool {
		// Records that were old when they came are at no risk from a consumer that keeps up.
		return (row.Doubt == tracker.NoDoubt || row.Doubt == tracker.Collecting) && (row.Late || row.Stalled > j.CommitDue(j.interval) || row.Waiting)
	})
	if len(rows) == 0 || j.commitsBefore(nearest.In, rows) {
		j.next.Risk = tracker.Risk{}
		return finding{}
	}

	risk := &j.next.Risk
	since, running := risk.Since.Get()
	if span := j.Watched - since; !running || span >= min(j.Entry.Policy.StallAfter, 3*time.Minute) {
		gained := risk.Headroom - nearest.In
		// Once it is found to close in, only a gain on retention ends the incident.
		closing := running && gained >= 0 && (risk.Closing || nearest.In.Seconds()*span.Seconds() <= riskWithin.Seconds()*gained.Seconds())
		*risk = tracker.Risk{Since: lag.Known(j.Watched), Headroom: nearest.In, Closing: closing}
	}
	if !risk.Closing {
		return finding{}
	}
	return finding{kind: lag.KindDataAtRisk, urgent: true, rows: rows}
}

// commitsBefore reports whether the group is between two runs, and the next is due in time.
func (j *judge) commitsBefore(expiry time.Duration, rows []tracker.Row) bool {
	period := j.Habit.Period.Or(j.Suspected())
	return period > time.Minute && !slices.ContainsFunc(rows, func(row tracker.Row) bool {
		return row.Late && row.Delay > period || row.Stalled > period*5/4 || period-row.Stalled > expiry
	})
}

func (j *judge) lateness() finding {
	late := &j.next.Late
	switch {
	case len(j.late) == 0:
		*late = tracker.Lateness{}
		return finding{}
	case j.draining:
		late.For = max(late.For-j.Elapsed, 0)
	default:
		late.For = min(late.For+j.Elapsed, lateFor)
	}
	if late.FromAge == 0 || j.Habit.Age < late.FromAge {
		late.FromAge = j.Habit.Age
	}
	if j.isLate() && (late.For >= lateFor || j.wasPaged && j.movesSteadily()) {
		return finding{kind: lag.KindLate, urgent: true, rows: where(j.late, func(row tracker.Row) bool { return !row.Topic.Draining })}
	}
	return finding{}
}

// isLate reports whether the group is over its target and not draining. A target that nobody wrote is no reason to
// page, so then its delay must also be far above its usual one, or keep growing.
func (j *judge) isLate() bool {
	if len(j.late) == 0 || j.draining {
		return false
	}
	target, age := j.Policy.DelayTarget, j.Habit.Age
	return !j.Policy.LearnTarget || slices.ContainsFunc(j.late, func(row tracker.Row) bool {
		far := j.Habit.Delay.IsKnown() && row.Delay > target+max(target, 2*time.Minute)
		grown := age-j.next.Late.FromAge > time.Minute+2*lag.Tolerance(j.Entry.Policy.DelayTarget, age)
		return far || grown && (row.Topic.Trend == tracker.Growing || j.wasPaged)
	})
}

// hotPartitions returns those that hold most of their topic's lag, and have waited measurably longer than is usual.
func (j *judge) hotPartitions() (hot []tracker.Row) {
	const fewest, share = 1000, 0.8
	usual := j.Policy.DelayTarget - j.Entry.Policy.DelayTarget*5/6
	for _, topic := range j.Topics {
		var (
			worst           tracker.Row
			most, sum, rows int64
		)
		for row := range j.RowsOf(topic) {
			unread := row.Backlog.Or(lag.Backlog{}).Unread
			if sum, rows = sum+unread, rows+1; unread > most {
				worst, most = row, unread
			}
		}
		if rows > 1 && most > fewest && float64(most) > share*float64(sum) && !topic.Abandoned &&
			worst.Doubt == tracker.NoDoubt && !worst.Stuck() && worst.TimeLag.Or(usual+1) > usual {
			hot = append(hot, worst)
		}
	}
	return hot
}

func (j *judge) rowsOf(topic *tracker.GroupTopic, keep func(tracker.Row) bool) []tracker.Row {
	if topic == nil {
		return nil
	}
	return where(slices.Collect(j.RowsOf(topic)), keep)
}

func where(rows []tracker.Row, keep func(tracker.Row) bool) []tracker.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row tracker.Row) bool { return !keep(row) })
}
