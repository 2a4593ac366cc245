package tracker

import (
	"cmp"
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A claim is a group's case for a place within max_partitions. It is all that is kept of a group that is left out.
type claim struct {
	progressed bool // since we first saw it: a group needs its place most once it has died
	members    bool
	complete   bool // it has a commit on at least half of its partitions, which a throwaway group seldom has

	commits lag.Maybe[int64] // their sum
}

func (c *claim) update(g *Group, answer lag.Group) {
	commits, read := answer.Commits.Get()
	if !read {
		return
	}
	var sum int64
	count := 0
	for _, partitions := range commits {
		for _, commit := range partitions {
			sum, count = sum+commit.Value.Offset.Or(0), count+1
		}
	}
	c.members, c.progressed = g.Members.Or(0) > 0, c.progressed || c.commits.Or(sum) != sum
	c.complete, c.commits = 2*count >= g.size, lag.Known(sum)
}

// first ranks the earlier conditions higher, and none of them last.
func first(conditions ...bool) uint { return uint(slices.Index(conditions, true)) }

// byEntry puts named groups first, and then those that an entry matches.
func byEntry(a, b *Group) int {
	return cmp.Or(cmp.Compare(first(a.named, a.Expected), first(b.named, b.Expected)), cmp.Compare(a.Name, b.Name))
}

// byClaim puts the groups in their order of admission.
func byClaim(a, b *Group) int {
	rank := func(g *Group) uint {
		return first(g.named, g.Expected, g.claim.members || g.claim.progressed, g.claim.complete)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
}
