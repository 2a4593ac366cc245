package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The Lasting types are the part of a record that no scrape could rebuild, and that is worth keeping over a restart.
// They hold plain values. Their times are spans, never readings of one process's clock.
type (
	// A LastingGroup is the lasting part of a [Group].
	LastingGroup struct {
		Capacity Capacity
	}

	// A LastingPartition is the lasting part of a [Partition].
	LastingPartition struct {
		LastCommit lag.Maybe[int64]
		// Stalled is the stall clock: how long there have been unread records with the commit standing still.
		// It never goes by a record's timestamp.
		Stalled  time.Duration
		FirstEnd lag.Maybe[int64] // the end as first seen, while there is no commit
	}
)
