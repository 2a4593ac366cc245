// Package replay runs the receiver's engine over the past. A [Recording], from a file or from Prometheus, keeps a
// model of the [Cluster] up to date, a [Session] answers the engine's questions from that, and [Play] notes the
// incidents. No rule is repeated here.
package replay

import (
	"iter"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Recording yields scrapes in order of time, and ends at its first error. A scrape's rows are valid until the next.
type Recording = iter.Seq2[Scrape, error]

// A Scrape is what a monitor saw at one time.
type Scrape struct {
	At   time.Time
	Rows []Row
}

// A Row is one group's place in one partition. With no Group, it tells only of the log.
type Row struct {
	Group string
	lag.Partition
	Committed  lag.Maybe[int64]
	Start, End lag.Maybe[int64]
	Members    lag.Maybe[int64]
	Owner      lag.Maybe[string] // a client id, or empty if the recording tells that there is none
}
