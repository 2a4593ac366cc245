package main

import (
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// concernsAnother reports whether a fault is about a group or topic that has nothing to do with g.
func concernsAnother(f api.Fault, g api.Group) bool {
	return f.Group != nil && *f.Group != g.Name ||
		f.Topic != nil && !slices.ContainsFunc(g.Topics, func(t api.GroupTopic) bool { return t.Name == *f.Topic })
}

func isComplete(g api.Group) bool { return g.State != lag.UnknownState && g.Statuses[lag.Unknown] == 0 }

// A partition is one of a group's, with the name and the id of its topic.
type partition struct {
	topic, topicID string
	api.Partition
}

func (p partition) id() partitionID { return partitionID{p.topic, p.Partition.Partition} }

func partitionsOf(g api.Group) (all []partition) {
	for _, t := range g.Topics {
		for _, p := range t.Partitions {
			all = append(all, partition{t.Name, t.ID, p})
		}
	}
	return all
}
