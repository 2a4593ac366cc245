package verdict

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// Status is the first verdict that fits. The table in docs/status.md follows this order.
func Status(row tracker.Row) lag.Status {
	stuck, trend := row.Stuck(), row.Trend
	backlog, known := row.Backlog().Get()
	behind := row.TimeLag.Or(0) > row.Topic.DelayTarget && row.Doubt != tracker.StaleCommit
	switch {
	case !known:
		return lag.Unknown
	case row.Ahead:
		return lag.Ahead
	case backlog.Lost > row.Group.Policy.ToleratedLag:
		return lag.DataLost
	case row.CaughtUp(backlog.Unread):
		return lag.OK
	case stuck && row.Topic.Left():
		return lag.Unsubscribed
	case stuck && !row.Commit.IsKnown():
		return lag.Uncommitted
	case stuck && row.Unowned:
		return lag.Stopped
	case stuck && backlog.Blocked:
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
