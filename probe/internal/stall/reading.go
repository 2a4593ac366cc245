// Package stall decides whether a replica is stuck. It does no I/O and reads no clock: a [Tracker] is told what the
// replica owns, what Kafka answered, and when.
package stall

import (
	"fmt"
	"strconv"
)

// A Partition is one partition of a topic.
type Partition struct {
	Topic string
	Index int32
}

func (p Partition) String() string { return fmt.Sprintf("%s/%d", p.Topic, p.Index) }

// A Commit is a group's committed offset, if it has one.
type Commit struct {
	Offset int64
	Exists bool
	Err    error // when set, the rest means nothing
}

func (c Commit) String() string {
	if !c.Exists {
		return "none"
	}
	return strconv.FormatInt(c.Offset, 10)
}

// A Log is the range of offsets that the consumer can fetch. Under read_committed it ends at the last stable offset.
type Log struct {
	Start, End int64
	Err        error // when set, the rest means nothing
}

// A Reading is what one poll found out about a partition. Log is not read when the commit could not be.
type Reading struct {
	Commit      Commit
	Log         Log
	Rebalancing bool // the replica is waiting for the rest of its group
}

// A FetchResult is the result of fetching from a partition: no consumer is given any offset from there up to Next.
type FetchResult struct {
	Next   int64
	Record bool  // there is a record for the consumer at Next
	Err    error // when set, the rest means nothing
}
