package web

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// A filter picks groups for the page and the API alike. An empty field picks all.
type filter struct {
	Text                string // part of a group's, topic's or team's name
	Status              lag.Status
	Severity            string
	Topic, Team, Member string // exact
	memberGone          bool   // no group has it
}

// severities are the values of the filter, the gravest first.
var severities = []string{"page", "warning", unknown, "fine"}

var severityNames = map[lag.Severity]string{lag.Page: "page", lag.Warning: "warning", lag.Fine: "fine"}

func severityOf(g *lag.GroupReport) string { return severityName(g.Severity) }

func severityName(judged lag.Maybe[lag.Severity]) string {
	if severity, known := judged.Get(); known {
		return severityNames[severity]
	}
	return unknown
}

// filterOf spells each value as the report does.
func filterOf(query url.Values, report *lag.Report) (f filter, err error) {
	pick := func(key, value string, choices iter.Seq[string]) (chosen string) {
		if err == nil {
			chosen, err = choose(key, value, choices)
		}
		return chosen
	}
	severity := query.Get("severity")
	if n, notANumber := strconv.Atoi(severity); notANumber == nil && severityNames[lag.Severity(n)] != "" {
		severity = severityNames[lag.Severity(n)] // as the JSON has it
	}
	f.Text = query.Get("q")
	f.Status = lag.Status(pick("status", query.Get("status"), texts(verdict.WorstFirst)))
	f.Severity = pick("severity", severity, texts(severities))
	f.Topic = pick("topic", query.Get("topic"), withTopics(ofGroups(report, topicsOf), report, func(t *lag.TopicReport) string { return t.Name }))
	f.Team = pick("team", query.Get("team"), teamsOf(report))
	// Members come and go, so a link to one that has gone is no mistake.
	member, gone := choose("member", query.Get("member"), ofGroups(report, membersOf))
	f.Member, f.memberGone = cmp.Or(member, query.Get("member")), gone != nil
	return f, err
}

// choose prefers the exact spelling, since two topics may differ in case alone.
func choose(key, value string, choices iter.Seq[string]) (string, error) {
	if value == "" {
		return "", nil
	}
	all := map[string]bool{}
	for choice := range choices {
		if choice == value {
			return choice, nil
		}
		all[choice] = true
	}
	delete(all, "")
	names := slices.Sorted(maps.Keys(all))
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(value)) }); i >= 0 {
		return names[i], nil
	}
	if len(names) == 0 {
		return "", fmt.Errorf("%s %q is unknown: no group in the last report has a %[1]s", key, value)
	}
	const listed = 50
	list := make([]string, min(len(names), listed))
	for i := range list {
		list[i] = legible(lag.Text(names[i]))
	}
	if len(names) > listed {
		list = append(list, fmt.Sprintf("and %d more", len(names)-listed))
	}
	return "", fmt.Errorf("%s %q is unknown: the choices are %s", key, value, strings.Join(list, ", "))
}

func texts[S ~string](values []S) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, value := range values {
			if !yield(string(value)) {
				return
			}
		}
	}
}

func ofGroups(report *lag.Report, namesOf func(*lag.GroupReport) iter.Seq[string]) iter.Seq[string] {
	return func(yield func(string) bool) {
		for g := range report.Groups {
			for name := range namesOf(&report.Groups[g]) {
				if !yield(name) {
					return
				}
			}
		}
	}
}

func topicsOf(g *lag.GroupReport) iter.Seq[string] {
	return func(yield func(string) bool) {
		for t := range g.Topics {
			if !yield(g.Topics[t].Name) {
				return
			}
		}
	}
}

// membersOf visits the client id and the host of each owner, and of the last owner of a partition in trouble.
func membersOf(g *lag.GroupReport) iter.Seq[string] {
	return func(yield func(string) bool) {
		visit := func(m lag.Maybe[lag.Owner]) bool {
			owner, known := m.Get()
			return !known || yield(owner.ClientID) && yield(owner.ClientHost) && yield(strings.TrimPrefix(owner.ClientHost, "/"))
		}
		for t := range g.Topics {
			for p := range g.Topics[t].Partitions.All() {
				if !visit(p.Owner) || !visit(p.Trouble.LastOwner) {
					return
				}
			}
		}
	}
}

func has(names iter.Seq[string], wanted func(string) bool) bool {
	for name := range names {
		if wanted(name) {
			return true
		}
	}
	return false
}

// byNames applies all but the status and the severity. Under a topic, each group is cut down to that topic.
func (f filter) byNames(groups []rankedGroup) (passed []rankedGroup) {
	text := strings.ToLower(strings.TrimSpace(f.Text))
	mentions := func(name string) bool { return strings.Contains(strings.ToLower(name), text) }
	for _, g := range groups {
		if f.Team != "" && g.Team != f.Team || text != "" && !mentions(g.Name) && !mentions(g.Team) && !has(topicsOf(g.GroupReport), mentions) {
			continue
		}
		if f.Topic != "" {
			t := slices.IndexFunc(g.Topics, func(t lag.GroupTopic) bool { return t.Name == f.Topic })
			if t < 0 {
				continue
			}
			part := *g.GroupReport
			part.Topics = g.Topics[t : t+1]
			part.Status = verdict.GroupStatus(&part)
			g = rankedGroup{&part, summarizeGroup(&part)}
		}
		if f.Member == "" || has(membersOf(g.GroupReport), func(name string) bool { return name == f.Member }) {
			passed = append(passed, g)
		}
	}
	if f.Topic != "" {
		slices.SortFunc(passed, compareGroups)
	}
	return passed
}

func (f filter) hasStatus(g rankedGroup) bool { return f.Status == "" || g.status == f.Status }

func (f filter) hasSeverity(g rankedGroup) bool {
	return f.Severity == "" || severityOf(g.GroupReport) == f.Severity
}
