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

func (j *judge) rowsOf(topic *tracker.GroupTopic, keep func(tracker.Row) bool) []tracker.Row {
	if topic == nil {
		return nil
	}
	return where(slices.Collect(j.RowsOf(topic)), keep)
}

func where(rows []tracker.Row, keep func(tracker.Row) bool) []tracker.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row tracker.Row) bool { return !keep(row) })
}
