package verdict

import (
	"maps"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// A Verdict is what one scrape makes of a group.
type Verdict struct {
	Judgment tracker.Judgment // to keep in the group's record, for the next scrape
	Severity lag.Maybe[lag.Severity]
	Events   []lag.Event
}

// A judge looks at one group in one scrape.
type judge struct {
	*tracker.Group
	survey
	next     tracker.Judgment
	wall     time.Time
	interval time.Duration
	wasPaged bool
}

// Judge is one step of the state machine for a group's incident. It does not change the group.
func Judge(g *tracker.Group, wall time.Time, interval time.Duration) Verdict {
	j := judge{Group: g, next: g.Judgment, wall: wall, interval: interval, wasPaged: g.Judgment.Urgent}
	if g.Readable { // otherwise an open incident stays as it is, and none opens
		j.next.Since, j.survey = maps.Clone(j.next.Since), surveyOf(g, interval)
		j.advance(j.worstFinding())
	}

	v := Verdict{Judgment: j.next, Events: j.events()}
	switch {
	case j.next.Incident != nil:
		v.Severity = lag.Known(j.next.Incident.Severity)
	case g.Readable && !j.undecided:
		v.Severity = lag.Known(lag.Fine)
	}
	return v
}

// advance opens, changes, keeps or closes the incident.
func (j *judge) advance(worst finding) {
	open, window := j.next.Incident, j.Entry.Policy.StallAfter
	if j.stalling {
		j.next.StallingAt = j.Watched
	}
	stands := open != nil && worst.kind == open.Kind
	if stands || j.unreadTrouble || j.wasPaged && open.Kind != lag.KindDataLost && j.isLate() {
		j.next.UnwellAt = j.Watched
	}

	// A page outlasts the fits and starts of its consumer, and does not go back and forth between two kinds meanwhile.
	hold := max(min(time.Minute, window/3), min(j.CommitDue(j.interval)+j.interval, 2*time.Minute, window*2/3))
	switch calm := j.Watched-j.next.UnwellAt > hold && (!j.wasPaged || !j.overdue); {
	case open == nil, stands, worst.outranks(open.Kind, j.wasPaged):
	case calm, open.Kind == lag.KindDataLost && !j.unreadTrouble, worst.kind == lag.KindAbandoned:
	case worst.urgent && j.movesSteadily():
	case worst.urgent && (worst.kind == lag.KindStuck || worst.kind == lag.KindBlocked):
	default:
		return
	}
	if worst.kind == "" {
		j.next.Incident, j.next.Urgent = nil, false
		return
	}
	j.next.Incident, j.next.Urgent, j.next.UnwellAt = j.incidentOf(worst), worst.urgent, j.Watched
}

// movesSteadily reports whether no commit has stood still for long, lately.
func (j *judge) movesSteadily() bool {
	return !j.stalling && j.Watched-j.next.StallingAt >= min(2*time.Minute, j.Entry.Policy.StallAfter*2/3)
}

func (j *judge) incidentOf(f finding) *lag.Incident {
	incident := lag.Incident{Kind: f.kind, Severity: lag.Warning, Since: j.wall.UTC().Truncate(time.Second)}
	if f.urgent && !j.Policy.NoPage {
		incident.Severity = lag.Page
	}
	diagnosis := j.diagnose(f)
	incident.Cause, incident.Summary, incident.Action = diagnosis.cause, j.summary(f, diagnosis), action(f, diagnosis.cause)

	if open := j.next.Incident; open != nil {
		incident.Since = open.Since
		// What was once evident stays true when the evidence has gone.
		if open.Kind == f.kind && (len(f.rows) == 0 && f.kind == lag.KindDataLost || incident.Cause == lag.CauseUnknown && open.Cause != lag.CauseUnknown) {
			incident.Cause, incident.Action = open.Cause, open.Action
			if diagnosis.evidence == "" {
				incident.Summary = open.Summary
			}
		}
	}
	return &incident
}
