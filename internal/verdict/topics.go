package verdict

import (
	"cmp"
	"fmt"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// The Topics section of docs/incidents.md follows these.
const (
	shortestSilence = 15 * time.Minute
	night           = 4 * time.Hour // a daily rest that may go on through a weekend
	weekend         = 48 * time.Hour

	floodFactor  = 4   // times what is usual
	floodLetters = 10  // in one window, unless they are most of the source's records
	smallShare   = 0.1 // of the source's records, below which a flood that lasts for days becomes usual
)

// A TopicJudgment is what the verdict on a topic carries from one scrape to the next. Its JSON is part of the stored format.
type TopicJudgment struct {
	Alarm    Alarm         `json:"alarm"`
	Incident *lag.Incident `json:"incident,omitempty"`
	Flood    tracker.Burst `json:"flood,omitzero"` // of dead letters, since the incident's first
}

// A TopicJudge holds the judgments on those of one cluster's topics that are in trouble. The zero TopicJudge has none.
type TopicJudge struct {
	judgments map[string]TopicJudgment
}

// A topicHearing is one topic in one scrape.
type topicHearing struct {
	*tracker.Watch
	TopicJudgment
	*scrape
}

// Decide puts the verdict on each watch into the report of the same index, and returns the events since the last
// scrape. Of a watch it changes only Alarmed.
func (j *TopicJudge) Decide(watches []*tracker.Watch, reports []lag.TopicReport, c Cluster) (events []lag.Event) {
	s := scrape{Cluster: c, wall: c.Now.Wall}
	for i, w := range watches {
		if !w.Judged {
			continue
		}
		h := topicHearing{w, j.judgments[w.Name], &s}
		was := h.TopicJudgment
		if reports[i].TopicVerdict = h.advance(); h.TopicJudgment != was {
			j.Restore(w.Name, h.TopicJudgment)
			events = h.events(events, was.Incident)
		}
	}
	return events
}

func (h *topicHearing) advance() lag.TopicVerdict {
	v := lag.TopicVerdict{Watched: true, DeadLetters: h.DeadLetters, Team: h.Team, LastRecord: lag.KnownIf(h.LastRecord, h.Exact)}
	var c Condition
	kind := lag.KindDeadLetters
	if h.DeadLetters {
		if c = h.flood(); h.Source != nil {
			v.Source = h.Source.Name
		}
	} else {
		v.UsualGap, v.SilentAfter = lag.KnownIf(h.Usual.Usual, h.HasRhythm()), h.silentAfter()
		kind, c = lag.KindSilent, h.silence(v.SilentAfter)
	}
	switch {
	case h.Incident != nil && h.Incident.Kind != kind: // its entry has changed
		h.Alarm = Alarm{}
	case h.Readable:
		h.Alarm = h.Alarm.Next(c, h.Elapsed)
	}
	switch {
	case !h.Alarm.IsOpen():
		h.Incident, h.Flood = nil, tracker.Burst{}
		v.Severity = lag.KnownIf(lag.Fine, h.Readable && !c.Unknown)
	case h.Readable:
		h.Incident = h.incidentOf(kind, v.SilentAfter)
	}
	if h.Alarmed = h.isTrouble(v.SilentAfter); h.Incident != nil {
		v.Incident, v.Severity = h.Incident, lag.Known(h.Incident.Severity)
	}
	return v
}

// confirm is for how long a flood must last, and its end: as for a group, but a minute at most.
func (h *topicHearing) confirm() time.Duration { return min(h.Window/3, time.Minute) }

// isTrouble reports whether what goes on must not become a precedent.
func (h *topicHearing) isTrouble(silentAfter lag.Maybe[time.Duration]) bool {
	if h.DeadLetters {
		share, known := h.share(h.Flood)
		return h.Incident != nil && (!known || share >= smallShare)
	}
	return h.Incident != nil || h.Doubtful && h.Gap() > silentAfter.Or(never)
}

// silentAfter is the longest gap that is no incident.
func (h *topicHearing) silentAfter() lag.Maybe[time.Duration] {
	if h.Entry.SilentAfter > 0 || h.Entry.NeverSilent || h.MayRest || !h.HasRhythm() {
		return lag.KnownIf(h.Entry.SilentAfter, h.Entry.SilentAfter > 0)
	}
	allowed := max(shortestSilence, h.Usual.Allowed())
	// Until a week is known, a topic that rests at night may rest all weekend. In some time zone it is then Saturday or Sunday.
	morning := time.Unix(h.LastRecord, 0).Add(h.Usual.Usual + 6*time.Hour).UTC().Weekday()
	if h.Rhythm() < 7*24*time.Hour && h.Usual.Usual >= night && (morning == time.Saturday || morning == time.Sunday) {
		allowed += weekend
	}
	return lag.Known(allowed)
}

// untried reports whether a record has had no time to come since first sight. Until then, a producer's slow clock
// would look like a silence.
func (h *topicHearing) untried() bool {
	return h.LastRecord < h.FirstSeen && h.Watched < min(h.confirm()+2*h.Usual.Period, shortestSilence)
}

func (h *topicHearing) silence(after lag.Maybe[time.Duration]) Condition {
	c := Condition{Holds: !h.Entry.NeverSilent && h.Gap() > cmp.Or(h.Entry.SilentAfter, shortestSilence)}
	switch overdue := h.Gap() > after.Or(never); {
	case h.ReadsPast():
		c.Unknown = h.Gap() > shortestSilence
	case overdue:
		c.Unknown = h.Doubtful || h.untried()
		c.Present = !c.Unknown
	}
	return c
}

// usualLetters is what the topic may get in a window. What it got at first sight does not excuse the loss of most records.
func (h *topicHearing) usualLetters() (letters int64, mostOfSource bool) {
	share, known := h.share(h.Burst())
	if mostOfSource = known && share >= 0.5; mostOfSource {
		return h.Volume.Usual(), true
	}
	return max(h.Volume.Usual(), h.Volume.Level), false
}

func (h *topicHearing) flood() Condition {
	c := Condition{OpenAfter: h.confirm(), CloseAfter: h.confirm(), Unknown: h.Alarm.IsOpen() && !h.Counted()}
	offsets := h.Letters()
	if offsets <= tracker.FewLetters {
		return c
	}
	if h.ReadsPast() {
		c.Unknown = true
		return c
	}
	usual, mostOfSource := h.usualLetters()
	records, _ := h.Records(offsets)
	c.Holds = records > tracker.FewLetters && offsets > usual*floodFactor/2
	c.Present = c.Holds && offsets > usual*floodFactor && (records >= floodLetters || mostOfSource)
	return c
}

// share is the part of the source's records that became dead letters. It is over 1 while a backlog is thrown away.
func (h *topicHearing) share(b tracker.Burst) (share float64, known bool) {
	if h.Source == nil || !h.Source.Readable {
		return 0, false
	}
	letters, _ := h.Records(b.Letters)
	source, _ := h.Source.Records(b.Source)
	return float64(letters) / float64(max(source, 1)), true
}

func (h *topicHearing) incidentOf(kind lag.Kind, silentAfter lag.Maybe[time.Duration]) *lag.Incident {
	incident := lag.Incident{Kind: kind, Severity: lag.Warning, Since: h.wall.UTC().Truncate(time.Second), Action: topicActions[kind]}
	if h.Entry.Page {
		incident.Severity, incident.Paged = lag.Page, incident.Since
	}
	if open := h.Incident; open != nil {
		if incident.Since, incident.Summary = open.Since, open.Summary; open.Severity == incident.Severity {
			incident.Paged = open.Paged
		}
	}
	switch {
	case kind == lag.KindSilent:
		incident.Summary = h.silenceSummary(silentAfter)
	case h.Incident == nil:
		h.Flood = h.Burst()
		incident.Summary = h.floodSummary()
	default:
		if h.Flood.Letters += h.Added; h.Source != nil {
			h.Flood.Source += h.Source.Added
		}
		if h.Added > 0 { // once the flood has ended, its share stays what it was
			incident.Summary = h.floodSummary()
		}
	}
	if incident.Began = time.Unix(h.Flood.Since, 0).UTC(); kind == lag.KindSilent {
		incident.Began, incident.BeganEarlier = time.Unix(h.LastRecord, 0).UTC(), !h.Exact
	}
	return &incident
}

func (h *topicHearing) events(events []lag.Event, was *lag.Incident) []lag.Event {
	e := lag.Event{At: h.wall, Topic: h.Name, Team: h.Team, Incident: h.Incident}
	switch is := h.Incident; {
	case was == nil && is != nil:
		e.Name, e.Summary = lag.IncidentOpened, fmt.Sprintf("Topic %q has an incident, %s: %s", h.Name, is.Kind, asClause(is.Summary))
	case was != nil && is == nil:
		e.Name, e.Incident = lag.IncidentClosed, was
		e.Summary = fmt.Sprintf("Topic %q is out of its incident, %s, after %s.", h.Name, was.Kind, span(max(h.wall.Sub(was.Since), 0)))
	case was != nil && was.Severity != is.Severity:
		e.Name, e.Summary = lag.IncidentChanged, fmt.Sprintf("Topic %q still has an incident, %s: %s", h.Name, is.Kind, asClause(is.Summary))
	default:
		return events
	}
	return append(events, e)
}

// Dropped tells of the incidents whose topics are no longer watched.
func (j *TopicJudge) Dropped(watches []*tracker.Watch, wall time.Time) (events []lag.Event) {
	for _, w := range watches {
		if open := j.judgments[w.Name].Incident; open != nil {
			events = append(events, lag.Event{
				Name: lag.IncidentClosed, At: wall, Topic: w.Name, Team: w.Team, Incident: open,
				Summary: fmt.Sprintf("Topic %q is no longer watched, which ends its incident, %s.", w.Name, open.Kind),
			})
		}
		delete(j.judgments, w.Name)
	}
	return events
}

// Troubled reports whether a topic's alarm is pending or open.
func (j *TopicJudge) Troubled(topic string) bool { return j.judgments[topic].Alarm.Phase != Inactive }

// Saved returns the judgment on a topic, which is zero unless it is in trouble.
func (j *TopicJudge) Saved(topic string) TopicJudgment { return j.judgments[topic] }

// Restore takes up a judgment.
func (j *TopicJudge) Restore(topic string, saved TopicJudgment) {
	switch {
	case saved == TopicJudgment{}:
		delete(j.judgments, topic)
	case j.judgments == nil:
		j.judgments = map[string]TopicJudgment{topic: saved}
	default:
		j.judgments[topic] = saved
	}
}
