package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A probe makes the broker decompress a batch, on a thread that also serves producers. That takes from 30 µs to 3 ms,
// so the size of a request follows how long the last one took.
const (
	smallestProbeChunk = 25
	firstProbeChunk    = 400
	largestProbeChunk  = 2000
	probeRequestTime   = 200 * time.Millisecond
)

// A request may name a partition only once, so further probes of it need lanes that are idle by then.
var probeLanes = []lane{commitsLane, listLane, lane(lag.Classic)}

func (s *Session) mayProbe(address string, b budget) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.probing[address] < b.work && time.Now().Before(b.stop)
}

// A probeRequest has one probe for each of its partitions.
type probeRequest struct {
	partitions []lag.Partition
	probes     []lag.Lookup
}

func (r *probeRequest) add(p lag.Partition, probe lag.Lookup) {
	r.partitions, r.probes = append(r.partitions, p), append(r.probes, probe)
}

// Probe runs the searches until they are done or the budget is spent. No leader waits for another's rounds.
func (s *Session) Probe(ctx context.Context, searches map[lag.Partition]*age.Search) {
	b := s.budget()
	// The map's random order keeps a short budget from starving the same partitions every time.
	s.onLeaders(ctx, 0.75, slices.Collect(maps.Keys(searches)), func(ctx context.Context, address string, open []lag.Partition) failures {
		failed := failures{}
		for round := 0; round < maxRounds && len(open) > 0; round++ {
			var next []lag.Partition
			// More lanes save round trips, and do nothing for a broker that is busy with one.
			n, lanes := s.client.node(address), probeLanes
			if len(open) > n.probeChunk || n.probeWork > probeRequestTime/2 {
				lanes = lanes[:1]
			}
			for len(open) > 0 && s.mayProbe(address, b) {
				var requests []probeRequest
				requests, open = nextProbes(searches, open, len(lanes), n.probeChunk)
				for i, answers := range s.probeOn(ctx, address, lanes, requests) {
					for j, p := range requests[i].partitions {
						if !learn(searches[p], requests[i].probes[j], answers[j]) {
							failed[p] = answers[j].err
						}
					}
				}
				next = append(next, requests[0].partitions...)
			}
			open = slices.DeleteFunc(next, func(p lag.Partition) bool { return failed[p] != nil })
		}
		return failed
	})
}

// nextProbes fills a request for each lane, until the first holds size probes, and returns the partitions left.
func nextProbes(searches map[lag.Partition]*age.Search, open []lag.Partition, lanes, size int) ([]probeRequest, []lag.Partition) {
	requests := make([]probeRequest, lanes)
	for ; len(open) > 0 && len(requests[0].probes) < size; open = open[1:] {
		for i, probe := range searches[open[0]].Next(lanes) {
			requests[i].add(open[0], probe)
		}
	}
	return requests, open
}

// probeEarly may take half of the budget, and leaves the rest to the groups that are behind.
func (s *Session) probeEarly(ctx context.Context, address string, partitions []lag.Partition, wanted map[lag.Partition]lag.Lookup) (hits []lag.EarlyHit) {
	ctx, cancel := s.phase(ctx, 1.0/3)
	defer cancel()
	b := s.budget()
	for b.work /= 2; len(partitions) > 0 && s.mayProbe(address, b); {
		var request probeRequest
		for _, p := range partitions[:min(s.client.node(address).probeChunk, len(partitions))] {
			request.add(p, wanted[p])
		}
		for i, answer := range s.probeOn(ctx, address, []lane{earlyLane}, []probeRequest{request})[0] {
			if answer.err == nil && answer.Offset >= 0 {
				hits = append(hits, lag.EarlyHit{Partition: request.partitions[i], Lookup: request.probes[i], Hit: answer.Hit})
			}
		}
		partitions = partitions[len(request.partitions):]
	}
	return hits
}

// probeOn sends each request on its lane. The first is the largest, and sets the size of the next.
func (s *Session) probeOn(ctx context.Context, address string, lanes []lane, requests []probeRequest) [][]offset {
	answers, took := make([][]offset, len(requests)), make([]time.Duration, len(requests))
	var wg sync.WaitGroup
	for i, request := range requests {
		if len(request.probes) > 0 {
			wg.Go(func() { answers[i], took[i] = s.sendProbes(ctx, route{address, lanes[i]}, request) })
		}
	}
	wg.Wait()

	n, sent := s.client.node(address), len(requests[0].probes)
	work := max(took[0]-time.Duration(n.roundTrip.Load()), time.Millisecond)
	if n.probeWork = work; work > probeRequestTime || sent == n.probeChunk {
		n.probeChunk = max(smallestProbeChunk, min(sent*int(probeRequestTime/time.Microsecond)/int(work/time.Microsecond), 2*sent, largestProbeChunk))
	}
	return answers
}

func (s *Session) sendProbes(ctx context.Context, to route, request probeRequest) ([]offset, time.Duration) {
	times := make([]int64, len(request.probes))
	for i, probe := range request.probes {
		if times[i] = max(probe.At, 0); probe.Newest { // negative times are commands
			times[i] = newestTimestamp
		}
	}
	began := time.Now()
	answers := s.listOffsets(ctx, to, request.partitions, times)
	took := time.Since(began)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.probing[to.address] += took
	return answers, took
}

// learn passes an answer on, and reports whether it was one.
func learn(search *age.Search, probe lag.Lookup, answer offset) bool {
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
