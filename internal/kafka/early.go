package kafka

import (
	"context"
	"maps"
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// earlyQuestions go out beside Metadata, to where the last scrape found their answers. Round trips in a row are what
// a scrape's time is made of, and only the ends have to wait for anything. An early answer is used if Metadata and
// ListGroups then confirm that it came from the right broker; otherwise the question is put again.
type earlyQuestions struct {
	stops     map[string]context.CancelFunc // by broker
	listings  map[string]func() brokerListing
	inquiries []func() []*inquiry
	hits      []func() []lag.EarlyHit
}

// StartEarly asks about the groups, and sends the probes, that this scrape will probably need. It does not wait.
// It must come first, and does nothing unless the last scrape reached the cluster.
func (s *Session) StartEarly(ctx context.Context, groups []string, probes map[lag.Partition]lag.Lookup) {
	if s.client.listed == nil {
		return
	}
	all := make([]*inquiry, len(groups))
	for i, name := range groups {
		all[i] = s.client.listed[name].inquiry(name)
	}
	inquiries := groupBy(all, coordinatorOf)
	partitions := groupBy(slices.Collect(maps.Keys(probes)), s.leaderOf)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.early = earlyQuestions{stops: map[string]context.CancelFunc{}, listings: map[string]func() brokerListing{}}
	for _, address := range s.layout().brokers {
		ctx, stop := context.WithCancel(ctx)
		s.early.stops[address] = stop
		s.early.inquiries = append(s.early.inquiries, meanwhile(s, func() []*inquiry {
			s.inquireAt(ctx, address, inquiries[address])
			return inquiries[address]
		}))
		s.early.listings[address] = meanwhile(s, func() brokerListing { return s.listOn(ctx, address) })
		s.early.hits = append(s.early.hits, meanwhile(s, func() []lag.EarlyHit { return s.probeEarly(ctx, address, partitions[address], probes) }))
	}
}

// keepOnly stops waiting for the other brokers.
func (e earlyQuestions) keepOnly(addresses []string) {
	for address, stop := range e.stops {
		if !slices.Contains(addresses, address) {
			stop()
		}
	}
}

// waitForInquiries waits for the groups that were asked about early.
func (e earlyQuestions) waitForInquiries() map[string]*inquiry {
	byName := map[string]*inquiry{}
	for _, wait := range e.inquiries {
		for _, q := range wait() {
			byName[q.name] = q
		}
	}
	return byName
}

// EarlyHits waits for the probes that StartEarly sent. It leaves out those that failed, which Probe will send again,
// and those that found nothing: a record may have come between them and the reading of the end.
func (s *Session) EarlyHits() []lag.EarlyHit {
	var hits []lag.EarlyHit
	for _, wait := range s.early.hits {
		hits = append(hits, wait()...)
	}
	return hits
}
