package engine

import (
	"context"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// runSearches sends timestamp lookups until the searches are done or the budget is spent.
func (e *Engine) runSearches(ctx context.Context, session Session, searches map[lag.Partition]*age.Search) {
	session.Probe(ctx, searches)
}
