package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A suspect is a partition that may hold the record that a group is stuck on.
type suspect struct {
	partition
	moves bool // its commit was seen to move
}

// resumesAt is the offset that the group would read next.
func (p partition) resumesAt() int64 {
	if p.Offset == nil {
		return *p.End - *p.Lag
	}
	return max(*p.Offset, *p.Start)
}

func (p partition) isRead() bool { return p.Lag != nil && p.Start != nil && p.End != nil }

// stillLooks at the default interval outlast the 5 seconds between a consumer's automatic commits.
const stillLooks = 3

// findSuspects returns every partition with unread records whose commit stands still or that is not ok, the longest wait
// first. A consumer that retries one record in place holds up all its partitions, so the worst need not be the one.
func (o *options) findSuspects(ctx context.Context, s *source, name string, p peekOptions) (g api.Group, suspects []suspect, faults []api.Fault, err error) {
	s.cluster.settle(ctx)
	standing := map[partitionID]int64{}
	for look := 0; ; look++ {
		var body api.GroupBody
		if body, _, faults, err = s.group(ctx, name); err != nil {
			return g, nil, nil, err
		}
		picked, err := p.pick(body.Group)
		if err != nil {
			return g, nil, nil, err
		}
		g, suspects = body.Group, nil
		for _, part := range slices.DeleteFunc(picked, func(part partition) bool { return !part.isRead() }) {
			before, seen := standing[part.id()]
			if !seen && (*part.Lag > 0 && look == 0 || p.oneIndex) {
				before, seen, standing[part.id()] = part.resumesAt(), true, part.resumesAt()
			}
			if moves := !seen || before != part.resumesAt(); p.oneIndex || *part.Lag > 0 && (!moves || part.Status != lag.OK) {
				suspects = append(suspects, suspect{part, moves})
			}
		}
		if look == stillLooks || p.oneIndex || !slices.ContainsFunc(suspects, func(s suspect) bool { return !s.moves }) {
			break
		}
		if look == 0 && o.stderr.terminal {
			fmt.Fprint(o.stderr, o.stderr.sentence(faint, "", "Watching for "+brief(stillLooks*o.interval.Duration)+" which commits stand still."))
		}
		if err := sleep(ctx, o.interval.Duration); err != nil {
			return g, nil, nil, err
		}
		s.refresh(ctx)
	}
	slices.SortStableFunc(suspects, func(a, b suspect) int { return largerFirst(a.TimeLag, b.TimeLag) })
	return g, suspects, faults, nil
}

// pick applies --topic and --partition.
func (p peekOptions) pick(g api.Group) ([]partition, error) {
	var topics []string
	for _, t := range g.Topics {
		topics = append(topics, t.Name)
	}
	picked := slices.DeleteFunc(partitionsOf(g), func(part partition) bool {
		return p.topic != "" && part.topic != p.topic || p.oneIndex && part.id().index != p.partition
	})
	switch {
	case p.topic != "" && !slices.Contains(topics, p.topic):
		return nil, fmt.Errorf("the group does not read the topic %q: %s", p.topic, cmp.Or(didYouMean(p.topic, topics), "kafkalag describe shows those that it does"))
	case p.oneIndex && len(picked) == 0:
		return nil, fmt.Errorf("the group has no partition %d there: kafkalag describe shows those that it has", p.partition)
	case p.oneIndex && len(picked) > 1:
		return nil, fmt.Errorf("%d of the group's topics have a partition %d: add --topic", len(picked), p.partition)
	default:
		return picked, nil
	}
}
