package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Reading is what one scrape found of a group on a partition.
type Reading struct {
	Commit  lag.Natural[int64]
	TimeLag lag.Natural[time.Duration]

	// What [Row.Backlog] cannot take from the log.
	oldest         lag.Natural[int64]
	counted        bool // by the broker, for a share group: oldest is then the count
	blocked, found bool

	Unowned   bool // it is known that no member owns the partition
	unsettled bool // its time lag is not within tolerance
	expired   bool // Kafka no longer has the commit
	ignored   bool // it has no commit, and so is not this group's
	owner     *Member
}

// Owner returns the member that the partition is assigned to, as of this scrape.
func (r *Reading) Owner() lag.Maybe[lag.Owner] {
	if r.owner == nil {
		return lag.Maybe[lag.Owner]{}
	}
	return lag.Known(r.owner.Owner)
}

// Backlog returns what the group has not read, as of this scrape.
func (r Row) Backlog() lag.Maybe[lag.Backlog] {
	oldest, known := r.oldest.Get()
	switch {
	case !known:
		return lag.UnknownFor[lag.Backlog](r.oldest.Maybe().Reason())
	case r.counted:
		return lag.Known(lag.Backlog{Unread: oldest})
	}
	log := r.log()
	return lag.Known(lag.Backlog{
		Unread: max(log.End-oldest, 0), Lost: r.Loss.Total(), Ahead: r.Commit.Or(0) > log.End, Blocked: r.blocked, Found: r.found,
		Start: log.Start, From: max(r.resumesAt(), log.Start), Oldest: oldest, End: log.End,
	})
}

// Unread is that of the backlog, or 0 if it is unknown.
func (r Row) Unread() int64 {
	if r.counted || !r.oldest.IsKnown() {
		return r.oldest.Or(0)
	}
	return max(r.log().End-r.oldest.Or(0), 0)
}

// Known reports whether the backlog is.
func (r *Reading) Known() bool { return r.oldest.IsKnown() }

// Blocked reports whether the backlog is known to lie behind an open transaction.
func (r *Reading) Blocked() bool { return r.blocked }

func (r *Reading) setBacklog(backlog lag.Maybe[lag.Backlog]) {
	b, known := backlog.Get()
	r.oldest, r.counted, r.blocked, r.found = lag.NaturalOf(lag.KnownIf(b.Oldest, known).Because(backlog.Reason())), false, b.Blocked, b.Found
}

// resumesAt is where the consumer would go on, were nothing deleted.
func (r Row) resumesAt() int64 {
	if r.Commit.IsKnown() || r.Group.Policy.Uncommitted != lag.FromLatest {
		return r.Commit.Or(0)
	}
	return r.FirstEnd.Or(0)
}
