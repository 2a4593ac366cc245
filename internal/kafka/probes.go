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

// budget returns when to stop starting probes or fetches on a broker that has already spent some time on them. What is
// then still open goes on in the next scrape.
func (s *Session) budget(spent time.Duration) time.Time {
	return time.Now().Add(min(s.timeout/4-spent, time.Until(s.deadline)/2))
}

func (s *Session) probeBudget(address string) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.budget(s.probing[address])
}

// Probe runs the searches until they are done or the budget is spent. No leader waits for another's rounds.
func (s *Session) Probe(ctx context.Context, searches map[lag.Partition]*age.Search) {
	// The map's random order keeps a short budget from starving the same partitions every time.
	s.onLeaders(ctx, 0.75, slices.Collect(maps.Keys(searches)), func(ctx context.Context, address string, open []lag.Partition) failures {
		failed, n, stop := failures{}, s.client.node(address), s.probeBudget(address)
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
				for i, answer := range s.probeChunk(ctx, route{address, commitsLane}, open[from:to], probes[from:to]) {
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

// probeEarly may take half of the budget, and leaves the rest to the groups that are behind.
func (s *Session) probeEarly(ctx context.Context, address string, partitions []lag.Partition, wanted map[lag.Partition]lag.Probe) (hits []EarlyHit) {
	ctx, cancel := s.phase(ctx, 1.0/3)
	defer cancel()
	n, stop := s.client.node(address), s.budget(s.timeout/8)
	for len(partitions) > 0 && time.Now().Before(stop) {
		chunk := partitions[:min(n.probeChunk, len(partitions))]
		probes := make([]lag.Probe, len(chunk))
		for i, p := range chunk {
			probes[i] = wanted[p]
		}
		for i, answer := range s.probeChunk(ctx, route{address, earlyLane}, chunk, probes) {
			if answer.err == nil && answer.Offset >= 0 {
				hits = append(hits, EarlyHit{chunk[i], probes[i], answer.Hit})
			}
		}
		partitions = partitions[len(chunk):]
	}
	return hits
}

func (s *Session) probeChunk(ctx context.Context, to route, partitions []lag.Partition, probes []lag.Probe) []offset {
	times := make([]int64, len(probes))
	for i, probe := range probes {
		if times[i] = max(probe.At, 0); probe.Newest { // negative times are commands
			times[i] = newestTimestamp
		}
	}
	n, began := s.client.node(to.address), time.Now()
	answers := s.listOffsets(ctx, to, partitions, times)
	took := time.Since(began)
	s.mu.Lock()
	s.probing[to.address] += took
	s.mu.Unlock()
	switch work := took - time.Duration(n.roundTrip.Load()); {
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
