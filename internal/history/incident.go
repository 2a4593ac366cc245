package history

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// An Incident is one from its opening to its end. Its kind, cause, summary and action are the last at its highest
// severity. Once handed out, it never changes. Its JSON serves the store, the API and a replay alike.
type Incident struct {
	ID    string  `json:"id"`
	Of    Subject `json:"of"`
	Group string  `json:"group,omitempty"`
	Topic string  `json:"topic,omitempty"`
	Team  string  `json:"team,omitempty"`

	Kind    lag.Kind  `json:"kind"`
	Cause   lag.Cause `json:"cause"`
	Summary string    `json:"summary"`
	Action  string    `json:"action"`

	Began        time.Time            `json:"began"` // its trouble
	BeganEarlier bool                 `json:"began_earlier,omitzero"`
	Since        time.Time            `json:"since"`
	Closed       lag.Maybe[time.Time] `json:"closed"`
	Gone         bool                 `json:"gone,omitzero"` // it closed because its group was no longer reported
	Pages        []Page               `json:"pages"`
	Steps        []Step               `json:"steps"`
	StepsLeftOut int                  `json:"steps_left_out,omitzero"`

	Outage time.Time   `json:"outage,omitzero"` // the start of the one that it belongs to
	Shared string      `json:"outage_summary,omitzero"`
	Groups []*Incident `json:"groups,omitempty"` // of an outage
}

// A Subject is what an incident is about.
type Subject string

// The subjects.
const (
	OfGroup   Subject = "group"
	OfTopic   Subject = "topic"
	OfCluster Subject = "cluster"
	OfOutage  Subject = "outage" // several groups that stopped together
)

// A Page is a time for which an incident had severity 2.
type Page struct {
	From time.Time            `json:"from"`
	To   lag.Maybe[time.Time] `json:"to"`
}

// A Step is an incident as it opened, or as its kind, severity or cause changed.
type Step struct {
	At       time.Time    `json:"at"`
	Kind     lag.Kind     `json:"kind"`
	Severity lag.Severity `json:"severity"`
	Cause    lag.Cause    `json:"cause"`
	Summary  string       `json:"summary"`
	Action   string       `json:"action"`
}

const (
	mostSteps  = 12
	firstSteps = 4 // which stay when there are too many
)

// A key tells an incident from all others.
type key struct {
	of    Subject
	name  string // of its group or topic; the kind, for the cluster
	since int64
}

// ID is that of the incident which opened then. The name is a group's or a topic's, a kind for the cluster, or empty
// for an outage.
func ID(of Subject, name string, since time.Time) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", of, since.Unix(), name))
	return fmt.Sprintf("%x", sum[:6])
}

func (i *Incident) key() key {
	if i.Of == OfCluster {
		return key{i.Of, string(i.Kind), i.Since.Unix()}
	}
	return key{i.Of, i.Group + i.Topic, i.Since.Unix()}
}

// IsPaging reports whether its last page has not ended.
func (i *Incident) IsPaging() bool { return len(i.Pages) > 0 && !i.Pages[len(i.Pages)-1].To.IsKnown() }

// differs reports whether a report has anything to add.
func (i *Incident) differs(now *lag.Incident) bool {
	return i.Closed.IsKnown() || !i.lastStepIs(now) || i.Outage.IsZero() && !now.Outage.IsZero()
}

func (i *Incident) lastStepIs(now *lag.Incident) bool {
	n := len(i.Steps)
	return n > 0 && i.Steps[n-1].Kind == now.Kind && i.Steps[n-1].Severity == now.Severity && i.Steps[n-1].Cause == now.Cause
}

// following returns the incident after a report in which it is open.
func (i Incident) following(now *lag.Incident, at time.Time) *Incident {
	if len(i.Steps) == 0 {
		at = cmp.Or(now.Paged, now.Since)
	}
	if began := cmp.Or(now.Began, now.Since); i.Began.IsZero() || began.Before(i.Began) {
		i.Began, i.BeganEarlier = began, now.BeganEarlier
	}
	i.Outage, i.Shared = cmp.Or(i.Outage, now.Outage), cmp.Or(i.Shared, now.Shared)
	pages := now.Severity == lag.Page
	i.Closed, i.Gone = lag.Maybe[time.Time]{}, false
	i.setPaging(pages, lag.KnownIf(now.Paged, !now.Paged.IsZero()).Or(at))
	if i.lastStepIs(now) {
		return &i
	}
	if i.Steps = slices.Concat(i.Steps, []Step{{at, now.Kind, now.Severity, now.Cause, now.Summary, now.Action}}); len(i.Steps) > mostSteps {
		i.Steps, i.StepsLeftOut = slices.Delete(i.Steps, firstSteps, firstSteps+1), i.StepsLeftOut+1
	}
	if pages || len(i.Pages) == 0 {
		i.Kind, i.Cause, i.Summary, i.Action = now.Kind, now.Cause, now.Summary, now.Action
	}
	return &i
}

func (i Incident) closing(at time.Time, gone bool) *Incident {
	i.Closed, i.Gone = lag.Known(at), gone
	i.setPaging(false, at)
	return &i
}

func (i *Incident) setPaging(pages bool, at time.Time) {
	if pages == i.IsPaging() {
		return
	}
	i.Pages = slices.Clone(i.Pages)
	if last := len(i.Pages) - 1; !pages || last >= 0 && i.Pages[last].From.Equal(at) { // a page goes on when its group is reported again
		i.Pages[last].To = lag.KnownIf(at, !pages)
	} else {
		i.Pages = append(i.Pages, Page{From: at})
	}
}

// size is about what it takes in memory, in bytes.
func (i *Incident) size() int {
	size := 512 + len(i.Group) + 64*len(i.Pages)
	for _, s := range i.Steps {
		size += 96 + len(s.Summary)
	}
	return size
}
