package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// prefetch sends what the last scrape needed, which saves the steps of this one a round trip. It returns a function
// that waits for the records that its lookups found. That leaves out the lookups that failed, which runSearches will
// send again, and those that found nothing: a record may have come between them and the reading of the end.
func (e *Engine) prefetch(ctx context.Context, session Session, groups []string) func() []lag.EarlyHit {
	e.loads.startScrape()
	wanted, b := e.ages.Early(e.settings.Clock().Wall), budgetOf(session)
	b.work /= 2 // the rest is for the groups that are behind
	var (
		mu   sync.Mutex
		hits []lag.EarlyHit
	)
	wait := session.Prefetch(ctx, groups, slices.Collect(maps.Keys(wanted)), func(ctx context.Context, leader lag.Leader, open []lag.Partition) map[lag.Partition]error {
		for load := e.loads.of(leader); len(open) > 0 && load.within(b); {
			var request lag.LookupRequest
			for ; len(open) > 0 && len(request.Lookups) < load.chunk; open = open[1:] {
				request.Add(open[0], wanted[open[0]])
			}
			results := load.send(ctx, session, leader, []lag.LookupRequest{request})[0].Results
			mu.Lock()
			for i, result := range results {
				if hit, found := result.Hit.Get(); found {
					hits = append(hits, lag.EarlyHit{Partition: request.Partitions[i], Lookup: request.Lookups[i], Hit: hit})
				}
			}
			mu.Unlock()
		}
		return nil
	})
	return func() []lag.EarlyHit {
		wait()
		return hits
	}
}

// runSearches sends timestamp lookups until the searches are done or the budget is spent. No leader waits for
// another's rounds.
func (e *Engine) runSearches(ctx context.Context, session Session, searches map[lag.Partition]*age.Search) {
	if len(searches) == 0 {
		return
	}
	b := budgetOf(session)
	// The map's random order keeps a short budget from starving the same partitions every time.
	session.OnLeaders(ctx, slices.Collect(maps.Keys(searches)), func(ctx context.Context, leader lag.Leader, open []lag.Partition) map[lag.Partition]error {
		load, failed := e.loads.of(leader), map[lag.Partition]error{}
		for round := 0; round < maxRounds && len(open) > 0; round++ {
			var next []lag.Partition
			// More requests at once save round trips, and do nothing for a broker that is busy with one.
			atOnce := lag.LookupsAtOnce
			if len(open) > load.chunk || load.lastWork > lookupRequestTime/2 {
				atOnce = 1
			}
			for len(open) > 0 && load.within(b) {
				var requests []lag.LookupRequest
				if requests, open = nextLookups(searches, open, atOnce, load.chunk); len(requests) == 0 {
					break
				}
				for i, response := range load.send(ctx, session, leader, requests) {
					for j, p := range requests[i].Partitions {
						if result := response.Results[j]; result.Err == nil {
							searches[p].Learn(requests[i].Lookups[j], result.Hit)
						} else {
							failed[p] = result.Err
						}
					}
				}
				next = append(next, requests[0].Partitions...)
			}
			open = slices.DeleteFunc(next, func(p lag.Partition) bool { return failed[p] != nil })
		}
		return failed
	})
}

// nextLookups fills up to atOnce requests, until the first holds size lookups, and returns the partitions left.
func nextLookups(searches map[lag.Partition]*age.Search, open []lag.Partition, atOnce, size int) (requests []lag.LookupRequest, left []lag.Partition) {
	for ; len(open) > 0 && (len(requests) == 0 || len(requests[0].Lookups) < size); open = open[1:] {
		for i, lookup := range searches[open[0]].Next(atOnce) {
			if i == len(requests) {
				requests = append(requests, lag.LookupRequest{})
			}
			requests[i].Add(open[0], lookup)
		}
	}
	return requests, open
}

// A lookup makes the broker decompress a batch, on a thread that also serves producers. That takes from 30 µs to 3 ms,
// so the size of a request follows how long the last one took.
const (
	smallestLookupChunk = 25
	firstLookupChunk    = 400
	largestLookupChunk  = 2000
	lookupRequestTime   = 200 * time.Millisecond
)

// A lookupLoad is what lookups cost one broker. Only that broker's work uses it.
type lookupLoad struct {
	chunk    int           // lookups in a request
	lastWork time.Duration // on the last request
	spent    time.Duration // in this scrape
	idle     int           // scrapes since it was last used
}

func (l *lookupLoad) within(b budget) bool { return l.spent < b.work && b.hasTime() }

// send sends requests side by side. The first is the largest, and sets the size of the next.
func (l *lookupLoad) send(ctx context.Context, session Session, leader lag.Leader, requests []lag.LookupRequest) []lag.LookupResponse {
	responses, sent := session.Lookup(ctx, leader, requests), len(requests[0].Lookups)
	for _, response := range responses {
		l.spent += response.Took
	}
	if l.lastWork = max(responses[0].Took-responses[0].RoundTrip, time.Millisecond); l.lastWork > lookupRequestTime || sent == l.chunk {
		l.chunk = max(smallestLookupChunk, min(int(time.Duration(sent)*lookupRequestTime/l.lastWork), 2*sent, largestLookupChunk))
	}
	return responses
}

// lookupLoads holds the load of each broker, by its address.
type lookupLoads struct {
	mu      sync.Mutex
	brokers map[string]*lookupLoad
}

func (l *lookupLoads) of(leader lag.Leader) *lookupLoad {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.brokers == nil {
		l.brokers = map[string]*lookupLoad{}
	}
	if l.brokers[leader.Address] == nil {
		l.brokers[leader.Address] = &lookupLoad{chunk: firstLookupChunk}
	}
	l.brokers[leader.Address].idle = 0
	return l.brokers[leader.Address]
}

// startScrape renews the budgets, and forgets the brokers that have left the cluster.
func (l *lookupLoads) startScrape() {
	const keptScrapes = 100
	for address, load := range l.brokers {
		if load.spent, load.idle = 0, load.idle+1; load.idle > keptScrapes {
			delete(l.brokers, address)
		}
	}
}
