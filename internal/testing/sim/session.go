package sim

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	rounds     = 32 // of probes, and of fetches, that a partition may take in one scrape
	probeLanes = 3
)

// A session answers one scrape's questions from a Cluster, and counts the costly ones.
type session struct {
	cluster         *Cluster
	early           map[lag.Partition]lag.Lookup
	probes, fetches int
}

func (s *session) StartEarly(_ context.Context, _ []string, probes map[lag.Partition]lag.Lookup) {
	s.early = probes
}

func (s *session) Topics(context.Context, []string) lag.Maybe[map[string]lag.Topic] {
	if s.cluster.Down {
		return lag.Maybe[map[string]lag.Topic]{}
	}
	topics := map[string]lag.Topic{}
	for name, t := range s.cluster.Topics {
		topics[name] = lag.Topic{ID: t.ID, Partitions: len(t.Logs), Readable: !t.Unreadable}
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

func (s *session) Retention(_ context.Context, topics map[string]lag.Topic) func() map[string]time.Duration {
	retention := map[string]time.Duration{}
	for name := range topics {
		if keep, timed := s.cluster.Topics[name].Retention.Get(); timed {
			retention[name] = keep
		}
	}
	return func() map[string]time.Duration { return retention }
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

func (s *session) EarlyHits() (hits []lag.EarlyHit) {
	for p, probe := range s.early {
		if topic := s.cluster.Topics[p.Topic]; topic != nil && !topic.Logs[p.Index].Leaderless {
			s.probes++
			if hit, found := topic.Logs[p.Index].probe(probe).Get(); found {
				hits = append(hits, lag.EarlyHit{Partition: p, Lookup: probe, Hit: hit})
			}
		}
	}
	return hits
}

func (s *session) Probe(_ context.Context, searches map[lag.Partition]*age.Search) {
	for p, search := range searches {
		for range rounds {
			probes := search.Next(probeLanes)
			if len(probes) == 0 {
				break
			}
			s.probes += len(probes)
			for _, probe := range probes {
				search.Learn(probe, s.cluster.Log(p).probe(probe))
			}
		}
	}
}

func (s *session) Inspect(_ context.Context, logs lag.Logs) {
	for p, log := range logs {
		for range rounds {
			from, wanted := log.NextFetch()
			if !wanted {
				break
			}
			s.fetches++
			log.Learn(s.cluster.Log(p).fetch(from))
		}
	}
}

func (s *session) End() []lag.Fault { return nil }
