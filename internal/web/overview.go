package web

import (
	"maps"
	"net/url"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// An overview lists the groups that pass the reader's filter.
type overview struct {
	Topic      string // that all its figures are on
	NoMember   string // that was asked for, and that no group has
	Empty      bool   // before any filter
	All        choice
	Severities []choice
	Statuses   []choice
	Rows       []groupRow
	Paging     paging
	Events     eventList

	TopicTroubles topicTroubles
}

// A choice is a link to the groups with one status or severity. One that is chosen links back to all.
type choice struct {
	statusView
	Count  string
	Link   string
	Chosen bool
}

type groupRow struct {
	summaryView
	Verdict          verdictView
	Name, Link, Team string
	Membership       string
	Skew             skew
}

func newOverview(report *cachedReport, f filter, query url.Values, wall time.Time) *overview {
	o := &overview{Topic: f.Topic, Empty: len(report.Groups) == 0}
	named := f.byNames(report.worstFirst())
	statuses, severityCounts, listed := map[lag.Status]int64{}, map[string]int64{}, map[string]bool{}
	var passed []*rankedGroup
	for i, g := range named {
		if f.hasSeverity(g) {
			statuses[g.status]++
		}
		if f.hasStatus(g) {
			severityCounts[severityOf(g.GroupReport)]++
		}
		if f.hasSeverity(g) && f.hasStatus(g) {
			passed, listed[g.Name] = append(passed, &named[i]), true
		}
	}

	offer := func(choices *[]choice, view statusView, count int64, key, value, chosen string) {
		if c := (choice{view, digits(count), link(query, key, value), value == chosen}); c.Chosen {
			c.Link = link(query, key, "")
			*choices = append(*choices, c)
		} else if count > 0 {
			*choices = append(*choices, c)
		}
	}
	anySeverity := maps.Clone(query)
	anySeverity.Del("severity")
	o.All = choice{Count: digits(int64(len(named))), Link: link(anySeverity, "status", ""), Chosen: f.Status == "" && f.Severity == ""}
	for _, severity := range severities {
		offer(&o.Severities, severityViews[severity], severityCounts[severity], "severity", severity, f.Severity)
	}
	for _, status := range verdict.WorstFirst {
		offer(&o.Statuses, statusViews[status], statuses[status], "status", string(status), string(f.Status))
	}
	o.Paging = pagingOf(len(passed), query)
	for _, g := range passed[o.Paging.from:o.Paging.to] {
		o.Rows = append(o.Rows, groupRow{
			g.view(g.Policy, keepsPace(g.Topics, report.topics())), viewVerdict(*g, wall), g.Name, link(nil, "group", g.Name), g.Team, membership(g.GroupReport), skewOf(g.Topics, 32),
		})
	}
	const latestEvents = 15
	routine := 0
	o.Events = listEvents(newestFirst(report.Recent, func(e lag.Event) bool {
		if f != (filter{}) && !listed[e.Group] {
			return false
		}
		if g := report.byName()[e.Group]; e.Name == lag.Rebalanced && (g == nil || g.Incident == nil || e.At.Before(g.Incident.Began)) {
			routine += int(max(e.Count, 1))
			return false
		}
		return true
	}), latestEvents, "api/v1/events", wall)
	if routine > 0 {
		o.Events.Routine = plural(routine, "rebalance")
	}
	if f.memberGone {
		o.NoMember = f.Member
	}
	return o
}

// membership says who works for a group, and on what.
func membership(g *lag.GroupReport) string {
	members := "members " + unknownFor(g.Members.Reason())
	if n, known := g.Members.Get(); known {
		members = plural(int(n), "member")
	}
	if len(g.Topics) == 1 {
		return members + ", " + legible(g.Topics[0].Name)
	}
	if len(g.Topics) > 1 {
		return members + ", " + plural(len(g.Topics), "topic")
	}
	return members
}
