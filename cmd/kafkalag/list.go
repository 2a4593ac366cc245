package main

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func (o *options) listCommand() *cobra.Command {
	var query func() (url.Values, error)
	command := o.withWatch(o.withSource(&cobra.Command{
		Use:   "list",
		Short: "Show every group, worst first",
		Long: `Show every group, worst first: its lag, how long its oldest unread record has waited, what it has lost,
how long until retention deletes what it has not read, and who owns its worst partition.`,
		Example: `  kafkalag list --bootstrap-server kafka-1:9092
  kafkalag list --bootstrap-server kafka-1:9092 --watch
  kafkalag list --url http://localhost:9099 --team payments --severity page
  kafkalag list --command-config client.properties --json | jq -r '.groups[].name'`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("list takes no group: write kafkalag describe GROUP for one")
			}
			return nil
		},
	}, func(ctx context.Context, s *source, _ []string) error {
		filters, err := query()
		if err = cmp.Or(err, o.checkFilters(filters)); err != nil {
			return err
		}
		return o.show(ctx, s, func(verdicts verdicts) (view, error) {
			body, text, err := s.groups(ctx, filters)
			if err == nil && len(body.Groups) == 0 && len(body.Errors) > 0 && len(filters) == 0 {
				err = s.cannotRead("any group", body.Errors)
			}
			return view{body.Report, body.Groups, body.Errors, text, func(to output) string { return listText(to, body, verdicts, len(filters) > 0) }}, err
		})
	}))
	query = withFilters(command,
		filter{"search", "q", "only groups with this `text` in their name, or in a topic's or their team's"},
		filter{"topic", "topic", "only groups that read this `topic`, with their figures on it"},
		filter{"member", "member", "only groups with a member that has this client id or `host`"},
		filter{"status", "status", "only groups whose worst `status` is this; needs --watch or --url"},
		filter{"severity", "severity", "only groups with this `severity`: page, warning, fine or unknown; needs --url"},
		filter{"team", "team", "only the groups of this `team`; needs --url"})
	return command
}

// checkFilters refuses those that go by what the source cannot know, and so would pass for an empty list.
func (o *options) checkFilters(filters url.Values) error {
	switch {
	case o.url != "":
	case filters.Has("severity"), filters.Has("team"):
		return errors.New("only a running receiver knows severities and teams: ask one with --url")
	case filters.Has("status") && !o.watch:
		return errors.New("one look cannot tell a status: add --watch, or ask a running receiver with --url")
	}
	return nil
}

func listText(o output, body api.GroupsBody, v verdicts, filtered bool) string {
	groups, head, tail := body.Groups, "", &strings.Builder{}
	if v.incidents {
		slices.SortStableFunc(groups, func(a, b api.Group) int { return largerFirst(a.Severity, b.Severity) })
		head = clusterText(o, body.Incidents, body.Report) + outagesText(o, groups)
		for _, g := range groups {
			if g.Incident != nil {
				tail.WriteString("\n" + o.paint(bold, quoted(g.TrueName())+": ") + incidentText(o, g, body.Report))
			} else if slices.ContainsFunc(g.Topics, func(t api.GroupTopic) bool { return t.Silent }) {
				tail.WriteString("\n" + o.paint(bold, quoted(g.TrueName())+": ") + o.paint(yellow, "its topic is silent") + "\n" + indented(o, g.Outlook))
			}
		}
	}
	switch {
	case len(groups) == 0 && filtered:
		return head + "No group fits the filter.\n"
	case len(groups) == 0:
		return head + "No consumer groups are seen. Kafka hides those on which the user has no Describe right.\n"
	}
	// On a screen, the worst incidents get up to half of the lines.
	room := o.height - strings.Count(head, "\n")
	if rows := max(room-min(strings.Count(tail.String(), "\n"), room/2)-2, 1); o.height > 0 && len(groups) > rows+1 {
		return head + groupsTable(o, groups[:rows], v) + o.paint(faint, "and "+counted(len(groups)-rows, "more group")) + "\n" + tail.String()
	}
	return head + groupsTable(o, groups, v) + tail.String()
}

func groupsTable(o output, groups []api.Group, v verdicts) string {
	anyHas := func(has func(api.Group) bool) bool { return v.incidents && slices.ContainsFunc(groups, has) }
	return table(o, groups, []column[api.Group]{
		{heading: "GROUP", cell: func(g api.Group) cell { return cell{text: quoted(g.TrueName())} }},
		{heading: "TEAM", spare: true, hidden: !anyHas(func(g api.Group) bool { return g.Team != "" }), cell: func(g api.Group) cell {
			if g.Team == "" {
				return none
			}
			return cell{text: quoted(g.Team)}
		}},
		{heading: "SEVERITY", hidden: !anyHas(func(g api.Group) bool { return g.Severity != nil }), cell: severityCell},
		{heading: "STATUS", hidden: !v.statuses, cell: func(g api.Group) cell { return v.statusCell(g.Status, g.LagSum) }},
		{heading: "MEMBERS", spare: true, number: true, cell: func(g api.Group) cell { return countCell(g.Members, unknown) }},
		{heading: "LAG", number: true, cell: func(g api.Group) cell { return countCell(g.LagSum, unknownOrNone(g.Summary)) }},
		{heading: "TIME-LAG", number: true, cell: func(g api.Group) cell { return timeLagCell(g, g.TimeLagMax, g.Statuses[lag.Unknown] > 0) }},
		{heading: "LOST", number: true, cell: func(g api.Group) cell { return lostCell(g.LostSum, unknownOrNone(g.Summary)) }},
		{heading: "RETENTION-LEFT", spare: true, number: true, cell: func(g api.Group) cell { return timeCell(retentionLeft(g), none) }},
		{heading: "OWNER", spare: true, cell: func(g api.Group) cell {
			if g.Worst == nil {
				return none
			}
			return ownerCell(g.Worst.Owner, g.Worst.LastOwner, g.Worst.Unowned)
		}},
	}...)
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
