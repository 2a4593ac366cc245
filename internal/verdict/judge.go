// Package verdict decides who is paged, and why. [Status] holds the rule for each status of a partition, and a [Judge]
// takes each group through the kinds of trouble in kinds.go. It does no I/O and reads no clock.
package verdict

import (
	"cmp"
	"maps"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// A Judgment is what the verdict on a group carries from one scrape to the next. Its JSON is part of the stored format.
// Durations that end in At are readings of the group's own clock.
type Judgment struct {
	Incident *lag.Incident      `json:"incident,omitempty"`
	Evidence string             `json:"evidence,omitempty"` // the last that was seen for its cause
	Alarms   map[lag.Kind]Alarm `json:"alarms,omitempty"`   // those that are not inactive

	Urgent   bool          `json:"urgent,omitzero"` // the incident is a page, or would be but for page: false
	UrgentAt time.Duration `json:"urgent_at,omitzero"`
	Excused  bool          `json:"excused,omitzero"` // it would be, were this another group or hour

	// The consumers may have been away as long as we were, so they get that long to show that they are back.
	Away   time.Duration `json:"away,omitzero"`
	AwayAt time.Duration `json:"away_at,omitzero"`

	Outage Outage `json:"outage,omitzero"`
	Most   int    `json:"most,omitzero"` // partitions that the incident has had at once

	Risk Risk `json:"risk,omitzero"`

	Began      int64  `json:"began,omitzero"`    // to work, or to work again, in Unix seconds; 0 if that was before we watched
	KnownAlive int64  `json:"alive_at,omitzero"` // the group's AliveAt in the scrape before
	ReplacedBy string `json:"replaced_by,omitempty"`

	name *name
}

// Clone returns a judgment that can go on without changing this one.
func (j Judgment) Clone() *Judgment {
	j.Alarms = maps.Clone(j.Alarms)
	return &j
}

// A Verdict is what one scrape makes of a group.
type Verdict struct {
	Severity lag.Maybe[lag.Severity]
	Incident *lag.Incident
	Outlook  lag.Outlook
}

// A Judge holds the judgments on one cluster's groups. The zero Judge has none.
type Judge struct {
	Cluster ClusterJudgments

	at         time.Duration            // the last scrape, on the monotonic clock
	troubledAt lag.Maybe[time.Duration] // the last in which Kafka held something back
	judgments  map[string]*Judgment
	troubled   []tracker.Row // reused for each group
}

// A hearing is one group in one scrape.
type hearing struct {
	*tracker.Group
	*Judgment
	*scrape
	rows []tracker.Row // those that may be in trouble
}

// A scrape is what all groups' hearings share.
type scrape struct {
	judge *Judge
	Cluster
	hearings  []hearing
	wall      time.Time
	hindered  map[*tracker.Group]hindrance
	meanwhile []string // the partitions of Kafka's own incidents

	// Made when first needed.
	outages map[*tracker.Group]Outage
	readers map[string][]*tracker.Group // by topic, those that could be a successor
}

// Decide returns the verdict on each group, Kafka's own incidents, and the events since the last scrape. Of a group it
// changes only Alarmed, and the history of one that takes another's place.
func (j *Judge) Decide(c Cluster) (verdicts []Verdict, incidents []lag.ClusterIncident, events []lag.Event) {
	s := &scrape{judge: j, Cluster: c, wall: c.Now.Wall, hearings: make([]hearing, len(c.Groups))}
	for i, g := range c.Groups {
		s.hearings[i] = hearing{Group: g, Judgment: j.of(g.Name), scrape: s}
		s.hearings[i].noteBeginning()
	}
	verdicts, incidents = make([]Verdict, len(c.Groups)), s.judgeCluster()
	for i := range s.hearings {
		h, v := &s.hearings[i], &verdicts[i]
		was := h.Incident
		if h.Readable {
			v.Severity = h.advance()
		} else if f := h.heldByKafka(); f.Present && !h.Urgent { // otherwise an open incident stays as it is, and none opens
			h.Incident = h.incidentOf(f)
		}
		if v.Incident, v.Outlook = h.Incident, h.outlook(); v.Incident != nil {
			v.Severity = lag.Known(v.Incident.Severity)
		}
		h.Alarmed, events = h.Urgent || h.ReplacedBy != "" || h.cannotCommit(), h.events(events, was)
	}
	return verdicts, incidents, events
}

// advance takes each kind of trouble one step on, and makes the incident of the gravest that is open. It returns the
// severity of a group that has none.
func (h *hearing) advance() lag.Maybe[lag.Severity] {
	if h.Unwatched > 0 {
		h.wait(h.Unwatched)
	}
	if h.survey(); len(h.rows) == 0 && len(h.Alarms) == 0 && h.Incident == nil && h.State != lag.Missing && h.hindered == nil {
		return lag.Known(lag.Fine)
	}
	excuse := h.excuse(h.Members.Or(1) == 0)
	if h.Excused && excuse == "" { // a job that has just started its run has yet to commit what waited for it
		for _, k := range kinds {
			if k.urgent || h.Incident != nil && h.Incident.Kind == lag.KindAbandoned {
				delete(h.Alarms, k.kind)
			}
		}
		h.wait(tracker.NoHistory)
	}
	var (
		worst                finding
		worsening, undecided bool
	)
	for _, k := range kinds {
		f := k.find(h)
		f.urgent = k.urgent
		if alarm := h.step(k.kind, f.Condition); alarm.IsOpen() && worst.kind == "" {
			if worst = f; worst.kind == "" {
				worst.kind = k.kind
			}
		} else if alarm.Phase == Pending {
			worsening, undecided = worsening || k.urgent, undecided || f.undecided
		}
	}
	if h.Urgent && worsening && !worst.urgent { // a page goes from one kind to the next without a pause
		worst = finding{kind: h.Incident.Kind, urgent: true}
	}
	worst = h.spare(worst, excuse)
	if worst.urgent && !h.Urgent {
		h.UrgentAt = h.Watched
	}
	h.Incident, h.Urgent = h.incidentOf(worst), worst.urgent
	return lag.KnownIf(lag.Fine, !undecided)
}

func (h *hearing) step(kind lag.Kind, c Condition) Alarm {
	alarm := h.Alarms[kind].Next(c, h.Elapsed)
	switch {
	case alarm.Phase == Inactive:
		delete(h.Alarms, kind)
	case h.Alarms == nil:
		h.Alarms = map[lag.Kind]Alarm{kind: alarm}
	default:
		h.Alarms[kind] = alarm
	}
	return alarm
}

// wait adds to the time that the consumers get to show that they are back.
func (h *hearing) wait(d time.Duration) {
	h.Away, h.AwayAt = max(h.Away-(h.Watched-h.AwayAt), 0)+d, h.Watched
}

// justBack reports whether they have not yet had that time, or what they are allowed if that is less. A written
// window is not lengthened.
func (h *hearing) justBack(allowed time.Duration) bool {
	return h.Policy.LearnWindow && h.Watched-h.AwayAt < min(h.Away, allowed)
}

// survey collects the partitions that may be in trouble. It passes over the topics that the group has left.
func (h *hearing) survey() {
	h.rows = h.judge.troubled[:0]
	for row := range h.Rows() {
		backlog, known := row.Backlog().Get()
		calm := known && row.Stalled == 0 && !row.Late && backlog.Lost == 0 && !backlog.Ahead && backlog.Unread <= hotRecords &&
			row.TimeLag.Or(0) <= min(h.Policy.DelayTarget, h.Policy.StallAfter) && row.Commit.Or(backlog.Start) >= backlog.Start
		if !calm && (!row.Topic.Abandoned || backlog.Ahead) {
			h.rows = append(h.rows, row)
		}
	}
	h.judge.troubled = h.rows
}

func (h *hearing) incidentOf(f finding) *lag.Incident {
	if f.kind == "" {
		h.Evidence, h.Outage, h.Most = "", Outage{}, 0
		return nil
	}
	incident, open := lag.Incident{Kind: f.kind, Severity: lag.Warning, Since: h.wall.UTC().Truncate(time.Second)}, h.Incident
	if f.urgent && !h.Policy.NoPage {
		incident.Severity = lag.Page
	}
	h.date(&incident, f)
	if h.Outage == (Outage{}) && f.urgent && f.kind == lag.KindStuck {
		h.Outage = h.outageOf(h.Group)
	}
	incident.Outage, incident.Shared, h.Most = h.Outage.Start, h.Outage.Sentence, max(h.Most, len(f.rows))
	d := h.diagnose(f)
	if open != nil {
		incident.Since, d = open.Since, h.reconsider(open, f, d)
	}
	h.Evidence = cmp.Or(d.evidence, h.Evidence)
	if d.kept && h.Evidence != "" {
		d.evidence = "earlier, " + h.Evidence
	}
	incident.Cause, incident.Summary, incident.Action = d.cause, h.summary(f, d), h.action(f, d.cause)
	if len(f.rows) == 0 && open != nil && open.Kind == lag.KindDataLost {
		incident.Summary = open.Summary
	}
	return &incident
}

func (j *Judge) of(group string) *Judgment {
	judgment := j.judgments[group]
	if judgment == nil {
		judgment = &Judgment{}
		j.Restore(group, judgment)
	}
	return judgment
}

// Saved returns the judgment on a group, if there is one.
func (j *Judge) Saved(group string) *Judgment { return j.judgments[group] }

// Restore takes up a saved judgment.
func (j *Judge) Restore(group string, saved *Judgment) {
	if j.judgments == nil {
		j.judgments = map[string]*Judgment{}
	}
	j.judgments[group] = saved
}

// Keep forgets the judgments on all other groups.
func (j *Judge) Keep(remembered func(group string) bool) {
	maps.DeleteFunc(j.judgments, func(group string, _ *Judgment) bool { return !remembered(group) })
}
