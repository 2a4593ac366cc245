package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// runSearches sends timestamp lookups until the searches are done or the budget is spent. No leader waits for
// another's rounds.
func (e *Engine) runSearches(ctx context.Context, session Session, searches tracker.Searches) {
	var open []lag.Partition
	for p, search := range searches { // the random order keeps a short budget from starving the same partitions every time
		if !search.Done() {
			open = append(open, p)
		}
	}
	if len(open) == 0 {
		return
	}
	b := budgetOf(session)
	session.OnLeaders(ctx, open, func(ctx context.Context, leader string, partitions []lag.Partition) map[lag.Partition]error {
		l := leaderLookups{session, leader, e.loads.of(leader), b, searches, map[lag.Partition]error{}}
		local, tiered := session.SplitTiered(ctx, leader, partitions)
		l.searchLocal(ctx, local)
		l.searchTiered(ctx, tiered)
		return l.failed
	})
}

// leaderLookups is one leader's share of the searches.
type leaderLookups struct {
	session  Session
	leader   string
	load     *lookupLoad
	budget   budget
	searches tracker.Searches
	failed   map[lag.Partition]error
}

func (l *leaderLookups) searchLocal(ctx context.Context, open []lag.Partition) {
	for round := 0; round < maxRounds && len(open) > 0; round++ {
		var next []lag.Partition
		// More requests at once save round trips, and do nothing for a broker that is busy with one.
		atOnce := lag.LookupsAtOnce
		if len(open) > l.load.chunk || l.load.lastWork > lookupRequestTime/2 {
			atOnce = 1
		}
		for len(open) > 0 && l.load.within(l.budget) {
			var requests []lag.LookupRequest
			if requests, open = nextLookups(l.searches, open, atOnce, l.load.chunk); len(requests) > 0 {
				l.load.resize(len(requests[0].Lookups), l.send(ctx, requests))
				next = append(next, requests[0].Partitions...)
			}
		}
		open = slices.DeleteFunc(next, func(p lag.Partition) bool { return l.failed[p] != nil })
	}
}

// searchTiered sends one small request at a time, however quickly they are answered, and pauses once the broker is busy.
func (l *leaderLookups) searchTiered(ctx context.Context, open []lag.Partition) {
	for round := 0; round < maxRounds && len(open) > 0; round++ {
		var next []lag.Partition
		for len(open) > 0 && l.load.tieredPause == 0 && l.load.within(l.budget) {
			var requests []lag.LookupRequest
			if requests, open = nextLookups(l.searches, open, 1, tieredAtOnce); len(requests) > 0 {
				if slices.ContainsFunc(l.send(ctx, requests).Results, func(r lag.LookupResult) bool { return r.Busy }) {
					l.load.tieredPause = tieredPauseScrapes
				}
				next = append(next, requests[0].Partitions...)
			}
		}
		open = slices.DeleteFunc(next, func(p lag.Partition) bool { return l.failed[p] != nil })
	}
}

// send sends requests side by side, passes their answers on, and returns the response to the first, which is the largest.
func (l *leaderLookups) send(ctx context.Context, requests []lag.LookupRequest) lag.LookupResponse {
	responses := l.session.Lookup(ctx, l.leader, requests)
	for i, response := range responses {
		l.load.spent += response.Took
		for j, p := range requests[i].Partitions {
			if result := response.Results[j]; result.Err == nil {
				l.searches[p].Learn(requests[i].Lookups[j], result.Hit)
			} else {
				l.failed[p] = result.Err
			}
		}
	}
	return responses[0]
}

// nextLookups fills up to atOnce requests, until the first holds size lookups, and returns the partitions left.
func nextLookups(searches tracker.Searches, open []lag.Partition, atOnce, size int) (requests []lag.LookupRequest, left []lag.Partition) {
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

// tieredPauseScrapes is how long remote readers that are busy or hung are left to the consumers.
const tieredPauseScrapes = 4

// A lookupLoad is what lookups cost one broker. Only that broker's work uses it.
type lookupLoad struct {
	chunk       int           // lookups in a request
	lastWork    time.Duration // on the last request
	spent       time.Duration // in this scrape
	tieredPause int           // scrapes for which its tiered partitions are sent none
	idle        int           // scrapes since it was last used
}

func (l *lookupLoad) within(b budget) bool { return l.spent < b.work && b.hasTime() }

// resize sets the size of the next request from how long the last one took.
func (l *lookupLoad) resize(sent int, response lag.LookupResponse) {
	if l.lastWork = max(response.Took-response.RoundTrip, time.Millisecond); l.lastWork > lookupRequestTime || sent == l.chunk {
		l.chunk = max(smallestLookupChunk, min(int(time.Duration(sent)*lookupRequestTime/l.lastWork), 2*sent, largestLookupChunk))
	}
}

// lookupLoads holds the load of each broker, by its address.
type lookupLoads struct {
	mu      sync.Mutex
	brokers map[string]*lookupLoad
}

func (l *lookupLoads) of(leader string) *lookupLoad {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.brokers == nil {
		l.brokers = map[string]*lookupLoad{}
	}
	if l.brokers[leader] == nil {
		l.brokers[leader] = &lookupLoad{chunk: firstLookupChunk}
	}
	l.brokers[leader].idle = 0
	return l.brokers[leader]
}

// startScrape renews the budgets, and forgets the brokers that have left the cluster.
func (l *lookupLoads) startScrape() {
	const keptScrapes = 100
	for address, load := range l.brokers {
		load.spent, load.tieredPause = 0, max(load.tieredPause-1, 0)
		if load.idle++; load.idle > keptScrapes {
			delete(l.brokers, address)
		}
	}
}
