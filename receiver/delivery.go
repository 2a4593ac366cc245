package receiver

import (
	"context"

	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// Through returns the pipeline that the scraper's metrics must be given to, between scrapes. A scrape that it refuses
// may have ended series, and the scraper then ends them again.
func (s *Scraper) Through(next consumer.Metrics) consumer.Metrics { return delivery{next, s.emitter} }

type delivery struct {
	consumer.Metrics
	emitter *emitter
}

func (d delivery) ConsumeMetrics(ctx context.Context, metrics pmetric.Metrics) error {
	err := d.Metrics.ConsumeMetrics(ctx, metrics)
	d.emitter.delivered(err)
	return err
}
