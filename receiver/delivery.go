package receiver

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/receiver/receiverhelper"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

// timePerRow paces the batches of a split scrape at about half of what an OTLP exporter can encode. A queue takes all
// that it is offered at once, so without pauses it would hold every point of the scrape.
const timePerRow = 25 * time.Microsecond

// Through returns the pipeline that the scraper's metrics must be given to, between scrapes. A scrape that it refuses
// may have ended series, and the scraper then ends them again. Of a split scrape, the scraper itself gives it all
// batches but the last.
func (s *Scraper) Through(next consumer.Metrics) consumer.Metrics {
	s.next = next
	return delivery{next, s.emitter}
}

type delivery struct {
	consumer.Metrics
	emitter *emitter
}

func (d delivery) ConsumeMetrics(ctx context.Context, metrics pmetric.Metrics) error {
	err := d.Metrics.ConsumeMetrics(ctx, metrics)
	d.emitter.delivered(err)
	return err
}

// pacedSender spreads a scrape's batches over at most two thirds of the time that is left. It is nil if
// scrapes go whole.
func (s *Scraper) pacedSender(ctx context.Context, rows int, left time.Duration) sender {
	if s.next == nil || !s.settings.SplitScrapes {
		return nil
	}
	if deadline, has := ctx.Deadline(); has {
		left = min(left, time.Until(deadline))
	}
	began, span := time.Now(), min(time.Duration(rows)*timePerRow, left*2/3)
	return func(batch pmetric.Metrics, done float64) error {
		counted, count := s.counts.StartMetricsOp(ctx), batch.DataPointCount()
		err := s.next.ConsumeMetrics(counted, batch)
		s.counts.EndMetricsOp(counted, metadata.Type.String(), count, err)
		select {
		case <-time.After(time.Duration(done*float64(span)) - time.Since(began)):
		case <-ctx.Done():
		}
		return err
	}
}

// startCounts has the batches counted in the collector's own metrics, as the controller counts the last.
func (s *Scraper) startCounts() (err error) {
	s.counts, err = receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{ReceiverID: s.set.ID, ReceiverCreateSettings: s.set})
	return err
}
