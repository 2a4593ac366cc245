package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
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
			return view{body.Report, body.Groups, body.Errors, text, listText(o.stdout, body, verdicts)}, err
		})
	}))
}

func listText(o output, body api.GroupsBody, v verdicts) string {
	groups := body.Groups
	if len(groups) == 0 {
		return "No consumer groups are seen. Kafka hides those on which the user has no Describe right.\n"
	}
	if v.incidents {
		slices.SortStableFunc(groups, func(a, b api.Group) int { return largerFirst(a.Severity, b.Severity) })
	}
	anyHas := func(has func(api.Group) bool) bool { return v.incidents && slices.ContainsFunc(groups, has) }
	text := table(o, groups, []column[api.Group]{
		{heading: "GROUP", cell: func(g api.Group) cell { return cell{text: quoted(g.TrueName())} }},
		{heading: "TEAM", hidden: !anyHas(func(g api.Group) bool { return g.Team != "" }), cell: func(g api.Group) cell {
			if g.Team == "" {
				return none
			}
			return cell{text: quoted(g.Team)}
		}},
		{heading: "SEVERITY", hidden: !anyHas(func(g api.Group) bool { return g.Severity != nil }), cell: severityCell},
		{heading: "STATUS", hidden: !v.statuses, cell: func(g api.Group) cell { return v.statusCell(g.Status, g.LagSum) }},
		{heading: "MEMBERS", number: true, cell: func(g api.Group) cell { return countCell(g.Members, unknown) }},
		{heading: "LAG", number: true, cell: func(g api.Group) cell { return countCell(g.LagSum, unknownOrNone(g.Summary)) }},
		{heading: "TIME-LAG", number: true, cell: func(g api.Group) cell { return timeLagCell(g, g.TimeLagMax, g.Statuses[lag.Unknown] > 0) }},
		{heading: "LOST", number: true, cell: func(g api.Group) cell { return lostCell(g.LostSum, unknownOrNone(g.Summary)) }},
		{heading: "RETENTION-LEFT", number: true, cell: func(g api.Group) cell { return timeCell(retentionLeft(g), none) }},
		{heading: "OWNER", cell: func(g api.Group) cell {
			if g.Worst == nil {
				return none
			}
			return ownerCell(g.Worst.Owner, g.Worst.LastOwner, g.Worst.Unowned)
		}},
	}...)
	for _, g := range groups {
		if g.Incident != nil && v.incidents {
			text += "\n" + o.paint(bold, quoted(g.TrueName())+": ") + incidentText(o, g, body.Report)
		}
	}
	return text
}

// retentionLeft is the least of the group's topics.
func retentionLeft(g api.Group) (least *api.Seconds) {
	for _, t := range g.Topics {
		if t.RetentionHeadroom != nil && (least == nil || *t.RetentionHeadroom < *least) {
			least = t.RetentionHeadroom
		}
	}
	return least
}

func incidentText(o output, g api.Group, report api.Report) string {
	i := g.Incident
	text := o.paint(severityCell(g).style, string(i.Kind)+" for "+brief(report.ScrapedAt.Sub(i.Since))) + o.paint(plain, ", cause "+string(i.Cause)) + "\n"
	for _, sentence := range []string{i.Summary, i.Action} {
		if sentence != "" {
			text += o.sentence(plain, "  ", sentence)
		}
	}
	return text
}
