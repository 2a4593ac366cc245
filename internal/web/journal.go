package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
)

// pastIncidents returns the newest first. Like events they outlast their groups, so any name may be asked for.
// An outage is one of them, unless one group is.
func (s *Site) pastIncidents(query url.Values) ([]*history.Incident, error) {
	since, err := sinceOf(query, s.clock().Wall, history.Kept)
	fits := func(key, value string) bool { return query.Get(key) == "" || strings.EqualFold(query.Get(key), value) }
	incidents := slices.DeleteFunc(s.history.Incidents(), func(i *history.Incident) bool {
		return !fits("group", i.Group) || !fits("topic", i.Topic) || !fits("team", i.Team) || i.Closed.Or(since).Before(since)
	})
	if query.Get("group") == "" {
		incidents = history.FoldOutages(incidents)
	}
	slices.Reverse(incidents)
	return incidents, err
}

func (s *Site) incidentsOf(group string) []*history.Incident {
	incidents := slices.DeleteFunc(s.history.Incidents(), func(i *history.Incident) bool { return i.Of != history.OfGroup || i.Group != group })
	slices.Reverse(incidents)
	return incidents
}

func (s *Site) findIncident(id string) (*history.Incident, error) {
	all := s.history.Incidents()
	for _, i := range slices.Concat(all, history.FoldOutages(all)) {
		if i.ID == id {
			return i, nil
		}
	}
	return nil, fmt.Errorf("incident %q is not on record: incidents are kept for five weeks, by the shard that had them", id)
}

func (s *Site) incidentsJSON(r *http.Request) answer {
	report := s.latest.Load()
	if report == nil {
		return tooEarly()
	}
	incidents, err := s.pastIncidents(r.URL.Query())
	if err != nil {
		return refuse(http.StatusBadRequest, err.Error())
	}
	p := pagingOf(len(incidents), r.URL.Query())
	return encode(http.StatusOK, api.IncidentsBody{Report: s.reportFields(report), Incidents: incidents[p.from:p.to], Paging: p.Paging})
}

func (s *Site) incidentJSON(r *http.Request) answer {
	report := s.latest.Load()
	if report == nil {
		return tooEarly()
	}
	incident, err := s.findIncident(r.PathValue("id"))
	if err != nil {
		return refuse(http.StatusNotFound, err.Error())
	}
	return encode(http.StatusOK, api.IncidentBody{Report: s.reportFields(report), Incident: incident, Markdown: markdownOf(incident, s.cluster)})
}

// An incidentList is some past and open incidents.
type incidentList struct {
	Rows   []incidentRow
	Paging paging
	More   string // a link to those that are left out
}

type incidentRow struct {
	statusView
	Link, Subject, Team string
	Kind, Cause         string
	Opened, Length      string
}

func listIncidents(incidents []*history.Incident, wall time.Time) (rows []incidentRow) {
	for _, i := range incidents {
		rows = append(rows, incidentRowOf(i, wall))
	}
	return rows
}

func latestIncidents(incidents []*history.Incident, group string, wall time.Time) incidentList {
	const most = 10
	list := incidentList{Rows: listIncidents(incidents[:min(len(incidents), most)], wall)}
	if len(incidents) > most {
		list.More = link(url.Values{"view": {"incidents"}}, "group", group)
	}
	return list
}

func incidentRowOf(i *history.Incident, wall time.Time) incidentRow {
	row := incidentRow{
		statusView: severityViews["warning"], Link: incidentLink(i.ID), Subject: subjectWords(i, legible), Team: i.Team,
		Kind: kindInWords(i.Kind), Cause: causeInWords(i.Cause), Opened: i.Since.UTC().Format("Mon 2 Jan 15:04 UTC"),
		Length: span(max(i.Closed.Or(wall).Sub(i.Since), 0).Truncate(time.Second)),
	}
	if len(i.Pages) > 0 {
		row.statusView = severityViews["page"]
	}
	if !i.Closed.IsKnown() {
		row.Length += ", still open"
	}
	return row
}

func subjectWords(i *history.Incident, name func(string) string) string {
	switch i.Of {
	case history.OfGroup:
		return name(i.Group)
	case history.OfTopic:
		return "Topic " + name(i.Topic)
	case history.OfOutage:
		return "An outage of " + plural(len(i.Groups), "group")
	default:
		return "The cluster"
	}
}
