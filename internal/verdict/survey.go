package verdict

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// A survey sorts a group's partitions by what is wrong with them. It passes over the topics that the group has left.
type survey struct {
	lost, ahead, fallingBehind []tracker.Row

	stuck    []tracker.Row // for a third of the window more than the window
	late     []tracker.Row // over the target
	draining bool          // the topics of all those are

	newLoss       bool
	stalling      bool // some commit has stood still for half of the window
	overdue       bool // some commit is
	unreadTrouble bool // a partition that was in trouble could not be read
	undecided     bool // records have waited too long at a commit that we have only just met
}

func surveyOf(g *tracker.Group, interval time.Duration) survey {
	s, due := survey{draining: true}, g.Policy.StallAfter*4/3
	for row := range g.Rows() {
		status := Status(row)
		if status == lag.Ahead {
			s.ahead = append(s.ahead, row)
		}
		switch {
		case row.Topic.Abandoned:
			continue
		case status == lag.Unknown:
			s.unreadTrouble = s.unreadTrouble || row.Overdue(interval) || row.Late || row.Ahead
			continue
		case status == lag.DataLost:
			// While it stands below the start with records unread, each sweep of retention takes more.
			s.lost, s.newLoss = append(s.lost, row), s.newLoss || row.NewlyLost > 0 || row.Loss.Ago == 0 && row.Stalled > 0
		case status == lag.FallingBehind:
			s.fallingBehind = append(s.fallingBehind, row)
		}
		if row.Stuck() && row.Stalled >= due {
			s.stuck = append(s.stuck, row)
		}
		if isLate(row) {
			s.late, s.draining = append(s.late, row), s.draining && row.Topic.Draining
		}
		s.overdue, s.stalling = s.overdue || row.Overdue(interval), s.stalling || isStalling(row)
		s.undecided = s.undecided || !row.HasMoved && !row.Waiting && g.Watched < due && row.TimeLag.Or(0) > g.Policy.DelayTarget
	}
	return s
}

func isStalling(row tracker.Row) bool {
	return row.Doubt == tracker.NoDoubt && row.Stalled >= row.Group.Policy.StallAfter/2
}

// isLate holds a partition to a written target at every moment. One that follows from the habit is only about the
// delay just after a commit: a commit that does not come is a stall.
func isLate(row tracker.Row) bool {
	policy := row.Group.Policy
	if policy.LearnTarget {
		return row.Doubt == tracker.NoDoubt && row.Delay > policy.DelayTarget
	}
	return (row.Doubt == tracker.NoDoubt || row.Doubt == tracker.Collecting) && row.TimeLag.Or(0) > policy.DelayTarget
}
