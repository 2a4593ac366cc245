package tracker

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/usual"
)

// What is saved of a group: its lasting parts, under the names that tie them to Kafka's. What is no longer reported,
// because of a filter, a shard count or a deletion, stays on a shelf in this form for as long as a history is of use.
type (
	// A SavedGroup is one group.
	SavedGroup struct {
		Name string `json:"name"`
		LastingGroup
		Topics    []SavedTopic `json:"topics,omitempty"`
		ShelvedAt int64        `json:"shelved_at,omitzero"` // in Unix seconds
		Deleted   bool         `json:"deleted,omitzero"`    // it stays only for half a day
	}

	// A SavedTopic is one of its topics.
	SavedTopic struct {
		Name       string `json:"name"`
		ID         []byte `json:"id"`
		Subscribed bool   `json:"subscribed,omitzero"`
		LastingTopic
		Partitions []SavedPartition `json:"partitions,omitempty"` // only those that a scrape could not rebuild
		ShelvedAt  int64            `json:"shelved_at,omitzero"`
	}

	// A SavedPartition is one of those.
	SavedPartition struct {
		Index int32 `json:"index"`
		LastingPartition
		LastingTrouble
	}
)

// Save visits the lasting part of every group that is remembered, by name.
func (t *Tracker) Save() iter.Seq[SavedGroup] {
	return func(yield func(SavedGroup) bool) {
		names := slices.AppendSeq(slices.Collect(maps.Keys(t.groups)), maps.Keys(t.shelf))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			saved, has := t.shelf[name]
			if g := t.groups[name]; g != nil && g.FirstSeen != 0 {
				saved, has = g.save(), true
			}
			if has && !yield(saved) {
				return
			}
		}
	}
}

func (g *Group) save() SavedGroup {
	saved := SavedGroup{Name: g.Name, LastingGroup: g.LastingGroup, Topics: make([]SavedTopic, 0, len(g.Topics)+len(g.shelf))}
	for _, topic := range g.Topics {
		saved.Topics = append(saved.Topics, g.saveTopic(topic))
	}
	saved.Topics = append(saved.Topics, g.shelf...)
	return saved
}

func (g *Group) saveTopic(topic *GroupTopic) SavedTopic {
	saved := SavedTopic{Name: topic.Name, ID: topic.id[:], Subscribed: topic.subscribed, LastingTopic: topic.LastingTopic, Partitions: topic.saved}
	for p := range g.RowsOf(topic) {
		commit := p.LastCommit.Or(0)
		if p.Stalled > 0 || p.Late || p.Loss.Total() > 0 || p.Loss.AheadFrom.IsKnown() || max(p.Loss.Unread, p.High) > commit || p.FirstEnd.IsKnown() || p.expired || p.restored {
			saved.Partitions = append(saved.Partitions, SavedPartition{p.Index, p.LastingPartition, p.LastingTrouble})
		}
	}
	return saved
}

// Restore takes up a group as it was saved at one time, and reports whether it did: it does not if it has watched the
// group for longer itself.
func (t *Tracker) Restore(saved SavedGroup, savedAt, now time.Time) bool {
	g, selection := t.groups[saved.Name], t.settings.Selection
	if g != nil && g.Watched > saved.Watched || t.shelf[saved.Name].Watched > saved.Watched {
		return false
	}
	if g == nil && (saved.ShelvedAt != 0 || !selection.Groups.Admits(saved.Name) || !selection.Shard.Has(saved.Name)) {
		saved.ShelvedAt = cmp.Or(saved.ShelvedAt, savedAt.Unix())
		t.shelf[saved.Name] = saved
		return true
	}
	if g == nil {
		g = t.add(saved.Name)
	}
	g.restore(saved, now.Sub(time.Unix(cmp.Or(saved.ShelvedAt, savedAt.Unix()), 0)))
	return true
}

// Remembers reports whether a group is tracked, or on the shelf.
func (t *Tracker) Remembers(name string) bool {
	return t.groups[name] != nil || t.shelf[name].ShelvedAt != 0
}

