package engine

import (
	"context"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Session answers the questions of one scrape, which must come in this order: each builds on those before it.
// internal/kafka has the real one, and documents them; the simulations have a model.
type Session interface {
	StartEarly(ctx context.Context, groups []string, probes map[lag.Partition]lag.Lookup)
	Topics(ctx context.Context, listed []string) lag.Maybe[map[string]lag.Topic]
	ListGroups(ctx context.Context) lag.Listing
	Groups(ctx context.Context, names []string) map[string]lag.Group
	Retention(ctx context.Context, topics map[string]lag.Topic) (wait func() map[string]time.Duration)
	Offsets(ctx context.Context, topics map[string]lag.Topic) map[string][]lag.Maybe[lag.Offsets]
	EarlyHits() []lag.EarlyHit
	Probe(ctx context.Context, searches map[lag.Partition]*age.Search)
	Inspect(ctx context.Context, logs lag.Logs)
	End() []lag.Fault
}
