package tracker

import (
	"time"
)

// What is saved of a group: its lasting parts, under the names that tie them to Kafka's.
type (
	// A SavedGroup is one group.
	SavedGroup struct {
		Name string `json:"name"`
		LastingGroup
		Topics []SavedTopic `json:"topics,omitempty"`
	}

	// A SavedTopic is one of its topics.
	SavedTopic struct {
		Name       string `json:"name"`
		ID         []byte `json:"id"`
		Subscribed bool   `json:"subscribed,omitzero"`
		LastingTopic
		Partitions []SavedPartition `json:"partitions,omitempty"` // only those that a scrape could not rebuild
	}

	// A SavedPartition is one of those.
	SavedPartition struct {
		Index int32 `json:"index"`
		LastingPartition
	}
)

// Save returns the lasting part of the reported groups.
func (t *Tracker) Save() []SavedGroup {
	groups := make([]SavedGroup, len(t.reported))
	for i, g := range t.reported {
		groups[i] = SavedGroup{Name: g.Name, LastingGroup: g.LastingGroup, Topics: make([]SavedTopic, 0, len(g.Topics))}
		for _, topic := range g.Topics {
			saved := SavedTopic{Name: topic.Name, ID: topic.Produced.id[:], Subscribed: topic.subscribed, LastingTopic: topic.LastingTopic}
			for p := range g.RowsOf(topic) {
				if p.Stalled > 0 || p.Late || p.Loss.Total() > 0 || p.Loss.AheadFrom.IsKnown() || p.Loss.Unread > p.LastCommit.Or(0) || p.FirstEnd.IsKnown() || p.expired || p.restored {
					saved.Partitions = append(saved.Partitions, SavedPartition{p.Index, p.LastingPartition})
				}
			}
			groups[i].Topics = append(groups[i].Topics, saved)
		}
	}
	return groups
}

// Restore takes up what was saved that long ago, for the groups that it has watched for less time.
func (t *Tracker) Restore(groups []SavedGroup, away time.Duration) {
	selection := t.settings.Selection
	for _, saved := range groups {
		g := t.groups[saved.Name]
		if g == nil && selection.Groups.Admits(saved.Name) && selection.Shard.Has(saved.Name) {
			g = t.add(saved.Name)
		}
		if g == nil || g.seen && g.Watched > saved.Watched {
			continue
		}
		g.members, g.changedAt = nil, nil
		g.LastingGroup, g.away = saved.LastingGroup, max(away, 0)
		g.Policy, g.claim.progressed = g.Habit.over(g.Entry.Policy), saved.LastAlive.IsKnown()
		for _, s := range saved.Topics {
			topic := g.topic(s.Name)
			topic.LastingTopic, topic.committed, topic.subscribed, topic.saved = s.LastingTopic, true, s.Subscribed, s.Partitions
			if topic.Partitions = nil; t.topics[s.Name] == nil {
				t.topics[s.Name] = &Topic{Name: s.Name}
				copy(t.topics[s.Name].id[:], s.ID)
			}
		}
	}
}

// resume takes up the stall clock after a restart. If the commit has not moved, the time away counts. But the clock may
// have jumped, or the consumers may have been down with us, so they get the time for one more commit.
func (r Row) resume(interval time.Duration) {
	g, wasStuck := r.Group, r.Stuck()
	switch r.restored = false; {
	case r.Commit != r.LastCommit:
		r.Stalled, r.Grace, r.Excused, r.PassedOver, r.OwnerChanged, r.Rest, g.progressed = 0, 0, false, false, false, Rest{}, true
		r.Late, r.Delay, g.Habit.MidRun, g.Habit.Draining = r.Late && g.Judgment.Urgent, min(r.Delay, r.TimeLag.Or(r.Delay)), false, false
	case r.Stalled > 0:
		r.Stalled += g.away
		if grace := min(g.away, g.CommitDue(interval)+g.Habit.Delay.Or(0)+time.Minute, g.Patience()); !g.Judgment.Urgent {
			r.Grace, r.Excused = max(r.Grace, grace), !wasStuck
		}
	}
}
