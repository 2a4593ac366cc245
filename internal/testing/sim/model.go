// Package sim runs the receiver's scrape on a modelled cluster, for tests that span hours or years.
// Nothing here does I/O or reads a clock.
//
// A [Receiver] scrapes a [Cluster]. A [Timeline] is a plain-text script that changes one and checks the other.
package sim

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
)

// The model of Kafka is the one that recordings are played on.
type (
	Cluster = replay.Cluster
	Group   = replay.Group
	Log     = replay.Log
)

// origin is the wall clock when a cluster is made: Friday 15 January 2027, 08:00:00 UTC.
var origin = time.Unix(1_800_000_000, 0)

// NewCluster returns a cluster with no topics or groups.
func NewCluster() *Cluster { return replay.NewCluster(origin) }
