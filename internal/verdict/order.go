package verdict

import (
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// WorstFirst is the one order of statuses. It has unknown below the stuck ones, because one dead broker must not hide
// a dead consumer.
var WorstFirst = []lag.Status{
	lag.DataLost, lag.Stalled, lag.Stopped, lag.GroupMissing, lag.Uncommitted, lag.Blocked, lag.Ahead, lag.Unknown,
	lag.FallingBehind, lag.Behind, lag.CatchingUp, lag.Rewound, lag.Unsubscribed, lag.OK, lag.NoPartitions,
}

// Rank is a status's place in [WorstFirst].
func Rank(status lag.Status) int { return slices.Index(WorstFirst, status) }

// Worse returns the worse of two statuses.
func Worse(a, b lag.Status) lag.Status {
	if Rank(b) < Rank(a) {
		return b
	}
	return a
}
