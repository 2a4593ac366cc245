package kafka

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A broker sends nothing of a batch that exceeds a partition's limit, unless that partition is the first to have any
// data. So a partition that is still open is asked for more in the next round, and moves to the front.
const (
	firstFetchLimit    = 32 << 10
	largestFetchLimit  = 2 << 20
	partitionsPerFetch = 256
)

// Inspect fetches batch headers until each log has what it wants or the budget is spent.
func (s *Session) Inspect(ctx context.Context, logs lag.Logs) {
	stop := s.budget().stop
	s.onLeaders(ctx, 0.75, slices.Collect(maps.Keys(logs)), func(ctx context.Context, address string, partitions []lag.Partition) failures {
		failed, n := failures{}, s.client.node(address)
		var open []fetch
		for _, p := range partitions {
			if from, wanted := logs[p].NextFetch(); wanted {
				open = append(open, fetch{p, from, firstFetchLimit})
			}
		}
		for round := 0; round < maxRounds && len(open) > 0; round++ {
			slices.SortStableFunc(open, func(a, b fetch) int {
				return cmp.Or(cmp.Compare(b.limit, a.limit), cmp.Compare(logs[a.Partition].End-a.from, logs[b.Partition].End-b.from))
			})
			var next []fetch
			for chunk := range slices.Chunk(open, partitionsPerFetch) {
				if now := time.Now(); now.After(stop) || now.Before(n.fetchAfter) {
					return failed
				}
				next = append(next, s.inspectChunk(ctx, address, slices.Clone(chunk), logs, failed)...)
			}
			open = next
		}
		return failed
	})
}

// inspectChunk sends one Fetch, and returns what to fetch next.
func (s *Session) inspectChunk(ctx context.Context, address string, fetches []fetch, logs lag.Logs, failed failures) (next []fetch) {
	answer, err := ask(ctx, s, route{address, commitsLane}, func(c *conn) (fetchAnswer, error) { return c.fetch(fetches) })
	if answer.throttle > 0 {
		// The broker mutes the connection meanwhile, which would hold up questions that the fetch quota does not cover.
		n := s.client.node(address)
		n.fetchAfter = time.Now().Add(answer.throttle)
		n.disconnect(commitsLane)
	}
	for i, f := range fetches {
		got, answered := answer.partitions[f.Partition]
		switch {
		case errors.Is(err, errUnsupported), errors.Is(got.err, sarama.ErrOffsetOutOfRange): // retention was quicker
			continue
		case err != nil || got.err != nil:
			failed[f.Partition] = cmp.Or(err, got.err)
			continue
		case answered:
			logs[f.Partition].Learn(got.FetchedBatches)
		}
		// If even the first partition gets nothing, a larger limit will not help.
		if from, wanted := logs[f.Partition].NextFetch(); wanted && (from != f.from || i > 0) {
			next = append(next, fetch{f.Partition, from, min(f.limit*8, largestFetchLimit)})
		}
	}
	return next
}
