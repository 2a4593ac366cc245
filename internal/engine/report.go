package engine

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/scale"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// groupReports copies what the outputs need out of the records, which the next scrape will change.
func groupReports(groups []*tracker.Group) []lag.GroupReport {
	reports := make([]lag.GroupReport, len(groups))
	for i, g := range groups {
		replicas, limit := scale.Advise(g)
		reports[i] = lag.GroupReport{
			Name: g.Name, Policy: g.Policy, Expected: g.Expected, State: g.State, Protocol: g.Protocol, Members: g.Members,
			RestoreLag: g.RestoreLag, DesiredReplicas: replicas, ScalingLimit: limit, Topics: make([]lag.GroupTopic, 0, len(g.Topics)),
			CommitsUnknown: g.CommitsUnknown(),
		}
		for _, topic := range g.Topics {
			if report := groupTopicReport(g, topic); len(report.Partitions) > 0 {
				reports[i].Topics = append(reports[i].Topics, report)
			}
		}
	}
	return reports
}

func groupTopicReport(g *tracker.Group, topic *tracker.GroupTopic) lag.GroupTopic {
	report := lag.GroupTopic{
		Name: topic.Name, ConsumeRate: topic.ConsumeRate, CatchUpTime: topic.CatchUpTime, Partitions: make([]lag.PartitionLag, 0, len(topic.Partitions)),
		Expiry: topic.Expiry, RetentionHeadroom: topic.RetentionHeadroom,
	}
	for row := range g.RowsOf(topic) {
		report.Partitions = append(report.Partitions, lag.PartitionLag{
			Index: row.Index, Commit: row.Commit, Backlog: row.Backlog, Owner: row.Owner, Unowned: row.Unowned,
			TimeLag: row.TimeLag, TimeSpan: row.TimeSpan, DrainTime: row.DrainTime(), Status: verdict.Status(row),
		})
	}
	return report
}

func topicReports(topics []*tracker.Topic) []lag.TopicReport {
	reports := make([]lag.TopicReport, len(topics))
	for i, t := range topics {
		reports[i] = lag.TopicReport{Name: t.Name, Partitions: t.Offsets, ProduceRate: t.ProduceRate, IdleTime: t.IdleTime}
	}
	return reports
}
