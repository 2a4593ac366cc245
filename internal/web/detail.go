package web

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A detail shows one group: its verdict and its past, then its worst topic first, and each topic's worst partition first.
type detail struct {
	summaryView
	Verdict    verdictView
	Name, JSON string
	Ranges     []choice
	Graphs     *graphs
	Past       incidentList
	Outlook    outlookView
	Events     eventList
	Facts      []fact
	Topics     []topicView // those with a partition on this page
	Paging     paging

	TopicTroubles topicTroubles
}

type fact struct{ Label, Value, Link string }

type topicView struct {
	Name, Link string
	Facts      []fact
	Several    bool // partitions, so that there is a skew to show
	Skew       skew
	Rows       []partitionRow
}

type partitionRow struct {
	statusView
	Index                     int
	Since, Transaction        string
	Lag, Lost                 string
	Leader                    string
	Commit, Log               string
	TimeLag                   timeLagView
	DrainTime                 string
	Owner, OwnerAt, OwnerLink string
}

func (s *Site) newDetail(report *cachedReport, g *lag.GroupReport, over string, query url.Values) *detail {
	const latestEvents = 30
	whole, events, wall := summarizeGroup(g), eventsOf(report, g.Name), s.clock().Wall
	incidents := s.incidentsOf(g.Name)
	d := &detail{
		Past:        latestIncidents(incidents, g.Name, wall),
		summaryView: whole.view(g.Policy, keepsPace(g.Topics, report.topics())), Verdict: viewVerdict(rankedGroup{g, whole}, wall), Name: g.Name, JSON: "." + api.GroupPath(g.Name),
		Graphs: graphsOf(s.pointsOf(g.Name, over), events, incidents, g.Policy.DelayTarget, wall), Outlook: viewOutlook(g, wall),
		Events: listEvents(events, latestEvents, "api/v1/events"+link(nil, "group", g.Name), wall),
		Facts:  groupFacts(g, whole), Paging: pagingOf(whole.partitions, query),
	}
	for i := range d.Events.Rows {
		d.Events.Rows[i].Link = "" // it would lead here
	}
	for _, name := range rangeNames {
		d.Ranges = append(d.Ranges, choice{statusView: statusView{Label: "Last " + name}, Link: link(query, "range", name), Chosen: name == over})
	}
	summaries := make([]summary, len(g.Topics))
	for t := range g.Topics {
		summaries[t] = summarizeTopic(g, t)
	}
	before := 0
	for _, t := range inOrder(len(g.Topics), func(t int) sortKey { return summaries[t].sortKey }) {
		topic, produced := &g.Topics[t], report.topics()[g.Topics[t].Name]
		from, to := max(d.Paging.from-before, 0), min(d.Paging.to-before, topic.Partitions.Len())
		before += topic.Partitions.Len()
		if from >= to {
			continue
		}
		view := topicView{topic.Name, link(nil, "topic", topic.Name), topicFacts(g, topic, produced, summaries[t].view(g.Policy, keepsPace(g.Topics[t:t+1], report.topics()))), topic.Partitions.Len() > 1, skewOf(g.Topics[t:t+1], 128), nil}
		partitions := topic.Partitions.Slice()
		for _, p := range inOrder(len(partitions), func(p int) sortKey {
			return sortKeyOf(partitions[p].Status, partitions[p].TimeLag, g.Policy.DelayTarget)
		})[from:to] {
			view.Rows = append(view.Rows, partitionRowOf(&partitions[p], produced, g.Policy, wall))
		}
		d.Topics = append(d.Topics, view)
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

func groupFacts(g *lag.GroupReport, sum summary) (facts []fact) {
	add := func(label, value string) { facts = append(facts, fact{Label: label, Value: value}) }
	if lost := sum.lostWords(); lost != "" {
		add("Records lost", lost)
	}
	if g.Team != "" {
		facts = append(facts, fact{"Team", legible(g.Team), link(nil, "team", g.Team)})
	}
	add("State", legible(strings.ReplaceAll(string(g.State), "_", " ")))
	add("Protocol", string(g.Protocol))
	add("Members", orUnknown(g.Members, digits))
	if left, restoring := g.RestoreLag.Get(); restoring {
		add("Records to restore", digits(left))
	}
	if g.Policy.Scaling.IsKnown() {
		add("Replicas wanted", orUnknown(g.DesiredReplicas, digits))
	}
	if limit, limited := g.ScalingLimit.Get(); limited {
		add("More would not help", limits[limit])
	}
	return facts
}

func topicFacts(g *lag.GroupReport, t *lag.GroupTopic, produced lag.TopicReport, view summaryView) (facts []fact) {
	add := func(label, value string) { facts = append(facts, fact{Label: label, Value: value}) }
	add("Lag", view.Lag)
	add("Time lag", view.TimeLag.Text)
	add("Time to catch up", view.CatchUp)
	add("Produced", orUnknown(produced.ProduceRate, perSecond))
	add("Consumed", orUnknown(t.ConsumeRate, perSecond))
	// Beside a loss, the time that the remaining records have left would read as safety.
	switch headroom, known := t.RetentionHeadroom.Get(); {
	case view.Lost != "":
		add("Records lost", view.Lost)
	case !known, g.Incident != nil && g.Incident.Kind == lag.KindDataLost:
	case headroom > 0:
		add("Retention left", span(headroom))
	default:
		add("Retention left", "none")
	}
	return facts
}

// partitionRowOf writes offsets with no commas, so that they can be pasted into a command.
func partitionRowOf(p *lag.PartitionLag, topic lag.TopicReport, policy lag.Policy, wall time.Time) partitionRow {
	offset := func(n int64) string { return strconv.FormatInt(n, 10) }
	row := partitionRow{
		statusView: statusViews[p.Status], Index: int(p.Index), Lag: unknownFor(p.Backlog.Reason()), Owner: unknownFor(p.Owner.Reason()),
		Commit: orUnknown(p.Commit, offset), TimeLag: viewTimeLag(p.TimeLag.Because(p.Backlog.Reason()), policy.DelayTarget), DrainTime: orUnknown(p.DrainTime, drainSpan),
	}
	if backlog, known := p.Backlog.Get(); known {
		row.Lag = digits(backlog.Unread)
		if backlog.Lost > 0 {
			row.Lost = digits(backlog.Lost)
		}
		if !p.Commit.IsKnown() {
			row.Commit = "none"
		}
	}
	if int(p.Index) < len(topic.Partitions) {
		if log, known := topic.Partitions[p.Index].Get(); known {
			row.Log = "log " + offset(log.Start) + " to " + offset(log.End)
		}
	}
	if int(p.Index) < len(topic.Leaders) {
		if row.Leader = "no leader"; topic.Leaders[p.Index] != lag.NoBroker {
			row.Leader = "on broker " + offset(int64(topic.Leaders[p.Index]))
		}
	}
	trouble := p.Trouble
	if since, known := trouble.Since.Get(); known {
		if row.Since = "since " + clockTime(since, wall); trouble.Earlier {
			row.Since = "at least " + row.Since
		}
	}
	if t := trouble.Transaction; t != nil {
		row.Transaction = "by producer " + legible(t.ID) + ", which no timeout will end"
		if start, open := t.Start.Get(); open {
			row.Transaction = "by producer " + legible(t.ID) + ", open since " + clockTime(start, wall) + ", timeout " + span(t.Timeout)
		}
	}
	if owner, owned := p.Owner.Get(); owned {
		row.Owner, row.OwnerAt, row.OwnerLink = legible(owner.ClientID), legible(owner.ClientHost), link(nil, "member", owner.ClientID)
		return row
	}
	if p.Unowned {
		row.Owner = "nobody"
	}
	if last, known := trouble.LastOwner.Get(); known {
		row.OwnerAt = "last " + legible(last.ClientID) + " at " + legible(last.ClientHost)
	}
	return row
}
