package receiver

import (
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// faultLog tells the log and the component's status when a fault starts and when it ends, not in every scrape.
type faultLog struct {
	logger *zap.Logger
	host   component.Host
	open   map[faultKey][]lag.Fault
}

// A faultKey leaves out the cause, whose wording can vary from one attempt to the next.
type faultKey struct {
	reason         lag.Reason
	subject        lag.Subject
	broker, remedy string
}

// keyOf keeps the subject only where each needs a remedy of its own: one lost coordinator can affect a thousand groups.
func keyOf(f lag.Fault) faultKey {
	if f.Reason == lag.UnknownTopic || f.Reason == lag.Authorization {
		return faultKey{reason: f.Reason, subject: f.Subject, remedy: f.Remedy}
	}
	return faultKey{reason: f.Reason, broker: f.Broker, remedy: f.Remedy}
}

func (l *faultLog) update(faults []lag.Fault, heard func(broker string) bool) {
	open := map[faultKey][]lag.Fault{}
	for _, f := range faults {
		open[keyOf(f)] = append(open[keyOf(f)], f)
	}
	for _, f := range faults {
		if i := keyOf(f); l.open[i] == nil && open[i][0] == f {
			l.logger.Warn("Cannot read from Kafka: "+summary(open[i]).Error(), append(i.fields(), zap.String("remedy", i.remedy))...)
		}
	}
	for i, was := range l.open {
		switch {
		case open[i] != nil:
		case i.broker == "" || heard(i.broker):
			l.logger.Info("No longer failing: "+summary(was).Error(), i.fields()...)
		default: // the cluster drops a dead broker from Metadata, and then it is not asked
			l.logger.Info("No longer seen, though the broker is not back: "+summary(was).Error(), i.fields()...)
		}
	}

	// A repeated report would restart the health check's recovery clock.
	if (len(open) == 0) != (len(l.open) == 0) && l.host != nil {
		event := componentstatus.NewEvent(componentstatus.StatusOK)
		if len(faults) > 0 {
			event = componentstatus.NewRecoverableErrorEvent(summary(faults))
		}
		componentstatus.ReportStatus(l.host, event)
	}
	l.open = open
}

func (i faultKey) fields() []zap.Field {
	fields := []zap.Field{zap.String("reason", i.reason.String())}
	if i.broker != "" {
		fields = append(fields, zap.String("broker", i.broker))
	}
	return fields
}

// summary puts one or more faults on one line.
func summary(faults []lag.Fault) error {
	if len(faults) == 1 {
		return faults[0]
	}
	return fmt.Errorf("%w (and %d more)", faults[0], len(faults)-1)
}
