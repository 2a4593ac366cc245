package web

import (
	"encoding/base64"
	"slices"
	"sync"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A cachedReport is a report, with what all requests need of it. That is worked out by the first request to ask.
type cachedReport struct {
	*lag.Report
	at         lag.Moment
	upSince    lag.Maybe[time.Duration] // when Kafka first answered, on the monotonic clock
	byName     func() map[string]*lag.GroupReport
	worstFirst func() []rankedGroup
	topics     func() map[string]lag.TopicReport
}

type rankedGroup struct {
	*lag.GroupReport
	summary
}

func newCachedReport(report *lag.Report, at lag.Moment) *cachedReport {
	return &cachedReport{
		Report:     report,
		at:         at,
		byName:     sync.OnceValue(func() map[string]*lag.GroupReport { return index(report.Groups) }),
		worstFirst: sync.OnceValue(func() []rankedGroup { return rank(report.Groups) }),
		topics:     sync.OnceValue(func() map[string]lag.TopicReport { return topicsByName(report.Topics) }),
	}
}

func index(groups []lag.GroupReport) map[string]*lag.GroupReport {
	byName := make(map[string]*lag.GroupReport, len(groups))
	for i := range groups {
		byName[groups[i].Name] = &groups[i]
	}
	return byName
}

func topicsByName(topics []lag.TopicReport) map[string]lag.TopicReport {
	byName := make(map[string]lag.TopicReport, len(topics))
	for _, topic := range topics {
		byName[topic.Name] = topic
	}
	return byName
}

// setOffsets gives a topic its id, and its partitions their leaders and the two ends of their logs.
func (c *cachedReport) setOffsets(topic *api.GroupTopic) {
	if id := c.topics()[topic.Name].ID; id != (lag.TopicID{}) {
		topic.ID = base64.RawURLEncoding.EncodeToString(id[:])
	}
	logs, leaders := c.topics()[topic.Name].Partitions, c.topics()[topic.Name].Leaders
	for i := range topic.Partitions {
		p := &topic.Partitions[i]
		if p.Partition < len(leaders) {
			p.Leader = &leaders[p.Partition]
		}
		if p.Partition < len(logs) {
			if offsets, known := logs[p.Partition].Get(); known {
				p.Start, p.End = new(offsets.Start), new(offsets.End)
			}
		}
	}
}

func rank(groups []lag.GroupReport) []rankedGroup {
	ranked := make([]rankedGroup, len(groups))
	for i := range groups {
		ranked[i] = rankedGroup{&groups[i], summarizeGroup(&groups[i])}
	}
	slices.SortFunc(ranked, compareGroups)
	return ranked
}
