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
	buffered   int       // how many records the claim held at the last review
	generation int32     // the last of its session's that the coordinator was asked about; generations start at 1
	unassigned bool      // what the coordinator said then
}

// review works out whether the call is due. One that is still working through its claim's buffer does not hang.
func (c *call) review(now time.Time, excused bool) {
	if c.claim != nil {
		buffered := len(c.claim.Messages())
		switch {
		case !c.unassigned && c.session.Context().Err() == nil:
			c.due = time.Time{}
		case c.due.IsZero() || buffered != c.buffered:
			c.due = now
		}
		c.buffered = buffered
	}
	if excused && !c.due.IsZero() && c.due.Before(now) {
		c.due = now
	}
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

// due returns the calls that should return, and for how long they should have. An excuse sets that back to 0.
func (cs *calls) due(now time.Time, excused bool) map[*call]time.Duration {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	due := map[*call]time.Duration{}
	for c := range cs.running {
		if c.review(now, excused); !c.due.IsZero() {
			due[c] = now.Sub(c.due)
		}
	}
	return due
}

// unconfirmed returns the claims that their session's present generation may have revoked, with that generation.
func (cs *calls) unconfirmed() map[*call]int32 {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	claims := map[*call]int32{}
	for c := range cs.running {
		if c.claim == nil || c.session.Context().Err() != nil {
			continue
		}
		if generation := c.session.GenerationID(); generation != c.generation {
			claims[c] = generation
		}
	}
	return claims
}

// confirm notes the coordinator's answer. A later one can undo it: a member that misses a generation keeps its claims.
func (cs *calls) confirm(c *call, generation int32, assigned bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.generation, c.unassigned = generation, !assigned
}
