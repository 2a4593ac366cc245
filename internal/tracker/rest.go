package tracker

import (
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Some healthy consumers leave records unread for as long as no more come. This file tells them from stuck ones.

const (
	// mirrorLag is how far MirrorMaker 2 lets a synced group's commits trail, by default.
	mirrorLag = 100
	// mirrorSync is twice the time between its syncs, and between Kafka Connect's commits.
	mirrorSync = 2 * time.Minute
)

// A Doubt is why a partition that stands still may be at rest, and not stuck.
type Doubt int8

// The doubts.
const (
	NoDoubt     Doubt = iota
	NotAssigned       // it has no commit, in a group whose consumers pick their own partitions
	NoNewRecord       // it has no commit, and no record has come since the group came by it
	LastOffset        // it is one behind, and the group has never been seen to commit the end of this topic
	Mirrored          // it is as far behind as a mirrored group's commits may be
	Collecting        // fewer records wait than the group collects for a commit
)

// IsConnectSink reports whether the group is named as Kafka Connect names a sink's, or its members are.
func (g *Group) IsConnectSink() bool { return g.sinkTasks || strings.HasPrefix(g.Name, "connect-") }

// CaughtUp reports whether a backlog is within tolerated_lag, or within what the group always leaves.
func (r Row) CaughtUp(b lag.Backlog) bool { return b.Unread <= r.tolerated() }

func (r Row) tolerated() int64 { return max(r.Group.Policy.ToleratedLag, r.Topic.Remainder) }

// mayBeMirrored holds until the group has had a member, or three small commits in a row have left next to nothing.
func (g *Group) mayBeMirrored() bool {
	return g.Policy.LearnWindow && !g.Expected && !g.HadMembers && g.Members.Or(0) == 0 && g.ExactCommits < 3
}

// doubt says why that many unread records may be the partition's usual rest.
func (r Row) doubt(unread, end int64) Doubt {
	g := r.Group
	if !r.Commit.IsKnown() {
		switch {
		case r.Topic.listed:
			return NoDoubt
		case !g.HadMembers && g.Members.Or(0) == 0:
			return NotAssigned
		case end <= r.FirstEnd.Or(0):
			return NoNewRecord
		}
		return NoDoubt
	}
	switch {
	case g.Protocol == lag.Share:
		return NoDoubt
	case g.Policy.LearnWindow && g.Step.known() && unread < g.Step.Size+slack(g.Step.Size) && (g.Members.Or(0) > 0 || !g.HadMembers):
		return Collecting
	case unread == 1 && !r.Topic.ReachedEnd && (r.HasMoved || g.size > 1):
		return LastOffset
	case unread <= mirrorLag && g.mayBeMirrored():
		return Mirrored
	}
	return NoDoubt
}

// observeRest keeps a partition from paging while it is in doubt, and for long enough afterwards for a commit to come.
func (r Row) observeRest(tick tick, backlog lag.Backlog) {
	r.Grace, r.Doubt = max(r.Grace-tick.watched, 0), NoDoubt
	if r.Moved || r.CaughtUp(backlog) {
		r.Grace = 0
	}
	if !r.CaughtUp(backlog) {
		r.Doubt = r.doubt(backlog.Unread, backlog.End)
	}
	r.Excused = r.Excused && r.Grace > 0 || r.Doubt == Collecting
	switch patience := r.Group.Patience(); r.Doubt {
	case NoDoubt:
	case Collecting:
		r.Grace = min(patience, mirrorSync*3/2)
	case Mirrored:
		r.Grace = min(patience, max(mirrorSync, 2*r.Group.Habit.Period.Or(patience)))
	default:
		r.Grace = patience
	}
}

// learnRest takes in a commit that has just moved forward. It reports whether that ended a rest, which is no wait.
func (r Row) learnRest(backlog lag.Backlog, advance int64) (rested bool) {
	g, t := r.Group, r.Topic
	sink := g.IsConnectSink()
	produced := backlog.End - r.endAtCommit
	g.Step.learn(advance, func(size int64) bool { return r.HasMoved && produced%size != 0 || sink && backlog.Unread > 0 }, sink, !g.cycle.advanced)
	g.cycle.advanced = true

	const nextToNothing = 5
	if g.ExactCommits = min(g.ExactCommits+1, 3); backlog.Unread > nextToNothing || advance >= mirrorLag*9/10 {
		g.ExactCommits = 0
	}
	// A consumer that waits by design also rests at one record, but no new one is what makes it commit.
	prompted := backlog.End != r.backlog.End || r.Rest.Current <= quickWait
	switch {
	case t.Remainder == mirrorLag && !g.mayBeMirrored(), t.Remainder == 1 && !prompted:
		t.Remainder = 0
	case r.Rest.Lag == 1 && 2*r.Rest.Lasted >= r.Stalled && prompted && backlog.Unread == 1 && !t.ReachedEnd && (t.Remainder > 0 || !r.topicHasOldBacklog()):
		t.Remainder, rested = max(t.Remainder, 1), true
	case r.Rest.Lag > 0 && r.Rest.Lag <= mirrorLag && backlog.Unread > 0 && g.mayBeMirrored() && r.Rest.Lasted >= max(g.Policy.StallAfter, 2*g.Suspected()) && r.HasMoved:
		t.Remainder, rested = mirrorLag, true
	}
	return rested
}

// topicHasOldBacklog reports whether more than a remainder and a new record wait for long on any of its partitions.
func (r Row) topicHasOldBacklog() bool {
	for row := range r.Group.RowsOf(r.Topic) {
		if row.Backlog.Or(lag.Backlog{}).Unread > 2 && row.TimeLag.Or(0) > quickWait {
			return true
		}
	}
	return false
}

// A Rest is the longest time, since a commit last moved, for which neither it nor the end did.
type Rest struct {
	Lag     int64         `json:"lag"`
	Lasted  time.Duration `json:"lasted"`
	Current time.Duration `json:"current"` // the one that is under way
}

func (r Row) timeRest(tick tick, backlog lag.Backlog) {
	switch {
	case r.Moved:
		r.Rest = Rest{}
	case r.seen && backlog.End != r.backlog.End, !r.seen && backlog.Unread != r.Rest.Lag:
		r.Rest.Current = 0
	default:
		if r.Rest.Current += tick.watched; r.Rest.Current > r.Rest.Lasted {
			r.Rest.Lag, r.Rest.Lasted = backlog.Unread, r.Rest.Current
		}
	}
	if backlog.Unread == 0 && r.Commit.Or(0) > 0 && r.Commit.Or(0) >= backlog.Start {
		if r.Topic.ReachedEnd = true; r.Topic.Remainder == 1 {
			r.Topic.Remainder = 0
		}
	}
}
