package kafka

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A lane is one of the connections to a broker. Kafka answers the requests of a connection one after another, so
// questions that go out together need a lane each. A lane is opened when it is first used.
type lane string

const (
	metadataLane lane = "metadata" // and other questions that any broker can answer
	listLane     lane = "list"     // and then log starts
	commitsLane  lane = "commits"  // and then log ends, probes and fetches
	sharesLane   lane = "shares"
	earlyLane    lane = "early probes"
	// Each group protocol has one more, under its own name, for descriptions.
)

// lastingLanes stay open while idle. The others are needed only where some group, or the preferred broker, happens to be.
var lastingLanes = []lane{listLane, commitsLane, earlyLane, lane(lag.Classic)}

// A node is what is remembered of one broker address.
type node struct {
	roundTrip  atomic.Int64 // of the last request for log starts, which costs the broker next to nothing
	probeChunk int
	probeWork  time.Duration // of the last request
	fetchAfter time.Time     // the end of a fetch quota's throttle

	mu   sync.Mutex
	idle map[lane]*conn // nil once the node is closed
}

func newNode() *node { return &node{probeChunk: firstProbeChunk, idle: map[lane]*conn{}} }

// take hands over a lane's connection, or nil if it has none to spare.
func (n *node) take(l lane) *conn {
	n.mu.Lock()
	defer n.mu.Unlock()
	c := n.idle[l]
	delete(n.idle, l)
	return c
}

func (n *node) has(l lane) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.idle[l] != nil
}

// keep takes a connection back.
func (n *node) keep(l lane, c *conn) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.idle == nil || n.idle[l] != nil {
		c.close()
		return
	}
	n.idle[l], c.used = c, true
}

func (n *node) disconnect(l lane) {
	if c := n.take(l); c != nil {
		c.close()
	}
}

// closeUnused closes the lanes that have not been used since the last call, unless they are lasting.
func (n *node) closeUnused() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for l, c := range n.idle {
		if !c.used && !slices.Contains(lastingLanes, l) {
			c.close()
			delete(n.idle, l)
		}
		c.used = false
	}
}

func (n *node) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range n.idle {
		c.close()
	}
	n.idle = nil
}
