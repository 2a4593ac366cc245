package engine

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/scale"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// decide returns the verdict on each group and on Kafka, and what has happened since the last scrape.
func (e *Engine) decide(now lag.Moment, up bool) (reports []lag.GroupReport, incidents []lag.ClusterIncident, events []lag.Event) {
	cluster, wall := verdict.Cluster{Now: now, Window: e.settings.Selection.Default.StallAfter, Groups: e.tracker.Groups(), Known: up}, now.Wall
	cluster.Shortfalls, cluster.Coordinators = e.tracker.Shortfalls()
	verdicts, incidents, events := e.judge.Decide(cluster)
	reports = make([]lag.GroupReport, len(verdicts))
	for i, g := range e.tracker.Groups() {
		reports[i] = e.groupReport(g, verdicts[i], wall)
	}
	for _, departure := range e.tracker.Departures() {
		events = append(events, e.judge.Departed(departure, wall)...)
	}
	return reports, incidents, events
}

// groupReport copies what the outputs need out of a record, which the next scrape will change.
func (e *Engine) groupReport(g *tracker.Group, v verdict.Verdict, wall time.Time) lag.GroupReport {
	report := lag.GroupReport{
		Name: g.Name, Policy: g.Policy, Expected: g.Expected, State: g.State, Protocol: g.Protocol, Members: g.Members,
		RestoreLag: g.RestoreLag, CommitsUnknown: g.CommitsUnknown(), Topics: make([]lag.GroupTopic, 0, len(g.Topics)),
		Team: g.Team, Severity: v.Severity, Incident: v.Incident, Outlook: v.Outlook, Habit: g.Usually(wall),
		Rebalances: g.Rebalances, LateTime: g.LateTime, WatchedTime: g.TimedTime,
	}
	report.DesiredReplicas, report.ScalingLimit = scale.Advise(g)
	for _, topic := range g.Topics {
		if read := e.groupTopicReport(g, topic); read.Partitions.Len() > 0 {
			report.Topics = append(report.Topics, read)
			report.Policy.StallAfter, report.Policy.DelayTarget = max(report.Policy.StallAfter, topic.StallAfter), max(report.Policy.DelayTarget, topic.DelayTarget)
		}
	}
	report.Status = verdict.GroupStatus(&report)
	return report
}

func (e *Engine) groupTopicReport(g *tracker.Group, topic *tracker.GroupTopic) lag.GroupTopic {
	e.unpacked = e.unpacked[:0]
	for row := range g.RowsOf(topic) {
		p := lag.PartitionLag{
			Index: row.Index, Commit: row.Commit.Maybe(), Backlog: row.Backlog(), Owner: row.Owner(), Unowned: row.Unowned,
			TimeLag: row.TimeLag.Maybe(), TimeSpan: e.tracker.TimeSpan(row), DrainTime: row.DrainTime(), Status: verdict.Status(row),
		}
		if p.Status != lag.OK {
			p.Trouble = troubleOf(row)
		}
		e.unpacked = append(e.unpacked, p)
	}
	return lag.GroupTopic{
		Name: topic.Name, Partitions: lag.Pack(e.unpacked...), ConsumeRate: topic.ConsumeRate, CatchUpTime: topic.CatchUpTime,
		Expiry: topic.Expiry, RetentionHeadroom: topic.RetentionHeadroom,
	}
}

func troubleOf(row tracker.Row) lag.Trouble {
	since := verdict.Since(row)
	t := lag.Trouble{Since: lag.KnownIf(time.Unix(since, 0).UTC(), row.Stalled > 0 || row.Late), Earlier: since <= row.Group.FirstSeen}
	if row.LastOwner != nil {
		t.LastOwner = lag.Known(*row.LastOwner)
	}
	if transaction, named := row.Group.Transactions[row.ID()]; named {
		t.Transaction = new(transaction)
	}
	return t
}

func topicReports(topics []*tracker.Topic) []lag.TopicReport {
	reports := make([]lag.TopicReport, len(topics))
	for i, t := range topics {
		reports[i] = lag.TopicReport{Name: t.Name, ID: t.ID(), Leaders: t.Leaders, Partitions: t.Offsets, ProduceRate: t.ProduceRate, IdleTime: t.IdleTime}
	}
	return reports
}
