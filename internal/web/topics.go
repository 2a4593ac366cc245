package web

import (
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// watchedTopics returns those that pass a filter, the gravest first and then by name.
func watchedTopics(report *cachedReport, f filter) (topics []*lag.TopicReport) {
	has := func(name string) bool {
		return strings.Contains(strings.ToLower(name), strings.ToLower(strings.TrimSpace(f.Text)))
	}
	for i := range report.Topics {
		t := &report.Topics[i]
		if t.Watched && (f.Topic == "" || f.Topic == t.Name || f.Topic == t.Source) && (f.Team == "" || f.Team == t.Team) &&
			(f.Severity == "" || f.Severity == severityName(t.Severity)) && (has(t.Name) || has(t.Team)) {
			topics = append(topics, t)
		}
	}
	slices.SortStableFunc(topics, func(a, b *lag.TopicReport) int {
		return cmp.Compare(slices.Index(severities, severityName(a.Severity)), slices.Index(severities, severityName(b.Severity)))
	})
	return topics
}

// withTopics adds to some choices a name of each watched topic.
func withTopics(choices iter.Seq[string], report *lag.Report, nameOf func(*lag.TopicReport) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for choice := range choices {
			if !yield(choice) {
				return
			}
		}
		for i := range report.Topics {
			if report.Topics[i].Watched && !yield(nameOf(&report.Topics[i])) {
				return
			}
		}
	}
}

// readersOf returns the groups of each topic, without those that have left it.
func readersOf(report *cachedReport) map[string][]string {
	readers := map[string][]string{}
	for g := range report.Groups {
		for _, t := range report.Groups[g].Topics {
			if !t.Partitions.Has(lag.Unsubscribed) {
				readers[t.Name] = append(readers[t.Name], report.Groups[g].Name)
			}
		}
	}
	return readers
}

func (s *Site) topicsJSON(r *http.Request) answer {
	report := s.latest.Load()
	if report == nil {
		return tooEarly()
	}
	f, err := filterOf(r.URL.Query(), report.Report)
	if err != nil {
		return refuse(http.StatusBadRequest, err.Error())
	}
	body, readers := api.TopicsBody{Report: s.reportFields(report), Errors: faultsFields(report.Faults), Topics: []api.Topic{}}, readersOf(report)
	for _, t := range watchedTopics(report, f) {
		body.Topics = append(body.Topics, api.Topic{
			Name: t.Name, Team: t.Team, Severity: orNull(t.Severity), Incident: t.Incident, DeadLetters: t.DeadLetters, Source: t.Source,
			Groups: append([]string{}, readers[cmp.Or(t.Source, t.Name)]...), ProduceRate: orNull(t.ProduceRate),
			LastRecord: orNull(lag.KnownIf(time.Unix(t.LastRecord.Or(0), 0).UTC(), t.LastRecord.IsKnown())),
			UsualGap:   seconds(t.UsualGap), SilentAfter: seconds(t.SilentAfter),
		})
	}
	return encode(http.StatusOK, body)
}

// A topicTroubles is the first of the topics that have an incident.
type topicTroubles struct {
	Rows []topicTrouble
	More int
}

type topicTrouble struct {
	statusView
	Name, Team, Kind, Lasted  string
	Summary, Link, GroupsLink string
}

// topicsInTrouble is for the overview. Topics have no status or members, so a filter on those leaves none.
func topicsInTrouble(report *cachedReport, f filter, wall time.Time) topicTroubles {
	if f.Status != "" || f.Member != "" {
		return topicTroubles{}
	}
	return troublesOf(watchedTopics(report, f), wall)
}

// topicsInTroubleOf is for a group's page: its topics, and their dead-letter topics.
func topicsInTroubleOf(report *cachedReport, g *lag.GroupReport, wall time.Time) topicTroubles {
	return troublesOf(slices.DeleteFunc(watchedTopics(report, filter{}), func(t *lag.TopicReport) bool {
		return t.Incident == nil || !slices.ContainsFunc(g.Topics, func(read lag.GroupTopic) bool { return read.Name == t.Name || read.Name == t.Source })
	}), wall)
}

func troublesOf(topics []*lag.TopicReport, wall time.Time) (troubles topicTroubles) {
	const most = 10
	for _, t := range topics {
		switch i := t.Incident; {
		case i == nil:
		case len(troubles.Rows) == most:
			troubles.More++
		default:
			troubles.Rows = append(troubles.Rows, topicTrouble{
				statusView: severityViews[severityName(t.Severity)], Name: t.Name, Team: t.Team, Kind: kindInWords(i.Kind), Lasted: lastedSince(i, wall),
				Summary: i.Summary,
				Link:    incidentLink(history.ID(history.OfTopic, t.Name, i.Since)), GroupsLink: link(nil, "topic", cmp.Or(t.Source, t.Name)),
			})
		}
	}
	return troubles
}

// silenceNote says why a group that has nothing to read may yet be a worry.
func silenceNote(g *lag.GroupReport) string {
	switch silent := g.SilentTopics(); len(silent) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("Its topic %s is silent", legible(silent[0].Name))
	default:
		return fmt.Sprintf("%d of its topics are silent", len(silent))
	}
}
