package kafka

import (
	"sync/atomic"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	metadataLane conn.Lane = "metadata" // and other questions that any broker can answer
	listLane     conn.Lane = "list"     // and then log starts
	commitsLane  conn.Lane = "commits"  // and then log ends, lookups and fetches
	sharesLane   conn.Lane = "shares"
	// Each group protocol has one more, under its own name, for descriptions.
)

// lastingLanes stay open while idle. The others are needed only where some group, or the preferred broker, happens to be.
var lastingLanes = []conn.Lane{listLane, commitsLane, conn.Lane(lag.Classic)}

// A node is what is remembered of one broker address.
type node struct {
	*conn.Pool
	roundTrip  atomic.Int64 // of the last request for log starts, which costs the broker next to nothing
	fetchAfter time.Time    // the end of a fetch quota's throttle
}
