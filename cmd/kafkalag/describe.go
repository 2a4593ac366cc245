package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

func (o *options) describeCommand() *cobra.Command {
	return o.withWatch(o.withSource(&cobra.Command{
		Use:   "describe GROUP",
		Short: "Show one group's topics and partitions, worst first",
		Example: `  kafkalag describe billing --bootstrap-server kafka-1:9092
  kafkalag describe billing --command-config client.properties --watch
  kafkalag describe billing --url http://localhost:9099`,
		Args: oneGroup, ValidArgsFunction: o.completeGroup,
	}, func(ctx context.Context, s *source, args []string) error {
		return o.show(ctx, s, func(verdicts verdicts) (view, error) {
			body, text, faults, err := s.group(ctx, args[0])
			return view{body.reportFields, []group{body.group}, faults, text, describeText(o.stdout, body, verdicts)}, err
		})
	}))
}

func describeText(o output, body groupBody, v verdicts) string {
	g := body.group
	text := o.paint(bold, quoted(g.trueName())) + o.paint(plain, ": "+g.facts(v)) + "\n"
	if v.incidents && g.Severity != nil {
		severity := g.severityCell()
		text += "severity: " + o.paint(severity.style, severity.text) + "\n"
	}
	if v.incidents && g.Incident != nil {
		text += "incident: " + incidentText(o, g, body.reportFields)
	}
	if len(g.Topics) == 0 {
		return text + "It has no commits, and no partition is assigned to it.\n"
	}

	topics, partitions := slices.Clone(g.Topics), g.partitions()
	slices.SortStableFunc(topics, func(a, b topic) int {
		return cmp.Or(verdict.Rank(a.Status)-verdict.Rank(b.Status), largerFirst(a.TimeLag, b.TimeLag), largerFirst(a.Lag, b.Lag))
	})
	slices.SortStableFunc(partitions, func(a, b partition) int {
		return cmp.Or(verdict.Rank(a.Status)-verdict.Rank(b.Status), largerFirst(a.TimeLag, b.TimeLag), largerFirst(a.Lag, b.Lag))
	})
	return text + "\n" + table(o, topics, []column[topic]{
		{heading: "TOPIC", cell: func(t topic) cell { return cell{text: quoted(t.Name)} }},
		{heading: "STATUS", hidden: !v.statuses, cell: func(t topic) cell { return v.statusCell(t.Status, t.Lag) }},
		{heading: "LAG", number: true, cell: func(t topic) cell { return countCell(t.Lag, unknown) }},
		{heading: "TIME-LAG", number: true, cell: func(t topic) cell { return g.timeLagCell(t.TimeLag, t.Statuses[lag.Unknown] > 0) }},
		{heading: "LOST", number: true, cell: func(t topic) cell { return lostCell(t.Lost, unknown) }},
		{heading: "RETENTION-LEFT", number: true, cell: func(t topic) cell { return timeCell(t.RetentionLeft, none) }},
		{heading: "CATCH-UP", number: true, hidden: !v.statuses, cell: func(t topic) cell { return timeCell(t.CatchUp, none) }},
	}...) + "\n" + table(o, partitions, []column[partition]{
		{heading: "TOPIC", cell: func(p partition) cell { return cell{text: quoted(p.Topic)} }},
		{heading: "PARTITION", number: true, cell: func(p partition) cell { return cell{text: strconv.Itoa(p.Index)} }},
		{heading: "STATUS", hidden: !v.statuses, cell: func(p partition) cell { return v.statusCell(p.Status, p.Lag) }},
		{heading: "COMMIT", number: true, cell: func(p partition) cell {
			if p.Lag == nil {
				return countCell(p.Commit, unknown)
			}
			return countCell(p.Commit, none)
		}},
		{heading: "END", number: true, cell: func(p partition) cell { return countCell(p.End, unknown) }},
		{heading: "LAG", number: true, cell: func(p partition) cell { return countCell(p.Lag, unknown) }},
		{heading: "TIME-LAG", number: true, cell: func(p partition) cell { return g.timeLagCell(p.TimeLag, false) }},
		{heading: "LOST", number: true, cell: func(p partition) cell { return lostCell(p.Lost, unknown) }},
		{heading: "OWNER", cell: func(p partition) cell { return p.ownerCell() }},
	}...)
}

func (g group) facts(v verdicts) string {
	facts := []string{"state " + string(g.State)}
	if g.Members != nil {
		facts = append(facts, counted(*g.Members, "member"))
	}
	if g.Protocol != "" && g.Protocol != "unknown" {
		facts = append(facts, g.Protocol+" protocol")
	}
	if g.Team != "" {
		facts = append(facts, "team "+quoted(g.Team))
	}
	if g.CommitPeriod != nil && *g.CommitPeriod < 1 {
		facts = append(facts, "commits promptly")
	} else if g.CommitPeriod != nil {
		facts = append(facts, "commits every "+brief(g.CommitPeriod.duration()))
	}
	if v.statuses {
		facts = append(facts, "delay target "+brief(g.DelayTarget.duration()))
	}
	return strings.Join(facts, ", ")
}

func counted[N int | int64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func largerFirst[N seconds | int | int64](a, b *N) int {
	return cmp.Compare(*cmp.Or(b, new(N)), *cmp.Or(a, new(N)))
}
