package kafka

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// askAny puts a question that any broker can answer. It starts with one, and brings in more whenever one fails or is
// slow. It returns faults only if none answers.
func askAny[T any](ctx context.Context, s *Session, question func(*conn.Conn) (T, error)) (answer T, faults []lag.Fault) {
	type result struct {
		address string
		answer  T
		err     error
	}
	waiting := s.client.candidates()
	results := make(chan result, len(waiting))

	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	asked := 0
	start := func(n int) {
		for ; n > 0 && len(waiting) > 0; n-- {
			address := waiting[0]
			waiting, asked = waiting[1:], asked+1
			wg.Go(func() {
				answer, err := ask(ctx, s, route{address, metadataLane}, question)
				results <- result{address, answer, err}
			})
		}
	}
	hedge := time.NewTicker(max(s.timeout/16, time.Millisecond))
	defer hedge.Stop()
	for start(1); len(faults) < asked; {
		select {
		case r := <-results:
			if r.err == nil {
				s.client.prefer(r.address)
				return r.answer, nil
			}
			faults = append(faults, s.faultOf(r.err, r.address, lag.Subject{}))
			if ctx.Err() == nil {
				start(1)
			}
		case <-hedge.C:
			start(2 * asked)
		}
	}
	return answer, faults
}

// candidates keeps the configured brokers among those to try, for the day when all the known ones have moved.
func (c *Client) candidates() []string {
	all := []string{c.preferredBroker()}
	if l := c.layout.Load(); l != nil {
		all = append(all, l.brokers...)
	}
	var candidates []string
	for _, address := range append(all, c.settings.Brokers...) {
		if address != "" && !slices.Contains(candidates, address) {
			candidates = append(candidates, address)
		}
	}
	return candidates
}

// preferAnother makes the next askAny start at a different broker, in case this one's view of the cluster is stale.
func (s *Session) preferAnother() {
	brokers := s.layout().brokers
	at := slices.Index(brokers, s.client.preferredBroker())
	for i := range brokers {
		next := brokers[(at+1+i)%len(brokers)]
		if _, down := s.isDown(next); !down {
			s.client.prefer(next)
			return
		}
	}
}

func (c *Client) prefer(address string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.preferred = address
}

func (c *Client) preferredBroker() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.preferred
}
