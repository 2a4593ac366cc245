package tracker

import (
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// mirrorLag is how far MirrorMaker 2 lets a synced group's commits trail, by default.
const mirrorLag = 100

// A Doubt is why a partition's unread records are not owed yet: a healthy consumer may leave them until more come.
type Doubt int8

// The doubts. The last two are certain enough that the partition does not even count as stuck.
const (
	NoDoubt     Doubt = iota
	NotAssigned       // it has no commit, in a group whose consumers pick their own partitions
	NoNewRecord       // it has no commit, and no record has come since the group came by it
	NeverRead         // the members subscribe to other topics, and were never seen to read this one
	LastOffset        // it is one behind, and the group has never been seen to commit the end of this topic
	Mirrored          // it is as far behind as a mirrored group's commits may be
	Reread            // its commit was set back, and the group has read all of them before
	StaleCommit       // the same, by a few records, as when a former owner commits late
	Collecting        // fewer records wait than the group collects for a commit
)

// owed is the one rule for what a group owes of a backlog. Records up to its highest commit have been read.
func (r Row) owed(b lag.Backlog) (owes bool, doubt Doubt) {
	switch unread := min(b.Unread, max(b.End-r.High, 0)); {
	case r.CaughtUp(b.Unread):
		return false, NoDoubt
	case r.Group.Protocol == lag.Share && r.Commit.IsKnown():
		return true, NoDoubt
	case unread > r.tolerated():
		doubt = r.doubt(unread, b.End)
		return doubt == NoDoubt, doubt
	case b.Unread > mirrorLag:
		return false, Reread
	default:
		return false, StaleCommit
	}
}

// doubt says why a healthy group might leave that many records unread.
func (r Row) doubt(unread, end int64) Doubt {
	g, t, committed := r.Group, r.Topic, r.Commit.IsKnown()
	switch {
	case t.Strayed && t.Habit.Commits == 0:
		return NeverRead
	case !committed && !t.listed && !g.HadMembers:
		return NotAssigned
	case !committed && !t.listed && end <= r.FirstEnd.Or(0):
		return NoNewRecord
	case !committed || g.Protocol == lag.Share:
		return NoDoubt
	case g.Policy.LearnWindow && g.Step.known() && unread < g.Step.Size+slack(g.Step.Size) && (g.Members.Or(0) > 0 || !g.HadMembers):
		return Collecting
	case unread == 1 && !t.ReachedEnd && (t.Habit.Commits > 0 || g.size > 1):
		return LastOffset
	case unread <= mirrorLag && g.mayBeMirrored():
		return Mirrored
	}
	return NoDoubt
}

// CaughtUp reports whether so many unread records are within tolerated_lag, or within what the group always leaves.
func (r Row) CaughtUp(unread int64) bool { return unread <= r.tolerated() }

func (r Row) tolerated() int64 { return max(r.Group.Policy.ToleratedLag, r.Topic.Remainder) }

// IsConnectSink reports whether the group is named as Kafka Connect names a sink's, or its members are.
func (g *Group) IsConnectSink() bool { return g.sinkTasks || strings.HasPrefix(g.Name, "connect-") }

// mayBeMirrored holds until the group has had a member, or small commits in a row have left next to nothing.
func (g *Group) mayBeMirrored() bool {
	return !g.HadMembers && g.Policy.LearnWindow && !g.Expected && g.ExactCommits < enoughCommits
}

// learnRemainder takes in a commit that has just moved forward. A group that rested just before the end of a quiet
// partition, and now stops as short again, always leaves that much.
func (r Row) learnRemainder(backlog lag.Backlog, advance int64) {
	g, t, sink := r.Group, r.Topic, r.Group.IsConnectSink()
	produced := backlog.End - r.endAtCommit
	g.Step.learn(advance, func(size int64) bool { return r.HasMoved && produced%size != 0 || sink && backlog.Unread > 0 }, sink, !g.progressed)
	g.Step.countWait(r.Stalled > 0)
	const nextToNothing = 5
	// A mirror's commits come a minute apart. A prompt consumer leaves no more than it reads between two scrapes.
	exact := backlog.Unread <= nextToNothing || r.Stalled == 0 && g.Interval <= promptWait && backlog.Unread <= advance
	if g.ExactCommits = min(g.ExactCommits+1, enoughCommits); !exact || advance >= mirrorLag*9/10 {
		g.ExactCommits = 0
	}
	switch doubt := r.doubt(backlog.Unread, backlog.End); {
	case t.Remainder == mirrorLag && !g.mayBeMirrored():
		t.Remainder = 0
	case r.Rested && doubt == LastOffset:
		t.Remainder = max(t.Remainder, 1)
	case r.Rested && doubt == Mirrored && backlog.Unread > 0 && r.HasMoved:
		t.Remainder = mirrorLag
	}
}

// observeRest notes when neither the commit nor the end has moved for longer than a commit could take to come.
func (r Row) observeRest(elapsed time.Duration, backlog lag.Backlog) {
	if r.Quiet += elapsed; r.Moved || r.seen && backlog.End != r.last.End {
		r.Quiet = 0
	}
	long := r.Doubt == LastOffset && r.Quiet > promptWait || r.Doubt == Mirrored && r.Quiet > max(NoHistory, r.Topic.StallAfter)
	if r.Rested = r.Rested && !r.Moved || long; backlog.Unread == 0 && r.Commit.Or(0) > 0 && r.Commit.Or(0) >= backlog.Start {
		if r.Topic.ReachedEnd = true; r.Topic.Remainder == 1 {
			r.Topic.Remainder = 0
		}
	}
}

// AtStake reports whether the unread records are ones that the group is meant to read, now or when it has collected them.
func (r Row) AtStake() bool { return r.Doubt == NoDoubt || r.Doubt == Collecting }
