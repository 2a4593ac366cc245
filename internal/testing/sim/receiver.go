package sim

import (
	"context"
	"encoding/json"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
)

// The receiver's default settings.
const (
	Interval    = 15 * time.Second
	DelayTarget = time.Minute
	StallAfter  = 3 * time.Minute
)

// Defaults selects every group, under the default policy.
func Defaults() lag.Selection {
	return lag.Selection{Default: lag.Policy{DelayTarget: DelayTarget, StallAfter: StallAfter, LearnTarget: true, LearnWindow: true}, MaxPartitions: 500_000}
}

// A Receiver is the real one's scrape, with a Cluster in the place of Kafka.
type Receiver struct {
	engine *engine.Engine
	last   replay.Session
}

// NewReceiver returns a receiver that has just started, and knows nothing.
func NewReceiver(selection lag.Selection, interval time.Duration) *Receiver {
	return ResumeReceiver(selection, interval, nil)
}

// Save returns what the receiver would store.
func (r *Receiver) Save() []byte {
	saved, err := json.Marshal(r.engine.State())
	if err != nil {
		panic(err)
	}
	return saved
}

// ResumeReceiver returns a receiver that has just started on what another saved, if that is not nil.
func ResumeReceiver(selection lag.Selection, interval time.Duration, saved []byte) *Receiver {
	var state engine.State
	if err := json.Unmarshal(saved, &state); saved != nil && err != nil {
		panic(err)
	}
	r := &Receiver{}
	r.engine = engine.New(engine.Settings{
		Interval:       interval,
		Selection:      selection,
		InspectRecords: true,
		Needs:          engine.Needs{TimeLags: true, NewestAges: true, Retention: true, Topics: true},
		Recall:         func(string) engine.State { return state },
		Clock:          func() lag.Moment { return r.last.Cluster.Now },
	})
	return r
}

// Scrape reads the cluster in an instant.
func (r *Receiver) Scrape(c *Cluster) *lag.Report {
	r.last = replay.Session{Cluster: c}
	return r.engine.Scrape(context.Background(), &r.last)
}
