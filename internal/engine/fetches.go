package engine

import (
	"context"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// runScans fetches batch headers until each log has what it wants or the budget is spent.
func (e *Engine) runScans(ctx context.Context, session Session, logs lag.Logs) {
	session.Inspect(ctx, logs)
}
