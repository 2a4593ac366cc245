package kafka

import (
	"context"
	"slices"
)

// prefetched holds the questions that go out beside Metadata, to where the last scrape found their answers. Round trips in a row are what
// a scrape's time is made of, and only the ends have to wait for anything. An early answer is used if Metadata and
// ListGroups then confirm that it came from the right broker; otherwise the question is put again.
type prefetched struct {
	stops    map[string]context.CancelFunc // by broker
	listings map[string]func() brokerListing
	requests []func() []*groupRequest
}

// Prefetch starts to ask about the groups that this scrape will probably need, and does not wait. It saves time only
// if it comes before Topics, and does nothing unless the last scrape reached the cluster.
func (s *Session) Prefetch(ctx context.Context, groups []string) {
	if s.client.listed == nil {
		return
	}
	all := make([]*groupRequest, len(groups))
	for i, name := range groups {
		all[i] = s.newRequest(name, s.client.listed[name])
	}
	requests := groupBy(all, coordinatorOf)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.prefetched = prefetched{stops: map[string]context.CancelFunc{}, listings: map[string]func() brokerListing{}}
	for _, address := range s.layout().brokers {
		ctx, stop := context.WithCancel(ctx)
		s.prefetched.stops[address] = stop
		s.prefetched.requests = append(s.prefetched.requests, async(s, func() []*groupRequest {
			s.readGroupsAt(ctx, address, requests[address])
			return requests[address]
		}))
		s.prefetched.listings[address] = async(s, func() brokerListing { return s.listOn(ctx, address) })
	}
}

// keepOnly stops waiting for the other brokers.
func (e prefetched) keepOnly(addresses []string) {
	for address, stop := range e.stops {
		if !slices.Contains(addresses, address) {
			stop()
		}
	}
}

// waitForGroups waits for the groups that were asked about early.
func (e prefetched) waitForGroups() map[string]*groupRequest {
	byName := map[string]*groupRequest{}
	for _, wait := range e.requests {
		for _, q := range wait() {
			byName[q.name] = q
		}
	}
	return byName
}
