package kafka

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Session asks the questions of one scrape, from StartEarly and Topics to End. Each phase waits for only a share of
// the time that is left, so a broker that hangs cannot use up what the others need.
type Session struct {
	client   *Client
	timeout  time.Duration
	deadline time.Time

	early      headStart
	background sync.WaitGroup

	listed       map[string]listedGroup
	coordinators map[string]string

	mu      sync.Mutex
	down    map[string]lag.Fault // brokers that are not asked again in this scrape
	heard   map[string]bool
	probing map[string]time.Duration // how long each broker has spent on probes
	faults  map[faultKey]lag.Fault
}

type faultKey struct {
	reason          lag.Reason
	broker, subject string
}

// Begin starts a scrape that will have its last answer shortly before the timeout.
func (c *Client) Begin(timeout time.Duration) *Session {
	return &Session{
		client:   c,
		timeout:  timeout,
		deadline: time.Now().Add(timeout * 9 / 10),
		down:     map[string]lag.Fault{},
		heard:    map[string]bool{},
		probing:  map[string]time.Duration{},
		faults:   map[faultKey]lag.Fault{},

		coordinators: map[string]string{},
	}
}

// End stops what is still under way, and returns what went wrong, first what concerns a whole broker.
func (s *Session) End() []lag.Fault {
	s.early.keepOnly(nil)
	s.background.Wait()
	for _, n := range s.client.nodes {
		n.closeUnused()
	}
	if s.client.listed = s.listed; s.listed != nil {
		s.client.coordinators = s.coordinators
	}
	return slices.SortedFunc(maps.Values(s.faults), func(a, b lag.Fault) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Broker, b.Broker), cmp.Compare(a.Reason, b.Reason))
	})
}

// Heard reports, after End, whether a broker answered anything.
func (s *Session) Heard(address string) bool { return s.heard[address] }

func (s *Session) layout() *layout { return s.client.layout.Load() }

func (s *Session) isDown(address string) (fault lag.Fault, down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fault, down = s.down[address]
	return fault, down
}

func (s *Session) record(f lag.Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := faultKey{f.Reason, f.Broker, f.Subject}
	if _, known := s.faults[key]; !known {
		s.faults[key] = f
	}
}

func (s *Session) phase(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Duration(share*float64(time.Until(s.deadline))))
}

// pause gives a leader or coordinator that is on the move a moment to arrive.
func (s *Session) pause(ctx context.Context) {
	select {
	case <-time.After(min(250*time.Millisecond, time.Until(s.deadline)/8)):
	case <-ctx.Done():
	}
}

// ask puts one question to one broker. Its error is a lag.Fault or errUnsupported. A question that runs out of time is
// left to finish on its own, so it must hand over its results by returning them, and touch nothing that is shared.
func ask[T any](ctx context.Context, s *Session, to route, question func(*conn) (T, error)) (answer T, err error) {
	address := to.address
	if fault, down := s.isDown(address); down {
		return answer, fault
	}

	n, began := s.client.node(address), time.Now()
	// A broker is not to blame if another answered first, or if the phase was nearly over.
	waitedLong := func() bool {
		return errors.Is(ctx.Err(), context.DeadlineExceeded) && time.Since(began) >= s.timeout/10
	}
	for ctx.Err() == nil {
		c := n.take(to.lane)
		kept := c != nil
		if !kept {
			if c, err = s.client.connect(ctx, address); err != nil {
				return answer, s.failed(address, err, ctx.Err() == nil || waitedLong())
			}
		}
		if answer, err = interruptibly(ctx, c, question); err == nil || errors.Is(err, errUnsupported) {
			n.keep(to.lane, c)
			s.mu.Lock()
			s.heard[address] = true
			s.mu.Unlock()
			return answer, err
		}
		c.close()
		// A kept connection may have been closed for idleness or an expired login. All our requests are reads.
		if !kept && ctx.Err() == nil {
			return answer, s.failed(address, s.client.requestFault(err), false)
		}
	}
	return answer, s.failed(address, silenceFault(), waitedLong())
}

// failed names the broker in an error, and can give up on it for the rest of the scrape. All lanes then tell the same cause.
func (s *Session) failed(address string, err error, giveUp bool) lag.Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, down := s.down[address]; down {
		return first
	}
	fault := faultOf(err, address, "")
	fault.Broker = address
	if giveUp {
		s.down[address] = fault
		if stop := s.early.stops[address]; stop != nil {
			stop()
		}
	}
	return fault
}

// sideBySide sorts the items by broker, and works on all the brokers at once.
func sideBySide[T any](items []T, brokerOf func(T) string, work func(address string, items []T)) {
	var wg sync.WaitGroup
	for address, items := range groupBy(items, brokerOf) {
		wg.Go(func() { work(address, items) })
	}
	wg.Wait()
}

func groupBy[T any, K comparable](items []T, keyOf func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		key := keyOf(item)
		groups[key] = append(groups[key], item)
	}
	return groups
}
