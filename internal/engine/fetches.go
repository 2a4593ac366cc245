package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A broker sends nothing of a batch that exceeds a partition's limit, unless that partition is the first to have any
// data. So a partition that is still open is asked for more in the next round, and moves to the front.
const (
	firstFetchLimit    = 32 << 10
	largestFetchLimit  = 2 << 20
	partitionsPerFetch = 256
)

// runScans fetches batch headers until each log has what it wants or the budget is spent.
func (e *Engine) runScans(ctx context.Context, session Session, logs lag.Logs) {
	if len(logs) == 0 {
		return
	}
	topics := map[string][]lag.Partition{}
	for p := range logs {
		topics[p.Topic] = append(topics[p.Topic], p)
	}
	var readable []lag.Partition
	for _, name := range session.Readable(ctx, slices.Collect(maps.Keys(topics))) {
		readable = append(readable, topics[name]...)
	}
	b := budgetOf(session)
	session.OnLeaders(ctx, readable, func(ctx context.Context, leader string, partitions []lag.Partition) map[lag.Partition]error {
		failed := map[lag.Partition]error{}
		local, tiered := session.SplitTiered(ctx, leader, partitions)
		scan(ctx, b, leader, logs, local, partitionsPerFetch, failed)
		if e.loads.of(leader).tieredPause == 0 {
			scan(ctx, b, leader, logs, tiered, tieredAtOnce, failed)
		}
		return failed
	})
}

// scan fetches from one leader, up to size partitions in a request.
func scan(ctx context.Context, b budget, leader string, logs lag.Logs, partitions []lag.Partition, size int, failed map[lag.Partition]error) {
	var open []lag.Fetch
	for _, p := range partitions {
		if from, wanted := logs[p].NextFetch(); wanted {
			open = append(open, lag.Fetch{Partition: p, From: from, Limit: firstFetchLimit})
		}
	}
	for round := 0; round < maxRounds && len(open) > 0; round++ {
		slices.SortStableFunc(open, func(a, b lag.Fetch) int {
			return cmp.Or(cmp.Compare(b.Limit, a.Limit), cmp.Compare(logs[a.Partition].End-a.From, logs[b.Partition].End-b.From))
		})
		var next []lag.Fetch
		for chunk := range slices.Chunk(open, size) {
			if !b.hasTime() {
				return
			}
			results, sent := b.session.Fetch(ctx, leader, chunk)
			if !sent {
				return
			}
			next = append(next, learnBatches(logs, chunk, results, failed)...)
		}
		open = next
	}
}

// learnBatches takes in the answer to one request, and returns what to fetch next.
func learnBatches(logs lag.Logs, fetches []lag.Fetch, results map[lag.Partition]lag.FetchResult, failed map[lag.Partition]error) (next []lag.Fetch) {
	for i, f := range fetches {
		switch got, answered := results[f.Partition]; {
		case got.Unavailable:
			continue
		case got.Err != nil:
			failed[f.Partition] = got.Err
			continue
		case answered:
			logs[f.Partition].Learn(got.FetchedBatches)
		}
		// If even the first partition gets nothing, a larger limit will not help.
		if from, wanted := logs[f.Partition].NextFetch(); wanted && (from != f.From || i > 0) {
			next = append(next, lag.Fetch{Partition: f.Partition, From: from, Limit: min(f.Limit*8, largestFetchLimit)})
		}
	}
	return next
}
