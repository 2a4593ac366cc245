package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A probe makes the broker decompress a batch, on a thread that also serves producers. That takes from 30 µs to 3 ms,
// so the size of a request follows how long the last one took.
const (
	smallestProbeChunk = 25
	firstProbeChunk    = 250
	largestProbeChunk  = 1000
	probeRequestTime   = 100 * time.Millisecond

	maxRounds = 32
)

// budget returns when to stop starting probes or fetches. What is then still open goes on in the next scrape.
func (s *Session) budget() time.Time {
	return time.Now().Add(min(s.timeout/4, time.Until(s.deadline)/2))
}

// Probe runs the searches until they are done or the budget is spent. No leader waits for another's rounds.
func (s *Session) Probe(ctx context.Context, searches map[lag.Partition]*age.Search) {
	stop := s.budget()
	// The map's random order keeps a short budget from starving the same partitions every time.
	s.onLeaders(ctx, 0.75, slices.Collect(maps.Keys(searches)), func(ctx context.Context, address string, open []lag.Partition) failures {
		failed, n := failures{}, s.client.node(address)
		for round := 0; round < maxRounds && len(open) > 0; round++ {
			var probes []lag.Probe
			open = slices.DeleteFunc(open, func(p lag.Partition) bool {
				if failed[p] != nil {
					return true
				}
				probe, wanted := searches[p].Next()
				if wanted {
					probes = append(probes, probe)
				}
				return !wanted
			})
			for from := 0; from < len(open); {
				if time.Now().After(stop) {
					return failed
				}
				to := min(from+n.probeChunk, len(open))
				for i, answer := range s.probeChunk(ctx, address, open[from:to], probes[from:to]) {
					if p := open[from+i]; !learn(searches[p], probes[from+i], answer) {
						failed[p] = answer.err
					}
				}
				from = to
			}
		}
		return failed
	})
}

func (s *Session) probeChunk(ctx context.Context, address string, partitions []lag.Partition, probes []lag.Probe) []offset {
	times := make([]int64, len(probes))
	for i, probe := range probes {
		if times[i] = max(probe.At, 0); probe.Newest { // negative times are commands
			times[i] = newestTimestamp
		}
	}
	n, began := s.client.node(address), time.Now()
	answers := s.listOffsets(ctx, address, partitions, times)
	switch work := time.Since(began) - n.roundTrip; {
	case work > probeRequestTime:
		n.probeChunk = max(n.probeChunk/2, smallestProbeChunk)
	case work < probeRequestTime/2 && len(partitions) == n.probeChunk:
		n.probeChunk = min(n.probeChunk*2, largestProbeChunk)
	}
	return answers
}

// learn passes an answer on, and reports whether it was one.
func learn(search *age.Search, probe lag.Probe, answer offset) bool {
	cannotSearch := errors.Is(answer.err, sarama.ErrUnsupportedForMessageFormat) || errors.Is(answer.err, sarama.ErrUnsupportedVersion)
	switch {
	case answer.err == nil && answer.Offset >= 0:
		search.Learn(probe, lag.Known(answer.Hit))
	case answer.err == nil, cannotSearch, probe.Newest && errors.Is(answer.err, sarama.ErrInvalidRequest):
		search.Learn(probe, lag.Maybe[lag.Hit]{})
	default:
		return false
	}
	return true
}
