package tracker

import (
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Measure takes in the starts and ends of the topics' partitions, and works out every backlog. A topic that is not
// among them is unknown for the given reason.
func (t *Tracker) Measure(offsets map[string][]lag.Maybe[lag.Offsets], absent lag.Reason) {
	for name, topic := range t.topics {
		read := offsets[name]
		if read == nil {
			read = slices.Repeat([]lag.Maybe[lag.Offsets]{lag.UnknownFor[lag.Offsets](absent)}, t.metadata[name].Partitions)
		}
		topic.see(read)
	}
	t.holdBack()
	for _, g := range t.reported {
		commits, _ := g.answer.Commits.Get()
		for _, topic := range g.Topics {
			commits, owners := commits[topic.Name], g.ownership.owners[topic.Name]
			for i := range topic.Partitions {
				row := Row{&topic.Partitions[i], g, topic}
				owner, _ := owners.Get(row.Index)
				row.measure(commits, owner, &row.log().Log, topic.Produced.Offsets[i].Reason())
				if row.log().heldBack && row.Known() && row.CaughtUp(row.Unread()) {
					row.setBacklog(lag.UnknownFor[lag.Backlog](lag.HeldBack))
				}
			}
		}
		g.answer.Commits = emptied(g.answer.Commits)
	}
}

// emptied lets go of an answer that has been taken in, and keeps whether there was one.
func emptied[T any](answer lag.Maybe[T]) lag.Maybe[T] {
	var none T
	return lag.KnownIf(none, answer.IsKnown()).Because(answer.Reason())
}

func (r Row) measure(commits lag.ByIndex[lag.Commit], owner *Member, log *lag.Log, unread lag.Reason) {
	g := r.Group
	commit, committed := commits.Get(r.Index)
	expired := false
	// Kafka expires the commit of a quiet partition under a consumer that assigns it to itself, and that reads on from there.
	if !committed && r.LastCommit.IsKnown() && g.answer.Commits.IsKnown() && g.Protocol != lag.Share && r.Topic.committed && r.generation == log.Generation {
		commit.Offset, committed, expired = r.LastCommit, true, true
	}
	r.Reading = Reading{Commit: commit.Offset, expired: expired, owner: owner, Unowned: g.ownership.allOwners && owner == nil}
	r.ignored = g.Policy.Uncommitted == lag.Ignore && !committed && (g.answer.Commits.IsKnown() || !r.LastCommit.IsKnown())
	if log.Fresh && r.generation != log.Generation {
		if r.generation = log.Generation; r.seen {
			r.setFirstEnd(lag.Natural[int64]{})
		}
	}
	switch {
	case g.Protocol == lag.Share && committed: // the broker has no figure until a first record is acknowledged
		r.oldest, r.counted = commit.ShareLag, true
	case !g.answer.Commits.IsKnown():
		r.setBacklog(lag.UnknownFor[lag.Backlog](g.answer.Commits.Reason()))
	case committed && !commit.Offset.IsKnown():
		r.setBacklog(lag.UnknownFor[lag.Backlog](commit.Offset.Maybe().Reason()))
	case !log.Fresh:
		r.setBacklog(lag.UnknownFor[lag.Backlog](unread))
	default:
		r.setFirstEnd(lag.NaturalOf(lag.KnownIf(r.FirstEnd.Or(log.End), !committed)))
		r.setBacklog(lag.Known(log.BacklogFrom(r.resumesAt())))
	}
}

func (p *Partition) setFirstEnd(end lag.Natural[int64]) {
	if end != p.FirstEnd {
		p.ownTrouble()
		p.FirstEnd = end
	}
}
