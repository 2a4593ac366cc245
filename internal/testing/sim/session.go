package sim

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A session answers one scrape's questions from a Cluster, and counts the costly ones.
type session struct {
	cluster         *Cluster
	probes, fetches int
}

func (s *session) Prefetch(context.Context, []string) {}

func (s *session) ClusterID() string { return s.cluster.ID }

func (s *session) Topics(context.Context, []string) lag.Maybe[map[string]lag.Topic] {
	if s.cluster.Down {
		return lag.UnknownFor[map[string]lag.Topic](lag.Unreachable)
	}
	topics := map[string]lag.Topic{}
	for name, t := range s.cluster.Topics {
		topics[name] = lag.Topic{ID: t.ID, Partitions: len(t.Logs)}
	}
	return lag.Known(topics)
}

func (s *session) ListGroups(context.Context) lag.Listing {
	return lag.Listing{Groups: slices.Sorted(maps.Keys(s.cluster.Groups)), Answered: true, Complete: true}
}

func (s *session) Groups(_ context.Context, names []string) map[string]lag.Group {
	answers := map[string]lag.Group{}
	for _, name := range names {
		answers[name] = s.cluster.Groups[name].describe()
	}
	return answers
}

func (s *session) Retention(_ context.Context, topics map[string]lag.Topic) func() map[string]lag.Retention {
	retention := map[string]lag.Retention{}
	for name := range topics {
		if keep, timed := s.cluster.Topics[name].Retention.Get(); timed {
			retention[name] = lag.Retention{Time: lag.Known(keep)}
		}
	}
	return func() map[string]lag.Retention { return retention }
}

func (s *session) Offsets(_ context.Context, topics map[string]lag.Topic) map[string][]lag.Maybe[lag.Offsets] {
	now, all := s.cluster.Now, map[string][]lag.Maybe[lag.Offsets]{}
	for name := range topics {
		for _, log := range s.cluster.Topics[name].Logs {
			offsets := lag.Known(lag.Offsets{Start: log.Start, End: log.End, Asked: now.Monotonic, Answered: now})
			if log.Leaderless {
				offsets = lag.UnknownFor[lag.Offsets](lag.NoLeader)
			}
			all[name] = append(all[name], offsets)
		}
	}
	return all
}

func (s *session) Readable(_ context.Context, topics []string) []string {
	return slices.DeleteFunc(topics, func(name string) bool { return s.cluster.Topics[name].Unreadable })
}

func (s *session) StableOffsets(_ context.Context, partitions []lag.Partition) map[lag.Partition]int64 {
	stable := map[lag.Partition]int64{}
	for _, p := range partitions {
		stable[p] = s.cluster.Log(p).Stable()
	}
	return stable
}

func (s *session) SplitTiered(_ context.Context, _ string, partitions []lag.Partition) (local, tiered []lag.Partition) {
	return partitions, nil
}

// OnLeaders has one leader for all partitions.
func (s *session) OnLeaders(ctx context.Context, partitions []lag.Partition, work engine.LeaderWork) {
	work(ctx, "", partitions)
}

func (s *session) Lookup(_ context.Context, _ string, requests []lag.LookupRequest) []lag.LookupResponse {
	responses := make([]lag.LookupResponse, len(requests))
	for i, request := range requests {
		s.probes += len(request.Lookups)
		for j, p := range request.Partitions {
			responses[i].Results = append(responses[i].Results, lag.LookupResult{Hit: s.cluster.Log(p).probe(request.Lookups[j])})
		}
	}
	return responses
}

func (s *session) Fetch(_ context.Context, _ string, fetches []lag.Fetch) (map[lag.Partition]lag.FetchResult, bool) {
	s.fetches += len(fetches)
	results := make(map[lag.Partition]lag.FetchResult, len(fetches))
	for _, f := range fetches {
		results[f.Partition] = lag.FetchResult{FetchedBatches: s.cluster.Log(f.Partition).fetch(f.From)}
	}
	return results, true
}

// Time never runs out.
func (s *session) Time() (timeout, left time.Duration) { return Interval, Interval }

func (s *session) Transactions(context.Context, map[lag.Partition]int64) map[lag.Partition]lag.Transaction {
	return nil
}

func (s *session) End() []lag.Fault { return nil }
