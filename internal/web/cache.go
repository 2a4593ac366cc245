package web

import (
	"cmp"
	"slices"
	"sync"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A cachedReport is a report, with what all requests need of it. That is worked out by the first request to ask.
type cachedReport struct {
	*lag.Report
	at         lag.Moment
	byName     func() map[string]*lag.GroupReport
	worstFirst func() []rankedGroup
	offsets    func() map[string][]lag.Maybe[lag.Offsets]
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
		offsets:    sync.OnceValue(func() map[string][]lag.Maybe[lag.Offsets] { return offsetsByTopic(report.Topics) }),
	}
}

func index(groups []lag.GroupReport) map[string]*lag.GroupReport {
	byName := make(map[string]*lag.GroupReport, len(groups))
	for i := range groups {
		byName[groups[i].Name] = &groups[i]
	}
	return byName
}

func offsetsByTopic(topics []lag.TopicReport) map[string][]lag.Maybe[lag.Offsets] {
	byTopic := make(map[string][]lag.Maybe[lag.Offsets], len(topics))
	for i := range topics {
		byTopic[topics[i].Name] = topics[i].Partitions
	}
	return byTopic
}

// setOffsets gives a topic's partitions the two ends of their logs.
func (c *cachedReport) setOffsets(topic *topicFields) {
	logs := c.offsets()[topic.Name]
	for i := range topic.Partitions {
		if p := &topic.Partitions[i]; p.Partition < len(logs) {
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
	slices.SortFunc(ranked, func(a, b rankedGroup) int {
		return cmp.Or(a.compare(b.sortKey), cmp.Compare(a.Name, b.Name))
	})
	return ranked
}
