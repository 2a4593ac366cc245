package receiver

import (
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// logEvents writes incidents, and backlogs that have gone, to the collector's own log.
func logEvents(logger *zap.Logger, events []lag.Event) {
	for _, event := range events {
		switch {
		case event.Name == lag.IncidentClosed:
			logger.Info(event.Summary)
		case event.Name == lag.Gone, event.Incident != nil:
			logger.Warn(event.Summary)
		}
	}
}
