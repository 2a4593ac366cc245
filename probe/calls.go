package probe

import (
	"sync"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/stall"
)

// A call is a method of the wrapped handler that has not returned. Offsets cannot tell that it hangs: there may be
// nothing unread, or the partition's next owner may be moving the commit.
type call struct {
	method string
	// Only for ConsumeClaim:
	session   sarama.ConsumerGroupSession
	claim     sarama.ConsumerGroupClaim
	partition stall.Partition

	// Guarded by calls.mu:
	due        time.Time // since when it should have returned; zero while it should go on
	buffered   int       // how many records the claim held at that time
	generation int32     // the last in which the coordinator confirmed the claim; generations start at 1
}

// calls is the set of calls that are under way.
type calls struct {
	mu      sync.Mutex
	running map[*call]bool
}

func (cs *calls) enter(c *call) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.running == nil {
		cs.running = map[*call]bool{}
	}
	cs.running[c] = true
}

// exit reports whether another call has the same partition, as when two members in one process share the probe.
func (cs *calls) exit(c *call) (shared bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	delete(cs.running, c)
	for other := range cs.running {
		if other.partition == c.partition {
			return true
		}
	}
	return false
}

// dismiss makes a claim's call due, and reports whether that is news.
func (cs *calls) dismiss(c *call, now time.Time) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if !cs.running[c] || !c.due.IsZero() {
		return false
	}
	c.due, c.buffered = now, len(c.claim.Messages())
	return true
}

// extend starts the window again for the late calls that are still working through their claim's buffer, or for all.
func (cs *calls) extend(now time.Time, all bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for c := range cs.running {
		if c.due.IsZero() || c.due.After(now) {
			continue
		}
		var buffered int
		if c.claim != nil {
			buffered = len(c.claim.Messages())
		}
		if all || buffered != c.buffered {
			c.due, c.buffered = now, buffered
		}
	}
}

// unconfirmed returns the claims that their session's present generation may have revoked, with that generation.
func (cs *calls) unconfirmed() map[*call]int32 {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	claims := map[*call]int32{}
	for c := range cs.running {
		if c.claim == nil || !c.due.IsZero() {
			continue
		}
		if generation := c.session.GenerationID(); generation != c.generation {
			claims[c] = generation
		}
	}
	return claims
}

func (cs *calls) confirm(c *call, generation int32) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.generation = generation
}

type lateCall struct {
	*call
	by time.Duration
}

// overdue returns the calls that have been due for a window.
func (cs *calls) overdue(now time.Time, window time.Duration) (late []lateCall) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for c := range cs.running {
		if by := now.Sub(c.due); !c.due.IsZero() && by >= window {
			late = append(late, lateCall{c, by})
		}
	}
	return late
}
