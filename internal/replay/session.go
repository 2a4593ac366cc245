package replay

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Session answers one scrape's questions from a Cluster, and counts the costly ones.
type Session struct {
	Cluster         *Cluster
	Probes, Fetches int
}

func (s *Session) Prefetch(context.Context, []string) {}

func (s *Session) ClusterID() string { return s.Cluster.ID }

func (s *Session) Topics(context.Context, []string) lag.Maybe[map[string]lag.Topic] {
	if s.Cluster.Down {
		return lag.UnknownFor[map[string]lag.Topic](lag.Unreachable)
	}
	topics := make(map[string]lag.Topic, len(s.Cluster.Topics))
	for name, t := range s.Cluster.Topics {
		topics[name] = lag.Topic{ID: t.ID, Partitions: len(t.Logs), Leaders: t.Leaders, Shortfalls: t.Shortfalls}
	}
	return lag.Known(topics)
}

func (s *Session) ListGroups(context.Context) lag.Listing {
	return lag.Listing{Groups: slices.Sorted(maps.Keys(s.Cluster.Groups)), Answered: true, Complete: true}
}

func (s *Session) Groups(_ context.Context, names []string) map[string]lag.Group {
	answers := make(map[string]lag.Group, len(names))
	for _, name := range names {
		answers[name] = s.Cluster.Groups[name].describe()
	}
	return answers
}

func (s *Session) Retention(_ context.Context, topics map[string]lag.Topic) func() map[string]lag.Retention {
	retention := map[string]lag.Retention{}
	for name := range topics {
		if keep, timed := s.Cluster.Topics[name].Retention.Get(); timed {
			retention[name] = lag.Retention{Time: lag.Known(keep)}
		}
	}
	return func() map[string]lag.Retention { return retention }
}

func (s *Session) MinInSync(_ context.Context, topics []string) map[string]int {
	minimums := map[string]int{}
	for _, name := range topics {
		if topic := s.Cluster.Topics[name]; topic.MinInSync > 0 {
			minimums[name] = topic.MinInSync
		}
	}
	return minimums
}

func (s *Session) Compacted(string) bool { return false }

func (s *Session) Offsets(_ context.Context, topics map[string]lag.Topic) map[string][]lag.Maybe[lag.Offsets] {
	now, all := s.Cluster.Now, make(map[string][]lag.Maybe[lag.Offsets], len(topics))
	for name := range topics {
		logs := s.Cluster.Topics[name].Logs
		offsets := make([]lag.Maybe[lag.Offsets], len(logs))
		for i, log := range logs {
			offsets[i] = lag.Known(lag.Offsets{Start: log.Start, End: log.End, Asked: now.Monotonic, Answered: now})
			if log.Leaderless {
				offsets[i] = lag.UnknownFor[lag.Offsets](lag.NoLeader)
			}
		}
		all[name] = offsets
	}
	return all
}

func (s *Session) Readable(_ context.Context, topics []string) []string {
	return slices.DeleteFunc(topics, func(name string) bool { return s.Cluster.Topics[name].Unreadable })
}

func (s *Session) StableOffsets(_ context.Context, partitions []lag.Partition) map[lag.Partition]int64 {
	stable := map[lag.Partition]int64{}
	for _, p := range partitions {
		stable[p] = s.Cluster.Log(p).Stable()
	}
	return stable
}

func (s *Session) SplitTiered(_ context.Context, _ string, partitions []lag.Partition) (local, tiered []lag.Partition) {
	return partitions, nil
}

// OnLeaders has one leader for all partitions.
func (s *Session) OnLeaders(ctx context.Context, partitions []lag.Partition, work engine.LeaderWork) {
	work(ctx, "", partitions)
}

func (s *Session) Lookup(_ context.Context, _ string, requests []lag.LookupRequest) []lag.LookupResponse {
	responses := make([]lag.LookupResponse, len(requests))
	for i, request := range requests {
		s.Probes += len(request.Lookups)
		for j, p := range request.Partitions {
			responses[i].Results = append(responses[i].Results, lag.LookupResult{Hit: s.Cluster.Log(p).probe(request.Lookups[j])})
		}
	}
	return responses
}

func (s *Session) Fetch(_ context.Context, _ string, fetches []lag.Fetch) (map[lag.Partition]lag.FetchResult, bool) {
	s.Fetches += len(fetches)
	results := make(map[lag.Partition]lag.FetchResult, len(fetches))
	for _, f := range fetches {
		results[f.Partition] = lag.FetchResult{FetchedBatches: s.Cluster.Log(f.Partition).fetch(f.From)}
	}
	return results, true
}

// Time never runs out.
func (s *Session) Time() (timeout, left time.Duration) { return time.Minute, time.Minute }

func (s *Session) Transactions(context.Context, map[lag.Partition]int64) map[lag.Partition]lag.Transaction {
	return nil
}

func (s *Session) End() []lag.Fault { return nil }
