package engine

import (
	"context"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Session answers the questions of one scrape. Topics comes before the other questions, and End comes last.
// internal/kafka has the real one, and documents it; the simulations have a model.
type Session interface {
	Prefetch(ctx context.Context, groups []string, partitions []lag.Partition, work LeaderWork) (wait func())

	Topics(ctx context.Context, listed []string) lag.Maybe[map[string]lag.Topic]
	ListGroups(ctx context.Context) lag.Listing
	Groups(ctx context.Context, names []string) map[string]lag.Group
	Retention(ctx context.Context, topics map[string]lag.Topic) (wait func() map[string]time.Duration)
	Offsets(ctx context.Context, topics map[string]lag.Topic) map[string][]lag.Maybe[lag.Offsets]

	OnLeaders(ctx context.Context, partitions []lag.Partition, work LeaderWork)
	Lookup(ctx context.Context, leader lag.Leader, requests []lag.LookupRequest) []lag.LookupResponse
	Fetch(ctx context.Context, leader lag.Leader, fetches []lag.Fetch) (results map[lag.Partition]lag.FetchResult, sent bool)

	Time() (timeout, left time.Duration)
	End() []lag.Fault
}

// LeaderWork sends one leader its lookups or fetches, beside the other leaders' work. It returns the partitions that failed.
type LeaderWork = func(ctx context.Context, leader lag.Leader, partitions []lag.Partition) map[lag.Partition]error

// maxRounds bounds the lookups, or the fetches, that one partition is sent in a row.
const maxRounds = 32

// A budget says when to stop starting lookups or fetches. What is then still open goes on in the next scrape.
type budget struct {
	session Session
	work    time.Duration // of one broker, added up over its connections
	reserve time.Duration // of the scrape's time, for the steps that follow
}

func budgetOf(session Session) budget {
	timeout, left := session.Time()
	return budget{session, timeout / 4, left - min(timeout/4, left/2)}
}

func (b budget) hasTime() bool {
	_, left := b.session.Time()
	return left > b.reserve
}
