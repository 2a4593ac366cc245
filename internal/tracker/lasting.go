package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The Lasting types are the part of a record that no scrape could rebuild, and that is worth keeping over a restart.
// They hold plain values. Their times are spans, or readings of the group's own clock, and never of one process's.
type (
	// A LastingGroup is the lasting part of a [Group].
	LastingGroup struct {
		// Watched is the group's own clock. It runs only while the group can be read.
		Watched  time.Duration
		Capacity Capacity
	}

	// A LastingTopic is the lasting part of a [GroupTopic].
	LastingTopic struct {
		Abandoned bool // the members have left it for other topics, and the group's entry does not list it
		Orphaned  bool // no member subscribes to it, and yet it was not left: its readers died, or assign it to themselves
	}

	// A LastingPartition is the lasting part of a [Partition].
	LastingPartition struct {
		LastCommit lag.Maybe[int64]
		// Stalled is the stall clock: how long there have been unread records with the commit standing still.
		// It never goes by a record's timestamp, and it stands while the partition cannot be read.
		Stalled    time.Duration
		PassedOver bool             // while it was stuck, its owner kept up on another partition
		FirstEnd   lag.Maybe[int64] // the end when the group came by the partition, while there is no commit
		Loss       Loss
	}
)
