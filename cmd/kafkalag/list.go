package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func (o *options) listCommand() *cobra.Command {
	return o.withWatch(o.withSource(&cobra.Command{
		Use:   "list",
		Short: "Show every group, worst first",
		Long: `Show every group, worst first: its lag, how long its oldest unread record has waited, what it has lost,
how long until retention deletes what it has not read, and who owns its worst partition.`,
		Example: `  kafkalag list --bootstrap-server kafka-1:9092
  kafkalag list --bootstrap-server kafka-1:9092 --watch
  kafkalag list --url http://localhost:9099
  kafkalag list --command-config client.properties --json | jq -r '.groups[].name'`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("list takes no group: write kafkalag describe GROUP for one")
			}
			return nil
		},
	}, func(ctx context.Context, s *source, _ []string) error {
		return o.show(ctx, s, func(verdicts verdicts) (view, error) {
			body, text, err := s.groups(ctx)
			if err == nil && len(body.Groups) == 0 && len(body.Errors) > 0 {
				err = s.cannotRead("any group", body.Errors)
			}
			return view{body.reportFields, body.Groups, body.Errors, text, listText(o.stdout, body, verdicts)}, err
		})
	}))
}

func listText(o output, body groupsBody, v verdicts) string {
	groups := body.Groups
	if len(groups) == 0 {
		return "No consumer groups are seen. Kafka hides those on which the user has no Describe right.\n"
	}
	if v.incidents {
		slices.SortStableFunc(groups, func(a, b group) int { return largerFirst(a.Severity, b.Severity) })
	}
	anyHas := func(has func(group) bool) bool { return v.incidents && slices.ContainsFunc(groups, has) }
	text := table(o, groups, []column[group]{
		{heading: "GROUP", cell: func(g group) cell { return cell{text: quoted(g.trueName())} }},
		{heading: "TEAM", hidden: !anyHas(func(g group) bool { return g.Team != "" }), cell: func(g group) cell {
			if g.Team == "" {
				return none
			}
			return cell{text: quoted(g.Team)}
		}},
		{heading: "SEVERITY", hidden: !anyHas(func(g group) bool { return g.Severity != nil }), cell: group.severityCell},
		{heading: "STATUS", hidden: !v.statuses, cell: func(g group) cell { return v.statusCell(g.Status, g.Lag) }},
		{heading: "MEMBERS", number: true, cell: func(g group) cell { return countCell(g.Members, unknown) }},
		{heading: "LAG", number: true, cell: func(g group) cell { return countCell(g.Lag, g.unknownOrNone()) }},
		{heading: "TIME-LAG", number: true, cell: func(g group) cell { return g.timeLagCell(g.TimeLag, g.Statuses[lag.Unknown] > 0) }},
		{heading: "LOST", number: true, cell: func(g group) cell { return lostCell(g.Lost, g.unknownOrNone()) }},
		{heading: "RETENTION-LEFT", number: true, cell: func(g group) cell { return timeCell(g.retentionLeft(), none) }},
		{heading: "OWNER", cell: func(g group) cell { return g.Worst.ownerCell() }},
	}...)
	for _, g := range groups {
		if g.Incident != nil && v.incidents {
			text += "\n" + o.paint(bold, quoted(g.trueName())+": ") + incidentText(o, g, body.reportFields)
		}
	}
	return text
}

// retentionLeft is the least of the group's topics.
func (g group) retentionLeft() (least *seconds) {
	for _, t := range g.Topics {
		if t.RetentionLeft != nil && (least == nil || *t.RetentionLeft < *least) {
			least = t.RetentionLeft
		}
	}
	return least
}

func incidentText(o output, g group, report reportFields) string {
	i := g.Incident
	text := o.paint(g.severityCell().style, i.Kind+" for "+brief(report.ScrapedAt.Sub(i.Since))) + o.paint(plain, ", cause "+i.Cause) + "\n"
	for _, sentence := range []string{i.Summary, i.Action} {
		if sentence != "" {
			text += o.sentence(plain, "  ", sentence)
		}
	}
	return text
}
