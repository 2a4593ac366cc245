package sim

import (
	"context"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The receiver's default settings.
const (
	Interval    = 15 * time.Second
	DelayTarget = time.Minute
	StallAfter  = 3 * time.Minute
)

// Defaults selects every group, under the default policy.
func Defaults() lag.Selection {
	return lag.Selection{Default: lag.Policy{DelayTarget: DelayTarget, StallAfter: StallAfter}, MaxPartitions: 500_000}
}

// A Receiver is the real one's scrape, with a Cluster in the place of Kafka.
type Receiver struct {
	engine *engine.Engine
	last   session
}

// NewReceiver returns a receiver that has just started.
func NewReceiver(selection lag.Selection, interval time.Duration) *Receiver {
	r := &Receiver{}
	r.engine = engine.New(engine.Settings{
		Interval:       interval,
		Selection:      selection,
		InspectRecords: true,
		Needs:          engine.Needs{TimeLags: true, NewestAges: true, Retention: true},
		Clock:          func() lag.Moment { return r.last.cluster.Now },
	})
	return r
}

// Scrape reads the cluster in an instant.
func (r *Receiver) Scrape(c *Cluster) *lag.Report {
	r.last = session{cluster: c}
	return r.engine.Scrape(context.Background(), &r.last)
}
