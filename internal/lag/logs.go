package lag

import (
	"cmp"
	"maps"
)

// Logs remembers the partitions that reported groups have.
type Logs map[Partition]*Log

// A Log is one partition, as it was last read.
type Log struct {
	Offsets
	Fresh      bool // read in this scrape
	Generation int  // changes when the topic is recreated or its end goes back: offsets then name other records

	topic         TopicID
	previousStart int64
	scans         map[int64]*markerScan
}

// Update takes in the offsets of one scrape, and forgets the partitions that are no longer among the topics.
func (l Logs) Update(topics []TopicReport) {
	sizes := make(map[string]int, len(topics))
	for _, topic := range topics {
		sizes[topic.Name] = len(topic.Partitions)
		for i, offsets := range topic.Partitions {
			p := Partition{topic.Name, int32(i)}
			if l[p] == nil {
				l[p] = &Log{topic: topic.ID}
			}
			l[p].update(topic.ID, offsets)
		}
	}
	maps.DeleteFunc(l, func(p Partition, _ *Log) bool { return int(p.Index) >= sizes[p.Topic] })
}

func (l *Log) update(topic TopicID, offsets Maybe[Offsets]) {
	if l.Fresh = offsets.known; !l.Fresh {
		return
	}
	if topic.Replaces(l.topic) || offsets.value.End < l.End {
		*l = Log{Fresh: true, Generation: l.Generation + 1}
	}
	l.topic, l.previousStart, l.Offsets = cmp.Or(topic, l.topic), l.Start, offsets.value
	l.dropUnusedScans()
}

// Replaces reports whether the topic was recreated. In a cluster of mixed versions only some brokers tell the id.
func (id TopicID) Replaces(old TopicID) bool {
	return id != old && id != TopicID{} && old != TopicID{}
}

func (l *Log) backlogAt(commit int64) Backlog {
	b := l.backlogFrom(commit)
	b.Ahead = commit > l.End
	// Streams purges right after it commits, so a commit read just before that is below the start with nothing lost.
	if commit < l.previousStart {
		b.Lost = max(l.Start-commit, 0)
	}
	return b
}

func (l *Log) backlogFrom(offset int64) Backlog {
	return l.Refine(Backlog{From: max(offset, l.Start), End: l.End})
}
