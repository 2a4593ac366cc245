package lag

import (
	"maps"
	"slices"
)

// A firstEnd is where a partition with no commit is measured from when the policy is FromLatest.
type firstEnd struct {
	offset int64
	life   int
}

// Measure adds the groups, with their backlogs, to the report that Update returned.
func (r *Roster) Measure(report *Report, logs Logs) {
	for _, g := range r.reported {
		group := GroupReport{Name: g.name, Policy: g.entry.Policy, Expected: g.expected, Protocol: g.protocol, State: UnknownState}
		if description, ok := g.latest.Description.Get(); ok {
			group.State, group.Members, group.RestoreLag = description.State, Known(int64(len(description.Members))), description.RestoreLag
			if group.Policy.Scaling.known && description.State == Stable {
				group.StableMembers = description.Members
			}
		} else if g.latest.Missing {
			group.State, group.Members = Missing, Known[int64](0)
		}
		for _, name := range slices.Sorted(maps.Keys(g.topics)) {
			topic := GroupTopic{
				Name:       name,
				ID:         r.topics[name].ID,
				Abandoned:  g.ownership.allSubscriptions && !g.ownership.subscribed[name] && !g.topics[name].listed,
				Partitions: make([]PartitionLag, r.topics[name].Partitions),
			}
			for i := range topic.Partitions {
				p := Partition{name, int32(i)}
				topic.Partitions[i] = g.standing(p, logs[p])
			}
			group.Topics = append(group.Topics, topic)
		}
		report.Groups = append(report.Groups, group)
	}
}

func (g *enrolled) standing(p Partition, log *Log) PartitionLag {
	owner, owned := g.ownership.owners[p]
	commit, committed := g.latest.Commits.value[p.Topic][p.Index]
	s := PartitionLag{Commit: commit.Offset, Owner: KnownIf(owner, owned), Unowned: g.ownership.allOwners && !owned}
	switch {
	case g.protocol == Share && committed: // the broker has no figure until a first record is acknowledged
		s.Backlog = KnownIf(Backlog{Unread: commit.ShareLag.value}, commit.ShareLag.known)
	case !g.latest.Commits.known || committed && !commit.Offset.known || !log.Fresh:
	case committed:
		delete(g.topics[p.Topic].firstEnds, p.Index)
		s.Backlog = Known(log.backlogAt(commit.Offset.value))
	case g.entry.Policy.FromLatest:
		s.Backlog = Known(log.backlogFrom(g.topics[p.Topic].firstEnd(p.Index, log)))
	default:
		s.Backlog = Known(log.backlogFrom(log.Start))
	}
	return s
}

func (t *enrolledTopic) firstEnd(index int32, log *Log) int64 {
	first, ok := t.firstEnds[index]
	if !ok || first.life != log.Generation {
		if t.firstEnds == nil {
			t.firstEnds = map[int32]firstEnd{}
		}
		first = firstEnd{log.End, log.Generation}
		t.firstEnds[index] = first
	}
	return first.offset
}
