package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The statuses that only a whole group can have.
const (
	missing      lag.Status = "missing"
	noPartitions lag.Status = "no_partitions"
)

// worstFirst has unknown below the stuck statuses, because one dead broker must not hide a dead consumer.
var worstFirst = []lag.Status{
	lag.DataLost, lag.Stalled, lag.Stopped, missing, lag.Uncommitted, lag.Blocked, lag.Ahead, lag.Unknown,
	lag.FallingBehind, lag.Behind, lag.CatchingUp, lag.Rewound, lag.Unsubscribed, lag.OK, noPartitions,
}

// A sortKey is the place of a group, a topic or a partition in a list that has the worst first.
type sortKey struct {
	rank     int
	lateness float64 // time lag as a share of the delay target
}

// sortKeyOf ignores a time lag within the tolerance, which would shuffle the healthy rows at every refresh.
func sortKeyOf(status lag.Status, timeLag lag.Maybe[time.Duration], target time.Duration) sortKey {
	s := sortKey{rank: slices.Index(worstFirst, status)}
	if waited, known := timeLag.Get(); known && waited > lag.Tolerance(target, waited) {
		s.lateness = waited.Seconds() / target.Seconds()
	}
	return s
}

func (s sortKey) compare(other sortKey) int {
	return cmp.Or(cmp.Compare(s.rank, other.rank), cmp.Compare(other.lateness, s.lateness))
}

func worse(a, b lag.Status) lag.Status {
	if slices.Index(worstFirst, b) < slices.Index(worstFirst, a) {
		return b
	}
	return a
}
