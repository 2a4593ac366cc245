package web

import (
	"net/url"
	"slices"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// An overview lists the groups that pass the reader's filter.
type overview struct {
	Text    string
	Status  lag.Status
	Empty   bool // before any filter
	All     choice
	Choices []choice
	Rows    []groupRow
	Paging  paging
}

// A choice is a link to the groups with one status.
type choice struct {
	statusView
	Count  string
	Link   string
	Chosen bool
}

type groupRow struct {
	summaryView
	Name, Link string
	Membership string
	Skew       skew
}

func newOverview(groups []rankedGroup, query url.Values) *overview {
	o := &overview{Text: query.Get("q"), Status: lag.Status(query.Get("status")), Empty: len(groups) == 0}
	text := strings.ToLower(strings.TrimSpace(o.Text))
	counts, all := map[lag.Status]int64{}, int64(0)
	var passed []*rankedGroup
	for i := range groups {
		if g := &groups[i]; mentions(g.GroupReport, text) {
			counts[g.status]++
			all++
			if o.Status == "" || o.Status == g.status {
				passed = append(passed, g)
			}
		}
	}

	o.All = choice{Count: digits(all), Link: link(query, "status", ""), Chosen: o.Status == ""}
	for _, status := range verdict.WorstFirst {
		if counts[status] > 0 || status == o.Status {
			o.Choices = append(o.Choices, choice{statusViews[status], digits(counts[status]), link(query, "status", string(status)), status == o.Status})
		}
	}
	o.Paging = pagingOf(len(passed), query)
	for _, g := range passed[o.Paging.from:o.Paging.to] {
		o.Rows = append(o.Rows, groupRow{g.view(g.Policy), g.Name, link(nil, "group", g.Name), membership(g.GroupReport), skewOf(g.Topics, 32)})
	}
	return o
}

func mentions(g *lag.GroupReport, lowered string) bool {
	has := func(name string) bool { return strings.Contains(strings.ToLower(name), lowered) }
	return lowered == "" || has(g.Name) || slices.ContainsFunc(g.Topics, func(t lag.GroupTopic) bool { return has(t.Name) })
}

// membership says who works for a group, and on what.
func membership(g *lag.GroupReport) string {
	members := "members unknown"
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
