package tracker

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Topic is the history of what is produced to a topic. All groups share it.
type Topic struct {
	Name    string
	Offsets []lag.Maybe[lag.Offsets] // by partition index, as of this scrape

	Leaders  []int32
	Impaired bool // a partition is offline, or has too few replicas in sync

	ProduceRate lag.Maybe[float64] // records a second
	IdleTime    lag.Maybe[time.Duration]

	id                     lag.TopicID
	logs                   []partitionLog // by partition index
	generation             int32          // of its logs, when it was made
	size                   int            // its partitions
	serial                 int            // spreads its upkeep over the scrapes
	usedIn                 int            // the last scrape in which a reported group had it
	shortfalls             []lag.Shortfall
	watch                  *Watch
	unread                 bool // no reported group has it
	judged                 bool // it is watched for its own sake
	sampled, transactional bool // fetches have shown a batch of some log; and a transaction
	retention              lag.Retention
	ends                   samples // of the sum of its partitions' ends, from the scrapes that read them all
	movedAt                lag.Maybe[time.Duration]
	newestAge              lag.Maybe[time.Duration] // by its newest timestamp; worked out only until its end is seen to move
}

// Topics returns the topics that the reported groups have and those that are watched, by name.
func (t *Tracker) Topics() []*Topic {
	if t.sortedTopics == nil {
		t.sortedTopics = slices.SortedFunc(maps.Values(t.topics), func(a, b *Topic) int { return cmp.Compare(a.Name, b.Name) })
	}
	return t.sortedTopics
}

// Metadata returns what Kafka last said of those topics.
func (t *Tracker) Metadata() map[string]lag.Topic {
	topics := make(map[string]lag.Topic, len(t.topics))
	for name := range t.topics {
		topics[name] = t.metadata[name]
	}
	return topics
}

// keepMetadata makes the answer its own.
func (t *Tracker) keepMetadata(topics map[string]lag.Topic) {
	t.previous, t.metadata = t.metadata, topics
	for name, topic := range topics {
		if topic.Partitions == 0 { // Metadata failed on this topic alone
			t.metadata[name] = t.previous[name]
		}
	}
}

// keepReportedTopics returns a fault if some watched topics do not fit in the room that the groups have left.
func (t *Tracker) keepReportedTopics(room int) []lag.Fault {
	for _, g := range t.reported {
		for _, read := range g.Topics {
			if read.Produced == nil || read.Produced.usedIn != t.scrapes {
				read.Produced = t.keepTopic(read.Name)
			}
			if read.Produced.id.Replaces(read.id) {
				read.Partitions, read.saved, read.progress, read.LastingTopic = nil, nil, nil, LastingTopic{Abandoned: read.Abandoned, Habit: read.Habit}
			}
			if read.id = cmp.Or(read.Produced.id, read.id); len(read.Partitions) != read.Produced.size || read.saved != nil {
				read.resize(read.Produced.size, t.sizeBefore(read.Name))
			}
		}
	}
	faults := t.keepWantedTopics(room)
	for name, topic := range t.topics {
		if topic.usedIn != t.scrapes {
			delete(t.topics, name)
			t.sortedTopics = nil
		}
	}
	t.matchWatches()
	return faults
}

// keepTopic returns the record of a topic that this scrape reads. One that was recreated starts afresh, since its
// offsets name other records.
func (t *Tracker) keepTopic(name string) *Topic {
	topic, metadata := t.topics[name], t.metadata[name]
	if topic == nil || metadata.ID.Replaces(topic.id) {
		const generations = 1 << 16 // that one life of a topic can have; the count may wrap round
		topic = &Topic{Name: name, serial: len(t.topics), generation: lag.KnownIf(int32(t.scrapes*generations), topic != nil).Or(0)}
		t.topics[name], t.sortedTopics = topic, nil
	}
	topic.id, topic.size, topic.usedIn = cmp.Or(metadata.ID, topic.id), metadata.Partitions, t.scrapes
	topic.Leaders, topic.shortfalls, topic.Impaired = metadata.Leaders, metadata.Shortfalls, false
	return topic
}

// sizeBefore returns how many partitions a topic had in the scrape before.
func (t *Tracker) sizeBefore(name string) int {
	if t.previous == nil {
		return t.metadata[name].Partitions
	}
	return t.previous[name].Partitions
}

// resize gives the group a record of each partition. In one that has only just been made, every record is new to it.
func (t *GroupTopic) resize(partitions, sizeBefore int) {
	t.Partitions = slices.Grow(t.Partitions[:min(len(t.Partitions), partitions)], max(partitions-len(t.Partitions), 0))
	for len(t.Partitions) < partitions {
		p := Partition{Index: int32(len(t.Partitions)), Trouble: &noTrouble}
		p.setFirstEnd(lag.NaturalOf(lag.KnownIf[int64](0, len(t.Partitions) >= sizeBefore)))
		t.Partitions = append(t.Partitions, p)
	}
	for _, saved := range t.saved {
		if saved.Index >= 0 && int(saved.Index) < partitions {
			p := &t.Partitions[saved.Index]
			p.ownTrouble()
			p.LastingPartition, p.LastingTrouble, p.restored = saved.LastingPartition, saved.LastingTrouble, true
		}
	}
	t.saved = nil
}

func (t *Topic) see(offsets []lag.Maybe[lag.Offsets]) {
	t.Offsets, t.newestAge = offsets, lag.Maybe[time.Duration]{}
	t.seeOffsets(offsets)
	if end, known := t.endSum(); known && len(t.ends) > 0 && end < t.ends[len(t.ends)-1].end {
		t.ends, t.movedAt = nil, lag.Maybe[time.Duration]{}
	}
}

func (t *Topic) observe(now, window time.Duration) {
	t.ProduceRate, t.IdleTime = lag.Maybe[float64]{}, lag.Maybe[time.Duration]{}
	end, known := t.endSum()
	if !known {
		return
	}
	if n := len(t.ends); n > 0 && end != t.ends[n-1].end {
		t.movedAt = lag.Known(now)
	}
	t.ends = t.ends.add(sample{at: now, end: end}, window)

	oldest := slices.IndexFunc(t.ends, func(s sample) bool { return now-s.at <= window })
	if _, produced, seconds := t.ends.since(oldest); seconds > 0 {
		t.ProduceRate = lag.Known(produced / seconds)
	}
	t.IdleTime = t.newestAge
	if movedAt, moved := t.movedAt.Get(); moved {
		t.IdleTime = lag.Known(now - movedAt)
	}
}

func (t *Topic) endSum() (sum int64, known bool) {
	for i := range t.logs {
		if !t.logs[i].Fresh {
			return 0, false
		}
		sum += t.logs[i].End
	}
	return sum, true
}

// ID tells the topic from an earlier one of its name.
func (t *Topic) ID() lag.TopicID { return t.id }
