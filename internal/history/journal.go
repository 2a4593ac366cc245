package history

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The incidents that have ended share this much room, in bytes. The oldest warnings go first, and then the oldest pages.
const (
	journalRoom     = 2 << 20
	journalPerGroup = 768
	mostPages       = 500 // of one incident
)

// A journal puts incidents together from the reports in which they are open.
type journal struct {
	all     []*entry // in the order in which they opened
	open    []*entry
	byKey   map[key]*entry
	trimmed time.Time
}

type entry struct {
	*Incident
	seenIn int // the scrape
}

func (h *History) noteIncidents(report *lag.Report, now time.Time) {
	j := &h.journal
	for i := range report.Groups {
		if g := &report.Groups[i]; g.Incident != nil {
			h.see(OfGroup, g.Name, g.Team, g.Incident, now)
		}
	}
	for i := range report.Topics {
		if t := &report.Topics[i]; t.Incident != nil {
			h.see(OfTopic, t.Name, t.Team, t.Incident, now)
		}
	}
	for _, c := range report.Incidents {
		h.see(OfCluster, string(c.Kind), "", &lag.Incident{Kind: c.Kind, Severity: lag.Page, Since: c.Since, Summary: c.Summary, Action: c.Action}, now)
	}

	wereOpen := len(j.open)
	j.open = slices.DeleteFunc(j.open, func(e *entry) bool {
		if e.seenIn != h.scrape {
			g := h.groups[e.Group]
			e.Incident = e.closing(now, e.Of == OfGroup && (g == nil || g.seenIn != h.scrape))
		}
		return e.Closed.IsKnown()
	})
	if !h.replay && (len(j.open) < wereOpen || now.Sub(j.trimmed).Abs() >= time.Hour) {
		h.trimJournal(now)
	}
}

// see takes in an incident that is open.
func (h *History) see(of Subject, name, team string, incident *lag.Incident, now time.Time) {
	j, k := &h.journal, key{of, name, incident.Since.Unix()}
	e := j.byKey[k]
	if e == nil {
		e = &entry{Incident: &Incident{ID: ID(of, name, incident.Since), Of: of, Team: team, Since: incident.Since, Pages: []Page{}}}
		switch of {
		case OfGroup:
			e.Group = name
		case OfTopic:
			e.Topic = name
		}
		j.add(k, e)
	} else if e.Closed.IsKnown() {
		j.open = append(j.open, e)
	}
	if e.seenIn = h.scrape; !e.differs(incident) {
		return
	}
	if e.Incident = e.following(incident, now); len(e.Pages) > mostPages && !h.replay {
		h.noteDropped(e.Pages[0].To.Or(now))
		e.Pages = e.Pages[1:]
	}
}

func (j *journal) add(k key, e *entry) {
	if j.all, j.byKey[k] = append(j.all, e), e; !e.Closed.IsKnown() {
		j.open = append(j.open, e)
	}
}

func (h *History) noteDropped(end time.Time) {
	if end.After(h.coverage.Dropped) {
		h.coverage.Dropped = end
	}
}

func (h *History) trimJournal(now time.Time) {
	j, excess := &h.journal, -journalRoom-journalPerGroup*len(h.groups)
	j.trimmed = now
	j.drop(func(e *entry) bool {
		old := now.Sub(e.Closed.Or(now)) > Kept
		if !old {
			excess += e.size()
		}
		return old
	})
	for _, pagesToo := range []bool{false, true} {
		j.drop(func(e *entry) bool {
			if excess <= 0 || len(e.Pages) > 0 && !pagesToo {
				return false
			}
			excess -= e.size()
			h.noteDropped(e.Closed.Or(now))
			return true
		})
	}
}

// drop asks about each incident that has ended, oldest first.
func (j *journal) drop(unwanted func(*entry) bool) {
	j.all = slices.DeleteFunc(j.all, func(e *entry) bool {
		if !e.Closed.IsKnown() || !unwanted(e) {
			return false
		}
		delete(j.byKey, e.key())
		return true
	})
}

// Incidents returns all that are kept, in the order in which they opened.
func (h *History) Incidents() []*Incident {
	h.mu.Lock()
	defer h.mu.Unlock()
	incidents := make([]*Incident, len(h.journal.all))
	for i, e := range h.journal.all {
		incidents[i] = e.Incident
	}
	return incidents
}
