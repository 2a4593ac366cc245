package kafka

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Session asks the questions of one scrape, between Topics and End in any order. Each waits for only a fraction of
// the time that is left, so a broker that hangs cannot use up what the others need.
type Session struct {
	client   *Client
	scrape   int // counted from 1
	timeout  time.Duration
	deadline time.Time

	prefetched prefetched
	background sync.WaitGroup

	listed       map[string]listedGroup
	coordinators map[string]string
	commitBytes  map[string]int
	metStranger  atomic.Bool              // a broker has answered Metadata with another cluster's id
	clusterIDs   func() map[string]string // waits for what the configured brokers say, if they were asked

	mu     sync.Mutex
	down   map[string]lag.Fault // brokers that are not asked again in this scrape
	heard  map[string]bool
	faults map[faultKey]lag.Fault
}

type faultKey struct {
	reason  lag.Reason
	broker  string
	subject lag.Subject
}

// Begin starts a scrape that will have its last answer shortly before the timeout.
func (c *Client) Begin(timeout time.Duration) *Session {
	c.scrapes++
	return c.newSession(timeout)
}

func (c *Client) newSession(timeout time.Duration) *Session {
	return &Session{
		client:   c,
		scrape:   c.scrapes,
		timeout:  timeout,
		deadline: time.Now().Add(timeout * 9 / 10),
		down:     map[string]lag.Fault{},
		heard:    map[string]bool{},
		faults:   map[faultKey]lag.Fault{},

		coordinators: map[string]string{},
		commitBytes:  map[string]int{},
	}
}

// End stops what is still under way, and returns what went wrong, first what concerns a whole broker.
func (s *Session) End() []lag.Fault {
	s.prefetched.keepOnly(nil)
	s.background.Wait()
	for _, n := range s.client.nodes {
		n.CloseUnused(lastingLanes)
	}
	if s.client.listed = s.listed; s.listed != nil {
		s.client.coordinators, s.client.commitBytes = s.coordinators, s.commitBytes
	}
	s.settleIdentity()
	return slices.SortedFunc(maps.Values(s.faults), func(a, b lag.Fault) int {
		return cmp.Or(cmp.Compare(a.Subject.Kind, b.Subject.Kind), cmp.Compare(a.Subject.Name, b.Subject.Name), cmp.Compare(a.Broker, b.Broker), cmp.Compare(a.Reason, b.Reason))
	})
}

// Time returns how long the scrape may take, and how much of that is left for questions.
func (s *Session) Time() (timeout, left time.Duration) { return s.timeout, time.Until(s.deadline) }

// Heard reports, after End, whether a broker answered anything.
func (s *Session) Heard(address string) bool { return s.heard[address] }

func (s *Session) layout() *layout { return s.client.layout.Load() }

// record keeps a fault for End, and returns its reason for the values that it leaves unknown.
func (s *Session) record(f lag.Fault) lag.Reason {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := faultKey{f.Reason, f.Broker, f.Subject}
	if _, known := s.faults[key]; !known {
		s.faults[key] = f
	}
	return f.Reason
}

// phase returns a context that ends after a fraction of the time that is left.
func (s *Session) phase(ctx context.Context, fraction float64) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Duration(fraction*float64(time.Until(s.deadline))))
}

// pause gives a leader or coordinator that is on the move a moment to arrive.
func (s *Session) pause(ctx context.Context) {
	select {
	case <-time.After(min(250*time.Millisecond, time.Until(s.deadline)/8)):
	case <-ctx.Done():
	}
}
