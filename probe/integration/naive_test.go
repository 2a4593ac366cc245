package integration

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// A naiveProbe applies the four rules to every partition that its replica has ever handled.
type naiveProbe struct {
	replica *replica
	// Whether it takes the commit from the replica's own memory, or from the broker.
	remembers bool
	last      map[int32]int64
}

// poll returns the partitions that fail.
func (n *naiveProbe) poll(ctx context.Context) (failed []int32) {
	s := n.replica.stage
	var handled map[int32]int64
	n.replica.locked(func() { handled = maps.Clone(n.replica.marks) })
	commits, commitErr := s.cluster.Admin().FetchOffsets(ctx, s.group)
	ends, endErr := s.cluster.Admin().ListEndOffsets(ctx, s.topic)
	for partition, commit := range handled {
		if committed, _ := commits.Lookup(s.topic, partition); !n.remembers {
			commit = committed.At
		}
		end, _ := ends.Lookup(s.topic, partition)
		last, polled := n.last[partition]
		if cmp.Or(endErr, end.Err, commitErr) != nil || commit != end.Offset && polled && commit == last {
			failed = append(failed, partition)
		}
		handled[partition] = commit
	}
	n.last = handled
	slices.Sort(failed)
	return failed
}
