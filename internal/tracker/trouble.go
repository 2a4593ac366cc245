package tracker

import (
	"sync"
	"time"
)

// Trouble is the part of a [Partition] that is zero while each scrape finds it caught up, or its commit moved on.
// All such partitions share noTrouble, so call [Partition.ownTrouble] before a write. [Group.observe] does so for all
// of a group's.
type Trouble struct {
	LastingTrouble

	NewlyLost, ResetBy int64 // in this scrape; the second is below 0 for a rewind
	Load               *Load // only in a group that scales on rates

	Ahead   bool // its commit was beyond the end in this scrape and the one before
	Rewound bool // its commit went back within the last stall_after
	Waiting bool // for its turn, since its commit last moved

	wasAhead, wasBlocked bool // when it was last observed
	missed               bool // it could not be read in the last scrape
	startMoved           bool // in the last scrape
	unwatched            bool // we were away for most of this stall
	restored             bool // from storage, and not yet read since

	rewoundAt time.Duration
}

var (
	noTrouble     Trouble
	spareTroubles = sync.Pool{New: func() any { return new(Trouble) }}
)

// ownTrouble gives the partition a Trouble that it may change.
func (p *Partition) ownTrouble() {
	if p.Trouble == &noTrouble {
		p.Trouble = spareTroubles.Get().(*Trouble)
	}
}

// shareTrouble gives that up again, if there is nothing in it.
func (p *Partition) shareTrouble() {
	if *p.Trouble == noTrouble {
		spareTroubles.Put(p.Trouble)
		p.Trouble = &noTrouble
	}
}
