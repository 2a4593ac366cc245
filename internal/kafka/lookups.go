package kafka

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A request may name a partition only once, so further lookups in it need lanes that are idle by then.
var lookupLanes = [lag.LookupsAtOnce]conn.Lane{commitsLane, listLane, conn.Lane(lag.Classic)}

// Lookup sends a leader requests for offsets by timestamp, side by side, and answers in the same order.
func (s *Session) Lookup(ctx context.Context, leader string, requests []lag.LookupRequest) []lag.LookupResponse {
	responses := make([]lag.LookupResponse, len(requests))
	var wg sync.WaitGroup
	for i, request := range requests {
		wg.Go(func() { responses[i] = s.lookup(ctx, route{leader, lookupLanes[i]}, request) })
	}
	wg.Wait()
	return responses
}

func (s *Session) lookup(ctx context.Context, to route, request lag.LookupRequest) lag.LookupResponse {
	times := make([]int64, len(request.Lookups))
	for i, lookup := range request.Lookups {
		if times[i] = max(lookup.At, 0); lookup.Newest { // negative times are commands
			times[i] = newestTimestamp
		}
	}
	began := time.Now()
	answers := s.listOffsets(ctx, to, request.Partitions, times)
	// On a tiered topic, Kafka 4.4 now and then says at once that a lookup has timed out. A real timeout takes 30 s.
	timedOut := func(o offset) bool { return errors.Is(o.err, sarama.ErrRequestTimedOut) }
	if time.Since(began) < time.Second && slices.ContainsFunc(answers, timedOut) {
		answers = s.listOffsets(ctx, to, request.Partitions, times)
	}
	response := lag.LookupResponse{
		Results: make([]lag.LookupResult, len(answers)), Took: time.Since(began), RoundTrip: time.Duration(s.client.node(to.address).roundTrip.Load()),
	}
	for i, answer := range answers {
		cannotSearch := errors.Is(answer.err, sarama.ErrUnsupportedForMessageFormat) || errors.Is(answer.err, sarama.ErrUnsupportedVersion) ||
			request.Lookups[i].Newest && errors.Is(answer.err, sarama.ErrInvalidRequest)
		if cannotSearch {
			continue
		}
		rejected := errors.Is(answer.err, sarama.ErrUnknown) // which is what a full queue of remote reads comes back as
		if rejected {
			s.client.tiering.set(request.Partitions[i].Topic, true, s.scrape)
		}
		response.Results[i] = lag.LookupResult{
			Hit: lag.KnownIf(answer.Hit, answer.err == nil && answer.Offset >= 0), Err: answer.err,
			Busy: rejected || answer.err != nil && reasonOf(answer.err) == lag.Timeout,
		}
	}
	return response
}
