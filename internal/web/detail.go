package web

import (
	"net/url"
	"slices"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A detail shows one group: its worst topic first, and each topic's worst partition first.
type detail struct {
	summaryView
	Name, JSON string
	Facts      []fact
	Topics     []topicView // those with a partition on this page
	Paging     paging
}

type fact struct{ Label, Value string }

type topicView struct {
	Name  string
	Facts []fact
	Skew  skew
	Rows  []partitionRow
}

type partitionRow struct {
	statusView
	Index          int
	Lag, Lost      string
	TimeLag        timeLagView
	DrainTime      string
	Owner, OwnerAt string
}

func newDetail(g *lag.GroupReport, query url.Values) *detail {
	whole := summarizeGroup(g)
	d := &detail{
		summaryView: whole.view(g.Policy), Name: g.Name, JSON: "." + groupPath(g.Name),
		Facts: groupFacts(g), Paging: pagingOf(whole.partitions, query),
	}
	summaries := make([]summary, len(g.Topics))
	for t := range g.Topics {
		summaries[t] = summarize(g.Topics[t:t+1], g.Policy)
	}
	before := 0
	for _, t := range inOrder(len(g.Topics), func(t int) sortKey { return summaries[t].sortKey }) {
		topic := &g.Topics[t]
		from, to := max(d.Paging.from-before, 0), min(d.Paging.to-before, len(topic.Partitions))
		before += len(topic.Partitions)
		if from < to {
			d.Topics = append(d.Topics, topicView{
				topic.Name, topicFacts(topic, summaries[t].view(g.Policy)), skewOf(g.Topics[t:t+1], 128), partitionRows(topic.Partitions, g.Policy, from, to),
			})
		}
	}
	return d
}

// inOrder returns the indexes below n, the worst first.
func inOrder(n int, of func(int) sortKey) []int {
	order, keys := make([]int, n), make([]sortKey, n)
	for i := range n {
		order[i], keys[i] = i, of(i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return keys[a].compare(keys[b]) })
	return order
}

func groupFacts(g *lag.GroupReport) []fact {
	facts := []fact{
		{"State", legible(strings.ReplaceAll(string(g.State), "_", " "))},
		{"Protocol", string(g.Protocol)},
		{"Members", orUnknown(g.Members, digits)},
		{"Delay target", span(g.Policy.DelayTarget)},
	}
	if left, restoring := g.RestoreLag.Get(); restoring {
		facts = append(facts, fact{"Records to restore", digits(left)})
	}
	if g.Policy.Scaling.IsKnown() {
		facts = append(facts, fact{"Replicas wanted", orUnknown(g.DesiredReplicas, digits)})
	}
	if limit, limited := g.ScalingLimit.Get(); limited {
		facts = append(facts, fact{"More would not help", limits[limit]})
	}
	return facts
}

func topicFacts(t *lag.GroupTopic, sum summaryView) []fact {
	facts := []fact{{"Lag", sum.Lag}, {"Time lag", sum.TimeLag.Text}, {"Catch-up time", sum.CatchUp}, {"Consume rate", orUnknown(t.ConsumeRate, perSecond)}}
	if headroom, known := t.RetentionHeadroom.Get(); known && headroom > 0 {
		facts = append(facts, fact{"Retention left", span(headroom)})
	} else if known {
		facts = append(facts, fact{"Retention left", "none"})
	}
	return facts
}

func partitionRows(partitions []lag.PartitionLag, policy lag.Policy, from, to int) []partitionRow {
	order := inOrder(len(partitions), func(p int) sortKey {
		return sortKeyOf(partitions[p].Status, partitions[p].TimeLag, policy.DelayTarget)
	})
	rows := make([]partitionRow, 0, to-from)
	for _, p := range order[from:to] {
		s := &partitions[p]
		row := partitionRow{
			statusView: statusViews[s.Status], Index: int(s.Index), Lag: unknown, Owner: unknown,
			TimeLag: viewTimeLag(s.TimeLag, policy.DelayTarget), DrainTime: orUnknown(s.DrainTime, drainSpan),
		}
		if backlog, known := s.Backlog.Get(); known {
			row.Lag = digits(backlog.Unread)
			if backlog.Lost > 0 {
				row.Lost = digits(backlog.Lost)
			}
		}
		if owner, owned := s.Owner.Get(); owned {
			row.Owner, row.OwnerAt = legible(owner.ClientID), legible(owner.ClientHost)
		} else if s.Unowned {
			row.Owner = "nobody"
		}
		rows = append(rows, row)
	}
	return rows
}
