package engine

import (
	"context"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Session answers the questions of one scrape. Topics comes before the other questions, and End comes last.
// internal/kafka has the real one, and documents it; the simulations have a model.
type Session interface {
	Prefetch(ctx context.Context, groups []string)

	Topics(ctx context.Context, listed []string) lag.Maybe[map[string]lag.Topic]
	ClusterID() string
	ListGroups(ctx context.Context) lag.Listing
	Groups(ctx context.Context, names []string) map[string]lag.Group
	Retention(ctx context.Context, topics map[string]lag.Topic) (wait func() map[string]lag.Retention)
	Compacted(topic string) bool
	MinInSync(ctx context.Context, topics []string) map[string]int
	Offsets(ctx context.Context, topics map[string]lag.Topic) map[string][]lag.Maybe[lag.Offsets]
	Readable(ctx context.Context, topics []string) []string
	StableOffsets(ctx context.Context, partitions []lag.Partition) map[lag.Partition]int64
	Transactions(ctx context.Context, starts map[lag.Partition]int64) map[lag.Partition]lag.Transaction

	OnLeaders(ctx context.Context, partitions []lag.Partition, work LeaderWork)
	SplitTiered(ctx context.Context, leader string, partitions []lag.Partition) (local, tiered []lag.Partition)
	Lookup(ctx context.Context, leader string, requests []lag.LookupRequest) []lag.LookupResponse
	Fetch(ctx context.Context, leader string, fetches []lag.Fetch) (results map[lag.Partition]lag.FetchResult, sent bool)

	Time() (timeout, left time.Duration)
	End() []lag.Fault
}

// LeaderWork sends one leader its lookups or fetches, beside the other leaders' work. It returns the partitions that failed.
type LeaderWork = func(ctx context.Context, leader string, partitions []lag.Partition) map[lag.Partition]error

// maxRounds bounds the lookups, or the fetches, that one partition is sent in a row.
const maxRounds = 32

// tieredAtOnce bounds the partitions with tiered storage that a broker is asked about at a time. Each lookup in one,
// and each Fetch from its remote tier, is a task for the broker's remote readers, which consumers need too. By default
// there are 10 of them with a queue of 100, and whatever does not fit fails.
const tieredAtOnce = 8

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
