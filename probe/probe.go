// Package probe is a Kubernetes liveness probe for Kafka consumers. It fails a replica that owns a partition with unread
// records and has not committed on it for a window of time.
//
// A sarama service makes a [Probe] with [New], serves it over HTTP, and passes its handler through [Probe.Wrap].
// A service on another client calls [Probe.Assign] and [Probe.Revoke] from its rebalance callbacks instead.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/settings"
	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/stall"
)

// ErrClosed is the verdict of a probe that has been closed.
var ErrClosed = errors.New("the probe is closed")

// A Probe judges one replica of a consumer group. Its methods are safe for concurrent use.
type Probe struct {
	settings         settings.Settings
	rebalanceTimeout time.Duration
	kafka            *kafka.Client
	tracker          *stall.Tracker
	calls            calls

	assigned chan struct{} // asks for an early poll
	awaited  sync.Map      // the addresses of the leaders that an earlier poll is still waiting for
	running  sync.WaitGroup
	closed   <-chan struct{}
	close    func()
}

// New starts a probe for a group. The config should be the consumer's own: the probe takes TLS, the login, the isolation
// level and Offsets.Initial from it, and does not change it. New does not connect, so Kafka being down is no error.
func New(brokers []string, group string, config *sarama.Config, options ...Option) (*Probe, error) {
	p := &Probe{assigned: make(chan struct{}, 1)}
	s := settings.Settings{Window: DefaultStallAfter, Now: time.Now, Schedule: p.schedule}
	for _, option := range options {
		option(&s)
	}
	if err := validate(brokers, group, config, s.Window); err != nil {
		return nil, fmt.Errorf("probe: %w", err)
	}
	client, err := kafka.NewClient(brokers, group, config, s.Window/answersPerWindow)
	if err != nil {
		return nil, fmt.Errorf("probe: %w", err)
	}

	ctx, cancel := context.WithCancel(context.Background())
	p.settings, p.kafka, p.closed = s, client, ctx.Done()
	p.rebalanceTimeout = config.Consumer.Group.Rebalance.Timeout
	p.tracker = stall.NewTracker(stall.Rules{
		Window:           s.Window,
		FromEnd:          config.Consumer.Offsets.Initial == sarama.OffsetNewest,
		IgnoreReadErrors: s.IgnoreReadErrors,
	})
	p.close = sync.OnceFunc(func() {
		cancel()
		p.running.Wait()
		client.Close()
	})
	p.running.Go(func() { s.Schedule(ctx, p.poll) })
	return p, nil
}

// Close stops the probe and closes its connections. It may be called more than once, and always returns nil.
func (p *Probe) Close() error {
	p.close()
	return nil
}

// Assign tells the probe that this replica now owns these partitions, by topic, as well as those that it owned before.
// It does not block.
func (p *Probe) Assign(partitions map[string][]int32) {
	for topic, indexes := range partitions {
		for _, index := range indexes {
			if p.tracker.Assign(stall.Partition{Topic: topic, Index: index}, p.settings.Now()) {
				select {
				case p.assigned <- struct{}{}:
				default:
				}
			}
		}
	}
}

// Revoke tells the probe that this replica has stopped working on these partitions, whether they were revoked or lost.
// It does not block, and ignores partitions that are not assigned.
func (p *Probe) Revoke(partitions map[string][]int32) {
	for topic, indexes := range partitions {
		for _, index := range indexes {
			p.tracker.Revoke(stall.Partition{Topic: topic, Index: index}, p.settings.Now())
		}
	}
}

// Check returns nil while the replica is live, and otherwise an error with a line for each partition that fails.
// It answers from memory, so it has no use for the context that health libraries pass.
func (p *Probe) Check(context.Context) error {
	select {
	case <-p.closed:
		return ErrClosed
	default:
	}
	var reasons []error
	failures := p.tracker.Failures()
	for c, late := range p.dueCalls() {
		switch {
		case late < p.settings.Window:
		case c.claim == nil:
			reasons = append(reasons, fmt.Errorf("the handler's %s has not returned for %s", c.method, stall.Round(late)))
		default:
			failures[c.partition] = fmt.Errorf("revoked, but the handler has hung on to it for %s (%s)", stall.Round(late), p.tracker.Offsets(c.partition))
		}
	}
	for _, partition := range slices.SortedFunc(maps.Keys(failures), func(a, b stall.Partition) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Index, b.Index))
	}) {
		reasons = append(reasons, fmt.Errorf("partition %s: %w", partition, failures[partition]))
	}
	return errors.Join(reasons...)
}

// ServeHTTP answers with the verdict of [Probe.Check], in plain text: 200, or 503 and the reasons.
func (p *Probe) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if err := p.Check(r.Context()); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintln(w, "ok")
}
