package health

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// status is the first verdict that fits. The table in docs/status.md follows this order.
func (p *progress) status(now time.Duration, row lag.Row, backlog lag.Backlog, trend trend) lag.Status {
	policy := row.Group.Policy
	stuck := p.stuck(now, policy)
	timeLag, timed := row.TimeLag.Get()
	behind := timed && timeLag > policy.DelayTarget
	rewoundAt, rewound := p.rewoundAt.Get()
	switch {
	case p.ahead:
		return lag.Ahead
	case backlog.Lost > policy.ToleratedLag:
		return lag.DataLost
	case policy.CaughtUp(backlog):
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
	case p.late && trend == growing:
		return lag.FallingBehind
	case behind && trend == shrinking:
		return lag.CatchingUp
	case behind:
		return lag.Behind
	case rewound && now-rewoundAt < policy.StallAfter:
		return lag.Rewound
	default:
		return lag.OK
	}
}
