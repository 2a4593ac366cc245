package web

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// An incidentView tells one incident from its start to its end.
type incidentView struct {
	incidentRow
	JSON, GroupLink, OutageLink string
	Timeline                    []moment
	Groups                      incidentList // of an outage
	Markdown                    string
}

// A moment is one line of a timeline.
type moment struct {
	tone
	at                    time.Time
	What, Summary, Action string
}

func (m moment) At() string { return fullTime(m.at) }

func viewIncident(i *history.Incident, cluster string, query url.Values, wall time.Time) *incidentView {
	v := &incidentView{incidentRow: incidentRowOf(i, wall), JSON: "." + api.IncidentsPath + "/" + i.ID, Timeline: timelineOf(i), Markdown: markdownOf(i, cluster)}
	v.Groups.Paging = pagingOf(len(i.Groups), query)
	v.Groups.Rows = listIncidents(i.Groups[v.Groups.Paging.from:v.Groups.Paging.to], wall)
	if i.Of == history.OfGroup {
		if v.GroupLink = link(url.Values{"range": {"week"}}, "group", i.Group); !i.Outage.IsZero() {
			v.OutageLink = incidentLink(history.ID(history.OfOutage, "", i.Outage))
		}
	}
	return v
}

func timelineOf(i *history.Incident) []moment {
	var moments []moment
	start := "it opened"
	if i.BeganEarlier {
		moments = append(moments, moment{tone: idle, at: i.Began, What: "The trouble was there when the receiver began to watch, and may be older."})
		start = "the trouble was first seen"
	} else if i.Of == history.OfGroup || i.Began.Before(i.Since) { // the others do not always tell
		moments, start = append(moments, moment{tone: idle, at: i.Began, What: "The trouble began."}), "the trouble began"
	}
	var before history.Step
	for _, s := range i.Steps {
		m, what := moment{tone: slow, at: s.At, Summary: s.Summary}, "It changed"
		switch {
		case s.Severity == lag.Page && before.Severity != lag.Page:
			what = "It paged"
		case before.Severity == lag.Fine:
			what = "It became a warning"
		case s.Severity < before.Severity:
			what = "The page ended, and it became a warning"
		}
		if m.What = what + ": " + strings.TrimSuffix(kindInWords(s.Kind)+". "+causeInWords(s.Cause), ". ") + "."; s.Severity == lag.Page {
			m.tone = bad
		}
		if s.Action != before.Action {
			m.Action = s.Action
		}
		moments, before = append(moments, m), s
	}
	if i.StepsLeftOut > 0 {
		moments[len(moments)-1].What += fmt.Sprintf(" Not kept: %s before this.", plural(i.StepsLeftOut, "other change"))
	}
	if closed, ended := i.Closed.Get(); i.Gone {
		moments = append(moments, moment{tone: idle, at: closed, What: "It ended, since the group was no longer reported."})
	} else if ended {
		moments = append(moments, moment{tone: good, at: closed, What: "It ended, " + span(max(closed.Sub(i.Began), 0)) + " after " + start + "."})
	}
	return moments
}

// markdownOf writes an incident for a review.
func markdownOf(i *history.Incident, cluster string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "## %s: %s\n\nIncident %s, on the cluster %s", subjectWords(i, codeSpan), kindInWords(i.Kind), i.ID, codeSpan(cluster))
	if i.Team != "" {
		fmt.Fprintf(&text, ", of the team %s", codeSpan(i.Team))
	}
	text.WriteString(".\n\n")
	for _, m := range timelineOf(i) {
		fmt.Fprintf(&text, "- **%s** %s\n", m.At(), strings.TrimSpace(m.What+" "+markdownText(m.Summary)))
		if m.Action != "" {
			fmt.Fprintf(&text, "  - What to do: %s\n", markdownText(m.Action))
		}
	}
	if !i.Closed.IsKnown() {
		text.WriteString("- It is still open.\n")
	}
	if len(i.Groups) > 0 {
		text.WriteString("\nIts groups:\n\n")
	}
	for _, g := range i.Groups[:min(len(i.Groups), pageRows)] {
		fmt.Fprintf(&text, "- %s, from %s\n", codeSpan(g.Group), fullTime(g.Since))
	}
	if more := len(i.Groups) - pageRows; more > 0 {
		fmt.Fprintf(&text, "- and %d more\n", more)
	}
	return text.String()
}

// codeSpan keeps a name from becoming markup, a link or a mention.
func codeSpan(name string) string {
	name, fence := legible(name), "`"
	for strings.Contains(name, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		name = " " + name + " "
	}
	return fence + name + fence
}

// markdownText makes a code span of each quoted name in a sentence, and escapes the rest.
func markdownText(sentence string) string {
	var text strings.Builder
	for rest := lag.Printable(sentence); rest != ""; {
		if quoted, err := strconv.QuotedPrefix(rest); rest[0] == '"' && err == nil {
			name, _ := strconv.Unquote(quoted)
			text.WriteString(codeSpan(name))
			rest = rest[len(quoted):]
			continue
		}
		if slices.Contains([]byte("\\`*_[]<>&~|#$@"), rest[0]) {
			text.WriteByte('\\')
		}
		text.WriteByte(rest[0])
		rest = rest[1:]
	}
	return text.String()
}
