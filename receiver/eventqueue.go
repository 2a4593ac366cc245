package receiver

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"
	otelreceiver "go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

const (
	eventsPerBatch = 500    // the longest records stay under the 4 MiB of a gRPC message
	longestQueue   = 20_000 // events that wait from earlier scrapes
	lastChance     = 2 * time.Second
)

// An eventQueue gives events to the logs pipeline, in order and beside the scrapes, so that a slow backend for logs holds
// up no metric. What the pipeline refuses is offered again after the next scrape. A nil queue takes nothing.
type eventQueue struct {
	next    consumer.Logs
	records func([]lag.Event) plog.Logs
	report  *receiverhelper.ObsReport
	logger  *zap.Logger

	wake    chan struct{}
	cancel  context.CancelFunc
	running sync.WaitGroup
	refused bool

	mu      sync.Mutex
	waiting []lag.Event
}

func startEventQueue(set otelreceiver.Settings, s Settings, beforeSending func()) (*eventQueue, error) {
	report, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{ReceiverID: set.ID, ReceiverCreateSettings: set})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	q := &eventQueue{next: s.Events, report: report, logger: set.Logger, wake: make(chan struct{}, 1), cancel: cancel}
	q.records = func(events []lag.Event) plog.Logs {
		beforeSending()
		return recordsOf(events, s.Alias, set.BuildInfo.Version, s.Clock().Wall)
	}
	q.running.Go(func() {
		for range q.wake {
			q.send(ctx)
		}
	})
	return q, nil
}

// add is called after every scrape.
func (q *eventQueue) add(events []lag.Event) {
	if q == nil {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if over := len(q.waiting) - longestQueue; over > 0 {
		q.logger.Warn("Dropping the oldest events, since the logs pipeline does not take them", countsOf(q.waiting[:over])...)
		q.waiting = q.waiting[over:]
	}
	q.waiting = append(q.waiting, events...)
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *eventQueue) send(ctx context.Context) {
	for batch := q.take(); len(batch) > 0; batch = q.take() {
		operation := q.report.StartLogsOp(ctx)
		err := q.next.ConsumeLogs(operation, q.records(batch))
		q.report.EndLogsOp(operation, metadata.Type.String(), len(batch), err)
		switch {
		case consumererror.IsPermanent(err):
			q.logger.Warn("Dropping events that the logs pipeline will never take", append(countsOf(batch), zap.Error(err))...)
		case err != nil:
			if !q.refused {
				q.logger.Warn("The logs pipeline refuses events; they will be offered again after each scrape", zap.Error(err))
			}
			q.refused = true
			q.putBack(batch)
			return
		}
		q.refused = false
	}
}

func (q *eventQueue) take() (batch []lag.Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) <= eventsPerBatch {
		batch, q.waiting = q.waiting, nil
	} else {
		batch, q.waiting = q.waiting[:eventsPerBatch], q.waiting[eventsPerBatch:]
	}
	return batch
}

func (q *eventQueue) putBack(batch []lag.Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.Concat(batch, q.waiting)
}

// stop offers what waits once more, and says what is left.
func (q *eventQueue) stop() {
	if q == nil {
		return
	}
	defer q.cancel()
	defer time.AfterFunc(lastChance, q.cancel).Stop()
	q.add(nil)
	close(q.wake)
	if q.running.Wait(); len(q.waiting) > 0 {
		q.logger.Warn("Stopping with events that the logs pipeline has not taken", countsOf(q.waiting)...)
	}
}
