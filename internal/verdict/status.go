package verdict

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// Status is the first verdict that fits. The table in docs/status.md follows this order.
func Status(row tracker.Row) lag.Status {
	stuck, trend := row.Stuck(), row.Trend
	behind := row.TimeLag.Or(0) > row.Topic.DelayTarget && row.Doubt != tracker.StaleCommit
	switch {
	case !row.Known():
		return lag.Unknown
	case row.Ahead:
		return lag.Ahead
	case row.Loss.Total() > row.Group.Policy.ToleratedLag:
		return lag.DataLost
	case row.CaughtUp(row.Unread()):
		return lag.OK
	case stuck && row.Topic.Left():
		return lag.Unsubscribed
	case stuck && !row.Commit.IsKnown():
		return lag.Uncommitted
	case stuck && row.Unowned:
		return lag.Stopped
	case stuck && row.Blocked():
		return lag.Blocked
	case stuck:
		return lag.Stalled
	case row.Late && trend == tracker.Growing:
		return lag.FallingBehind
	case behind && trend == tracker.Shrinking:
		return lag.CatchingUp
	case behind:
		return lag.Behind
	case row.Rewound:
		return lag.Rewound
	default:
		return lag.OK
	}
}
