package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
)

func (o *options) topicsCommand() *cobra.Command {
	return o.ofReceiver(&cobra.Command{
		Use:   "topics",
		Short: "Show the watched topics, and those that are silent or get dead letters",
		Example: `  kafkalag topics --url http://localhost:9099
  kafkalag topics --url http://localhost:9099 --team payments --severity warning`,
	}, func(ctx context.Context, s *source, query url.Values) error {
		body, text, err := get[api.TopicsBody](ctx, s, withQuery(api.TopicsPath, query), nil)
		if err == nil && !body.Up {
			err = s.cannotRead("Kafka", body.Errors)
		}
		if err == nil {
			o.print(s, view{report: body.Report, faults: body.Errors, json: text, text: func(to output) string { return topicsText(to, body, len(query) > 0) }}, verdicts{})
		}
		return err
	},
		filter{"search", "q", "only topics with this `text` in their name or their team's"}, teamFilter,
		filter{"severity", "severity", "only topics with this `severity`: page, warning, fine or unknown"})
}

func topicsText(o output, body api.TopicsBody, filtered bool) string {
	switch {
	case len(body.Topics) == 0 && filtered:
		return "No topic fits the filter.\n"
	case len(body.Topics) == 0:
		return "No topic is watched. The receiver watches those that a group reads, those that an entry names, and dead-letter topics.\n"
	}
	severity := func(t api.Topic) cell { return severityCell(api.Group{Severity: t.Severity}) }
	var text strings.Builder
	text.WriteString(table(o, body.Topics, []column[api.Topic]{
		{heading: "TOPIC", cell: func(t api.Topic) cell { return cell{text: quoted(t.Name)} }},
		{heading: "TEAM", spare: true, hidden: !slices.ContainsFunc(body.Topics, func(t api.Topic) bool { return t.Team != "" }), cell: func(t api.Topic) cell {
			if t.Team == "" {
				return none
			}
			return cell{text: quoted(t.Team)}
		}},
		{heading: "SEVERITY", cell: severity},
		{heading: "INCIDENT", cell: func(t api.Topic) cell {
			if t.Incident == nil {
				return none
			}
			return cell{string(t.Incident.Kind), severity(t).style}
		}},
		{heading: "LAST-RECORD", number: true, cell: func(t api.Topic) cell {
			if t.LastRecord == nil {
				return unknown
			}
			return cell{text: brief(max(body.ScrapedAt.Sub(*t.LastRecord), 0).Truncate(time.Second)) + " ago"}
		}},
		{heading: "USUAL-GAP", spare: true, number: true, cell: func(t api.Topic) cell { return timeCell(t.UsualGap, none) }},
		{heading: "SILENT-AFTER", number: true, cell: func(t api.Topic) cell { return timeCell(t.SilentAfter, none) }},
		{heading: "GROUPS", spare: true, number: true, cell: func(t api.Topic) cell { return countCell(new(int64(len(t.Groups))), none) }},
	}...))
	for _, t := range body.Topics {
		if i := t.Incident; i != nil {
			headline := string(i.Kind) + " for "
			if i.BeganEarlier {
				headline += "at least "
			}
			headline += brief(body.ScrapedAt.Sub(cmp.Or(i.Began, i.Since)).Truncate(time.Second))
			text.WriteString("\n" + o.paint(bold, quoted(t.Name)+": ") + o.paint(severity(t).style, headline) + "\n" + indented(o, i.Summary, i.Action))
		}
	}
	return text.String()
}

// topicWarningsText lists the incidents of topics in a replay that were no page.
func topicWarningsText(o output, incidents []*history.Incident, end time.Time) string {
	var text strings.Builder
	for _, i := range incidents {
		if i.Of != history.OfTopic || len(i.Pages) > 0 {
			continue
		}
		length := brief(i.Closed.Or(end).Sub(i.Since))
		if !i.Closed.IsKnown() {
			length += " and still open"
		}
		fmt.Fprintf(&text, "%s  %s: %s for %s\n%s", i.Since.Format("Mon "+minutes), o.paint(yellow, quoted(i.Topic)), i.Kind, length, indented(o, i.Summary))
	}
	return text.String()
}
