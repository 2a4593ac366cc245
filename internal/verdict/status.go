// Package verdict judges a group's record. [Status] holds the rule for each status of a partition, and [Judge] those
// for the group's incident, severity and cause.
// It does no I/O and reads no clock.
package verdict

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// Status is the first verdict that fits. The table in docs/status.md follows this order.
func Status(row tracker.Row) lag.Status {
	policy, stuck, trend := row.Group.Policy, row.Stuck(), row.Pace.Trend
	backlog, known := row.Backlog.Get()
	behind := row.TimeLag.Or(0) > policy.DelayTarget
	switch {
	case !known:
		return lag.Unknown
	case row.Ahead:
		return lag.Ahead
	case backlog.Lost > policy.ToleratedLag:
		return lag.DataLost
	case row.CaughtUp(backlog):
		return lag.OK
	case stuck && row.Topic.Abandoned:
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
