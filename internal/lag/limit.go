package lag

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

const (
	// unsizedPerBatch bounds the groups whose commits are held before it is known whether they fit.
	unsizedPerBatch = 6000
	// resizeScrapes is how often a group that was left out is asked about, in case it has shrunk.
	resizeScrapes = 20
)

// inOrder returns the groups in their order of admission: named ones, then those that an entry matches, each by name.
func (r *Roster) inOrder() []*enrolled {
	rank := func(g *enrolled) int {
		switch {
		case g.named:
			return 0
		case g.expected:
			return 1
		default:
			return 2
		}
	}
	return slices.SortedFunc(maps.Values(r.groups), func(a, b *enrolled) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.name, b.name))
	})
}

// worthAsking reports whether a group may be among the reported ones, given the room that is left when its turn comes.
func (r *Roster) worthAsking(g *enrolled, room int) bool {
	return !g.leftOut || g.size <= room || (r.scrapes+g.serial)%resizeScrapes == 0
}

// nextBatch returns the first of the groups that are worth asking about, in order.
func (r *Roster) nextBatch(groups []*enrolled, room int) (names []string) {
	unsized := 0
	for _, g := range groups {
		if unsized == unsizedPerBatch {
			break
		}
		if !r.worthAsking(g, room) {
			continue
		}
		names = append(names, g.name)
		if g.leftOut || g.size == 0 {
			unsized++
		}
		if g.size <= room {
			room -= g.size
		}
	}
	return names
}

// admit reports whether a group that was just asked about fits. Of one that does not, only the size is kept.
func (r *Roster) admit(g *enrolled, room int) bool {
	if g.leftOut && !g.latest.Commits.known {
		return false
	}
	g.size = 0
	for name := range g.topics {
		g.size += r.topics[name].Partitions
	}
	return g.named || g.size <= room
}

func (g *enrolled) leaveOut() {
	g.leftOut, g.latest, g.ownership, g.topics = true, Group{}, ownership{}, nil
}

func (r *Roster) limitFault(left []*enrolled) Fault {
	needed := 0
	for _, g := range r.groups {
		needed += g.size
	}
	return Fault{
		Reason: Limit,
		Cause: fmt.Sprintf("%d groups, such as %q, do not fit in max_partitions (%d); all groups together take %d",
			len(left), left[0].name, r.selection.MaxPartitions, needed),
		Remedy: "raise max_partitions, or narrow the group and topic filters",
	}
}