func (g *Group) restore(saved SavedGroup, away time.Duration) {
	g.LastingGroup, g.away, g.claim.progressed = saved.LastingGroup, max(away, 0), saved.AliveAt != 0
	g.members, g.changedAt, g.shelf, g.seen = nil, nil, nil, false
	for _, s := range saved.Topics {
		if s.ShelvedAt != 0 {
			g.shelf = append(g.shelf, s)
			continue
		}
		topic := g.topic(s.Name)
		topic.restore(s)
		topic.committed, topic.subscribed = true, s.Subscribed
	}
	if away < 0 {
		g.shift(away)
	}
}

func (t *GroupTopic) restore(s SavedTopic) {
	t.LastingTopic, t.saved, t.Partitions = s.LastingTopic, s.Partitions, nil
	t.Habit = s.Habit.Clone()
	copy(t.id[:], s.ID)
}

// shelve keeps the habits of topics that the group no longer has, and takes up those of the ones that it has again.
func (g *Group) shelve(dropped []*GroupTopic, now int64) {
	for _, topic := range dropped {
		if saved := g.saveTopic(topic); topic.Habit.Commits > 0 {
			if saved.ShelvedAt = now; !topic.committed {
				saved.Partitions = nil
			}
			g.shelf = append(g.shelf, saved)
		}
	}
	g.shelf = slices.DeleteFunc(g.shelf, func(s SavedTopic) bool {
		at, found := g.find(s.Name)
		if found {
			g.Topics[at].restore(s)
		}
		return found || time.Duration(now-s.ShelvedAt)*time.Second > usual.Kept
	})
}

func (g SavedGroup) outdated(now time.Time) bool {
	shelved := now.Sub(time.Unix(g.ShelvedAt, 0))
	return shelved > usual.Kept || g.Deleted && shelved > 12*time.Hour
}

// remove forgets a group that is gone. It keeps the habits of one that has worked for a while, since a group is often
// deleted only to start it afresh.
func (t *Tracker) remove(g *Group) {
	delete(t.groups, g.Name)
	if t.ordered = nil; g.Worked() >= time.Hour {
		saved := g.save()
		for i := range saved.Topics {
			saved.Topics[i].Partitions = nil
		}
		saved.ShelvedAt, saved.Alarmed, saved.Deleted = t.now.Wall.Unix(), false, true
		t.shelf[g.Name] = saved
	}
}

// shift moves the group's past along with a clock that was set, so that its hours keep their distance from now.
func (g *Group) shift(by time.Duration) {
	for _, at := range []*int64{&g.FirstSeen, &g.AliveFrom, &g.AliveAt, &g.ActiveAt} {
		if *at != 0 {
			*at += int64(by / time.Second)
		}
	}
	for _, t := range g.Topics {
		t.Habit.Stalls.Shift(by)
		t.Habit.Delays.Shift(by)
	}
}

// Inherit gives the group the history of one that it has replaced.
func (g *Group) Inherit(old *Group) {
	g.AliveFrom, g.Appeared, g.Step = min(g.AliveFrom, old.AliveFrom), g.Appeared && old.Appeared, cmp.Or(old.Step, g.Step)
	for _, from := range old.Topics {
		if at, found := g.find(from.Name); found && from.Habit.Commits > 0 {
			g.Topics[at].Habit, g.Topics[at].Traffic = from.Habit.Clone(), from.Traffic
		}
	}
}

// resume takes up the stall clocks after a restart. If the commit has not moved, the time away counts.
func (r Row) resume() {
	r.restored = false
	if r.Commit != r.LastCommit {
		r.Stalled, r.Owing, r.Quiet, r.Rested, r.OwnerChanged, r.NewOwner, r.Accompanied = 0, 0, 0, false, false, false, false
		r.Attended, r.LeftBehind = 0, false
		r.Delay, r.Group.progressed = min(r.Delay, r.TimeLag.Or(r.Delay)), true
	} else if r.Stalled > 0 && !r.Group.Resting {
		r.Stalled, r.Owing = r.Stalled+r.Group.away, r.Owing+lag.KnownIf(r.Group.away, r.Owing > 0).Or(0)
	}
}
