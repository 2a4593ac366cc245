package tracker

import (
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Measure takes in the starts and ends of the topics' partitions, and works out every backlog. A topic that is not
// among them is unknown for the given reason.
func (t *Tracker) Measure(offsets map[string][]lag.Maybe[lag.Offsets], absent lag.Reason) {
	all := make(map[string][]lag.Maybe[lag.Offsets], len(t.topics))
	for name, topic := range t.topics {
		if all[name] = offsets[name]; all[name] == nil {
			all[name] = slices.Repeat([]lag.Maybe[lag.Offsets]{lag.UnknownFor[lag.Offsets](absent)}, t.metadata[name].Partitions)
		}
		topic.see(all[name])
	}
	t.logs.Update(all)

	for _, g := range t.reported {
		commits, _ := g.answer.Commits.Get()
		for _, topic := range g.Topics {
			for i := range topic.Partitions {
				row := Row{&topic.Partitions[i], g, topic}
				row.measure(commits[topic.Name], t.logs[row.ID()], all[topic.Name][i].Reason())
			}
		}
	}
}

func (r Row) measure(commits map[int32]lag.Commit, log *lag.Log, unread lag.Reason) {
	g := r.Group
	commit, committed := commits[r.Index]
	expired := false
	// Kafka expires the commit of a quiet partition under a consumer that assigns it to itself, and that reads on from there.
	if !committed && r.LastCommit.IsKnown() && g.answer.Commits.IsKnown() && g.Protocol != lag.Share && r.Topic.committed && r.generation == log.Generation {
		commit.Offset, committed, expired = r.LastCommit, true, true
	}
	offset, known := commit.Offset.Get()
	r.Reading = Reading{Commit: commit.Offset, expired: expired, owner: g.ownership.owners[r.ID()]}
	if r.Unowned = g.ownership.allOwners && r.owner == nil; r.owner != nil {
		r.Owner = lag.Known(r.owner.Owner)
	}
	r.ignored = g.Policy.Uncommitted == lag.Ignore && !committed && (g.answer.Commits.IsKnown() || !r.LastCommit.IsKnown())
	if log.Fresh && r.generation != log.Generation {
		if r.generation = log.Generation; r.seen {
			r.FirstEnd = lag.Maybe[int64]{}
		}
	}
	switch {
	case g.Protocol == lag.Share && committed: // the broker has no figure until a first record is acknowledged
		left, counted := commit.ShareLag.Get()
		r.Backlog = lag.KnownIf(lag.Backlog{Unread: left}, counted)
	case !g.answer.Commits.IsKnown():
		r.Backlog = lag.UnknownFor[lag.Backlog](g.answer.Commits.Reason())
	case committed && !known:
		r.Backlog = lag.UnknownFor[lag.Backlog](commit.Offset.Reason())
	case !log.Fresh:
		r.Backlog = lag.UnknownFor[lag.Backlog](unread)
	case committed:
		r.FirstEnd, r.Backlog = lag.Maybe[int64]{}, lag.Known(log.BacklogAt(offset))
	default:
		r.FirstEnd = lag.Known(r.FirstEnd.Or(log.End))
		from := log.Start
		if g.Policy.Uncommitted == lag.FromLatest {
			from = r.FirstEnd.Or(0)
		}
		r.Backlog = lag.Known(log.BacklogFrom(from))
	}
}
