package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// eventsJSON takes any group and team, since events outlast their groups.
func (s *Site) eventsJSON(r *http.Request) answer {
	report, query := s.latest.Load(), r.URL.Query()
	if report == nil {
		return tooEarly()
	}
	name, err := choose("name", strings.TrimPrefix(strings.TrimPrefix(query.Get("name"), "kafka.consumer_group."), "kafka.topic."), texts(lag.EventNames))
	if err != nil {
		return refuse(http.StatusBadRequest, err.Error())
	}
	since, err := sinceOf(query, s.clock().Wall, history.Kept)
	if err != nil {
		return refuse(http.StatusBadRequest, err.Error())
	}
	group, team := query.Get("group"), query.Get("team")
	exact := report.byName()[group] != nil || slices.ContainsFunc(report.Recent, func(e lag.Event) bool { return e.Group == group })
	events := newestFirst(report.Recent, func(e lag.Event) bool {
		return (group == "" || e.Group == group || !exact && strings.EqualFold(e.Group, group)) && (team == "" || strings.EqualFold(e.Team, team)) &&
			(name == "" || string(e.Name) == name) && !e.At.Before(since)
	})
	return encode(http.StatusOK, api.EventsBody{Report: s.reportFields(report), Events: events})
}

func newestFirst(events []lag.Event, keep func(lag.Event) bool) []lag.Event {
	kept := []lag.Event{}
	for _, e := range slices.Backward(events) {
		if keep(e) {
			e.At = e.At.UTC()
			kept = append(kept, e)
		}
	}
	return kept
}

func eventsOf(report *cachedReport, group string) []lag.Event {
	return newestFirst(report.Recent, func(e lag.Event) bool { return e.Group == group && e.Groups == 0 && !e.OfTopic() })
}

// An eventList is the newest of some events.
type eventList struct {
	Rows    []eventView
	More    int
	JSON    string
	Routine string // how many rebalances are left out
}

type eventView struct {
	tone
	Key, At, Summary, Link string
}

func listEvents(events []lag.Event, most int, json string, wall time.Time) eventList {
	list := eventList{More: max(len(events)-most, 0), JSON: json}
	for _, e := range events[:len(events)-list.More] {
		row := eventView{tone: toneOf(e), Key: fmt.Sprintf("%d %s %q %q", e.At.UnixMilli(), e.Name, e.Group, e.Topic), At: clockTime(e.At, wall), Summary: e.Summary}
		if e.OfTopic() {
			row.Link = incidentLink(history.ID(history.OfTopic, e.Topic, e.Incident.Since))
		} else if e.Groups == 0 {
			row.Link = link(nil, "group", e.Group)
		}
		list.Rows = append(list.Rows, row)
	}
	return list
}

func toneOf(e lag.Event) tone {
	switch {
	case e.Name == lag.IncidentClosed:
		return good
	case e.Name == lag.Rebalanced:
		return idle
	case e.Name == lag.RecordsLost, e.Incident != nil && e.Incident.Severity == lag.Page:
		return bad
	default:
		return slow
	}
}
