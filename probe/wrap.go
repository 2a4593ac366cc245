package probe

import (
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/stall"
)

// Wrap returns a handler that calls [Probe.Assign] when the handler's ConsumeClaim starts and [Probe.Revoke] when it
// returns. It also fails the probe when the handler hangs on to a revoked partition, or hangs in Setup or Cleanup.
// The handler gets sarama's own session and claim: no record passes through the probe.
func (p *Probe) Wrap(handler sarama.ConsumerGroupHandler) sarama.ConsumerGroupHandler {
	return wrapped{p, handler}
}

type wrapped struct {
	probe   *Probe
	handler sarama.ConsumerGroupHandler
}

// Setup is part of the rebalance, so it has the time of one before the window starts.
func (w wrapped) Setup(session sarama.ConsumerGroupSession) error {
	c := &call{method: "Setup", due: w.probe.settings.Now().Add(w.probe.rebalanceTimeout)}
	w.probe.calls.enter(c)
	defer w.probe.calls.exit(c)
	return w.handler.Setup(session)
}

func (w wrapped) Cleanup(session sarama.ConsumerGroupSession) error {
	c := &call{method: "Cleanup", due: w.probe.settings.Now()}
	w.probe.calls.enter(c)
	defer w.probe.calls.exit(c)
	return w.handler.Cleanup(session)
}

// ConsumeClaim is the only sign of ownership that holds under cooperative rebalancing, where claims come and go with no
// Setup or Cleanup.
func (w wrapped) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	// The claim's high watermark is where a consumer from the end begins, but only until its first fetch returns.
	skipsTo := claim.InitialOffset()
	if skipsTo == sarama.OffsetNewest {
		skipsTo = claim.HighWaterMarkOffset()
	}
	p := w.probe
	c := &call{method: "ConsumeClaim", session: session, claim: claim, partition: stall.Partition{Topic: claim.Topic(), Index: claim.Partition()}}
	partitions := map[string][]int32{claim.Topic(): {claim.Partition()}}

	p.calls.enter(c)
	p.Assign(partitions)
	p.tracker.SkipsTo(c.partition, max(skipsTo, 0))
	defer func() {
		if shared := p.calls.exit(c); !shared {
			p.Revoke(partitions)
		}
	}()
	return w.handler.ConsumeClaim(session, claim)
}

// dueCalls returns the handler's calls that should return. None counts as hung while it may be waiting for a Kafka whose
// outage is to restart nobody.
func (p *Probe) dueCalls() map[*call]time.Duration {
	return p.calls.due(p.settings.Now(), p.settings.IgnoreReadErrors && p.tracker.ReadFailed())
}
