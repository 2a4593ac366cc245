package tracker

import (
	"math"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A partitionLog is what is known of one partition's records. All groups share it.
type partitionLog struct {
	lag.Log
	ages   age.History
	growth *growth // where retention.bytes is set

	movedAt time.Duration // when its end was last found to have moved

	// Within one scrape.
	heldBack bool    // Kafka may have taken records that it does not show
	stands   []int64 // the offsets whose ages some group needs
	partial  bool    // some group could not be read, and may still stand where it stood
	searched bool
}

func (r Row) log() *partitionLog { return &r.Topic.Produced.logs[r.Index] }

// Generation changes when the partition's offsets come to name other records.
func (r Row) Generation() int32 { return r.log().Generation }

// seeOffsets takes in the starts and ends of the topic's partitions, as one scrape read them.
func (t *Topic) seeOffsets(offsets []lag.Maybe[lag.Offsets]) {
	t.logs = slices.Grow(t.logs[:min(len(t.logs), len(offsets))], max(len(offsets)-len(t.logs), 0))
	for len(t.logs) < len(offsets) {
		t.logs = append(t.logs, partitionLog{Log: lag.Log{Generation: t.generation}})
	}
	for i := range offsets {
		log := &t.logs[i]
		end := log.End
		if log.heldBack = false; log.Answered == (lag.Moment{}) {
			end, log.movedAt = offsets[i].Or(lag.Offsets{}).End, math.MinInt64/2
		}
		if log.Update(offsets[i]); log.End != end {
			log.movedAt = log.Asked
		}
		if log.Fresh {
			log.ages.See(&log.Log)
		}
	}
}

// FirstAsked returns when this scrape first asked for an end that it got, on the monotonic clock.
func (t *Tracker) FirstAsked() (first lag.Maybe[time.Duration]) {
	for _, topic := range t.topics {
		for i := range topic.logs {
			if log := &topic.logs[i]; log.Fresh {
				first = lag.Known(min(log.Asked, first.Or(log.Asked)))
			}
		}
	}
	return first
}

// Partitions returns those that have been read.
func (t *Tracker) Partitions() []lag.Partition {
	size := 0
	for _, topic := range t.topics {
		size += len(topic.logs)
	}
	all := make([]lag.Partition, 0, size)
	for name, topic := range t.topics {
		for i := range topic.logs {
			if topic.logs[i].Answered != (lag.Moment{}) {
				all = append(all, lag.Partition{Topic: name, Index: int32(i)})
			}
		}
	}
	return all
}

// SeeEnds takes in the ends that were read between two scrapes.
func (t *Tracker) SeeEnds(ends map[lag.Partition]lag.Offsets) {
	for p, end := range ends {
		if topic := t.topics[p.Topic]; topic != nil && int(p.Index) < len(topic.logs) {
			topic.logs[p.Index].ages.SeeEnd(end)
		}
	}
}
