package lag

import (
	"time"
	"unicode/utf16"
)

// NoBroker is the leader of a partition that has none.
const NoBroker int32 = -1

// OffsetsTopic holds the commits. The leader of each of its partitions coordinates the groups that fall to that one.
const OffsetsTopic = "__consumer_offsets"

// A Shortfall is a partition that has no leader, or a replica that is not in sync.
type Shortfall struct {
	Index   int32
	Offline bool
	InSync  int
	Missing []int32 // the brokers of the other replicas, or of all if it is offline
}

// CoordinatorPartition returns the partition of [OffsetsTopic] that a group falls to, by Java's hash of its name.
func CoordinatorPartition(group string, partitions int) int32 {
	var hash int32
	for _, unit := range utf16.Encode([]rune(group)) {
		hash = 31*hash + int32(unit)
	}
	return max(hash, -hash, 0) % int32(partitions)
}

// A ClusterIncident is trouble of Kafka's own, or of our way to it. Each is a page.
type ClusterIncident struct {
	Kind    Kind      `json:"kind"`
	Since   time.Time `json:"since"`
	Summary string    `json:"summary"`
	Action  string    `json:"action"`
	Brokers []int32   `json:"brokers"` // whose replicas are missing
	Groups  []string  `json:"groups"`  // that it holds up
}

// The kinds of a ClusterIncident.
const (
	KindCannotRead        Kind = "cannot_read"
	KindPartitionsOffline Kind = "partitions_offline"
	KindTooFewReplicas    Kind = "too_few_replicas"
)
