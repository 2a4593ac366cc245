package replay

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// An Incident is one that the receiver would have had. Its kind, cause and summary are the last at its highest severity.
type Incident struct {
	Group   string               `json:"group,omitempty"`
	Topic   string               `json:"topic,omitempty"`
	Team    string               `json:"team,omitempty"`
	Kind    lag.Kind             `json:"kind"`
	Cause   lag.Cause            `json:"cause"`
	Summary string               `json:"summary"`
	Since   time.Time            `json:"since"`
	Closed  lag.Maybe[time.Time] `json:"closed"`
	Pages   []Page               `json:"pages"`
}

// A Page is a time for which an incident had severity 2.
type Page struct {
	From time.Time            `json:"from"`
	To   lag.Maybe[time.Time] `json:"to"`
}

// A journal puts incidents together from their events.
type journal struct {
	all  []Incident
	open map[string]int // by group
}

func (j *journal) note(events []lag.Event) {
	for _, e := range events {
		if e.Incident == nil {
			continue
		}
		at, open := j.open[e.Group]
		if !open {
			if at = len(j.all); j.open == nil {
				j.open = map[string]int{}
			}
			j.all, j.open[e.Group] = append(j.all, Incident{Group: e.Group, Team: e.Team, Since: e.Incident.Since, Pages: []Page{}}), at
		}
		if j.all[at].follow(e); e.Name == lag.IncidentClosed {
			delete(j.open, e.Group)
		}
	}
}

func (i *Incident) follow(e lag.Event) {
	now, closed := e.At.UTC(), e.Name == lag.IncidentClosed
	pages, paged := !closed && e.Incident.Severity == lag.Page, len(i.Pages) > 0 && !i.Pages[len(i.Pages)-1].To.IsKnown()
	switch {
	case pages && !paged:
		i.Pages = append(i.Pages, Page{From: now})
	case paged && !pages:
		i.Pages[len(i.Pages)-1].To = lag.Known(now)
	}
	if i.Closed = lag.KnownIf(now, closed); pages || !closed && len(i.Pages) == 0 {
		i.Kind, i.Cause, i.Summary = e.Incident.Kind, e.Incident.Cause, e.Incident.Summary
	}
}
