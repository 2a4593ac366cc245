package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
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
			return view{body.Report, []api.Group{body.Group}, faults, text, func(to output) string { return describeText(to, body, verdicts) }}, err
		})
	}))
}

func describeText(o output, body api.GroupBody, v verdicts) string {
	g := body.Group
	text := o.paint(bold, quoted(g.TrueName())) + o.paint(plain, ": "+factsOf(g, v)) + "\n"
	if v.incidents {
		text = clusterText(o, body.Incidents, body.Report) + text
	}
	if v.incidents && g.Severity != nil {
		severity := severityCell(g)
		text += "severity: " + o.paint(severity.style, severity.text) + "\n"
	}
	if v.incidents && g.Incident != nil {
		text += "incident: " + incidentText(o, g, body.Report)
	}
	if v.incidents && g.Outlook != "" {
		text += groupOutlook(o, g, body.ScrapedAt)
	}
	if len(g.Topics) == 0 {
		return text + "It has no commits, and no partition is assigned to it.\n"
	}

	topics, partitions := slices.Clone(g.Topics), partitionsOf(g)
	slices.SortStableFunc(topics, func(a, b api.GroupTopic) int {
		return cmp.Or(verdict.Rank(a.Status)-verdict.Rank(b.Status), largerFirst(a.TimeLagMax, b.TimeLagMax), largerFirst(a.LagSum, b.LagSum))
	})
	slices.SortStableFunc(partitions, func(a, b partition) int {
		return cmp.Or(verdict.Rank(a.Status)-verdict.Rank(b.Status), largerFirst(a.TimeLag, b.TimeLag), largerFirst(a.Lag, b.Lag))
	})
	return text + "\n" + table(o, topics, []column[api.GroupTopic]{
		{heading: "TOPIC", cell: func(t api.GroupTopic) cell { return cell{text: quoted(t.Name)} }},
		{heading: "STATUS", hidden: !v.statuses, cell: func(t api.GroupTopic) cell { return v.statusCell(t.Status, t.LagSum) }},
		{heading: "LAG", number: true, cell: func(t api.GroupTopic) cell { return countCell(t.LagSum, unknown) }},
		{heading: "TIME-LAG", number: true, cell: func(t api.GroupTopic) cell { return timeLagCell(g, t.TimeLagMax, t.Statuses[lag.Unknown] > 0) }},
		{heading: "LOST", number: true, cell: func(t api.GroupTopic) cell { return lostCell(t.LostSum, unknown) }},
		{heading: "RETENTION-LEFT", spare: true, number: true, cell: func(t api.GroupTopic) cell { return timeCell(t.RetentionHeadroom, none) }},
		{heading: "CATCH-UP", spare: true, number: true, hidden: !v.statuses, cell: func(t api.GroupTopic) cell { return timeCell(t.CatchUpTime, none) }},
	}...) + "\n" + table(o, partitions, []column[partition]{
		{heading: "TOPIC", cell: func(p partition) cell { return cell{text: quoted(p.topic)} }},
		{heading: "PARTITION", number: true, cell: func(p partition) cell { return cell{text: strconv.Itoa(p.id().index)} }},
		{heading: "STATUS", hidden: !v.statuses, cell: func(p partition) cell { return v.statusCell(p.Status, p.Lag) }},
		{heading: "COMMIT", number: true, cell: func(p partition) cell {
			if p.Lag == nil {
				return countCell(p.Offset, unknown)
			}
			return countCell(p.Offset, none)
		}},
		{heading: "END", spare: true, number: true, cell: func(p partition) cell { return countCell(p.End, unknown) }},
		{heading: "LAG", number: true, cell: func(p partition) cell { return countCell(p.Lag, unknown) }},
		{heading: "TIME-LAG", number: true, cell: func(p partition) cell { return timeLagCell(g, p.TimeLag, false) }},
		{heading: "LOST", number: true, cell: func(p partition) cell { return lostCell(p.Lost, unknown) }},
		{heading: "LEADER", number: true, hidden: !leadersMatter(g, partitions), cell: leaderCell},
		{heading: "OWNER", spare: true, cell: func(p partition) cell { return ownerCell(p.Owner, p.LastOwner, p.Unowned) }},
	}...)
}

// leadersMatter reports whether a broker may be behind the group's trouble.
func leadersMatter(g api.Group, partitions []partition) bool {
	if i := g.Incident; i != nil && (i.Cause == lag.CauseOneBroker || i.Cause == lag.CauseKafka || !i.Outage.IsZero()) {
		return true
	}
	return slices.ContainsFunc(partitions, func(p partition) bool { return p.Leader != nil && *p.Leader == lag.NoBroker })
}

func leaderCell(p partition) cell {
	switch {
	case p.Leader == nil:
		return unknown
	case *p.Leader == lag.NoBroker:
		return cell{"none", red}
	}
	return cell{text: strconv.Itoa(int(*p.Leader))}
}

// groupOutlook says what is usual for the group, and when it would page.
func groupOutlook(o output, g api.Group, now time.Time) string {
	usual, active := "not learned yet", "not seen to commit"
	if g.UsualWait != nil {
		usual = brief(g.UsualWait.Duration())
	}
	if g.LastActive != nil {
		active = "last progress " + brief(now.Sub(*g.LastActive).Truncate(time.Second)) + " ago"
	}
	return o.sentence(plain, "", "outlook: "+g.Outlook) + o.sentence(plain, "", "usual wait at this hour: "+usual+"; "+active)
}

func factsOf(g api.Group, v verdicts) string {
	facts := []string{"state " + string(g.State)}
	if g.Members != nil {
		facts = append(facts, counted(*g.Members, "member"))
	}
	if g.Protocol != "" && g.Protocol != "unknown" {
		facts = append(facts, string(g.Protocol)+" protocol")
	}
	if g.Team != "" {
		facts = append(facts, "team "+quoted(g.Team))
	}
	if g.CommitPeriod != nil && *g.CommitPeriod < 1 {
		facts = append(facts, "commits promptly")
	} else if g.CommitPeriod != nil {
		facts = append(facts, "commits every "+brief(g.CommitPeriod.Duration()))
	}
	if v.statuses {
		facts = append(facts, "delay target "+brief(g.DelayTarget.Duration()))
	}
	return strings.Join(facts, ", ")
}

func counted[N int | int64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func largerFirst[N api.Seconds | lag.Severity | int64](a, b *N) int {
	return cmp.Compare(*cmp.Or(b, new(N)), *cmp.Or(a, new(N)))
}
