package lag

import (
	"crypto/sha256"
	"math/rand/v2"
)

// A Shard is one of Count receivers that divide a cluster's groups between them. The zero Shard has them all.
type Shard struct{ Index, Count int }

// Partial reports whether there are other shards.
func (s Shard) Partial() bool { return s.Count > 1 }

// Has reports whether the group is this shard's to report.
func (s Shard) Has(group string) bool { return s.IndexOf(group) == s.Index }

// IndexOf returns the shard that reports the group. Autoscalers are pointed at that shard, so no release may change it.
//
// Each shard draws a number from the name, and the highest wins. So a higher count moves groups only to the new
// shards, and no group goes unreported while the old shards are restarted one by one.
func (s Shard) IndexOf(group string) (index int) {
	if !s.Partial() {
		return 0
	}
	draws, highest := rand.NewChaCha8(sha256.Sum256([]byte(group))), uint64(0)
	for i := range s.Count {
		if draw := draws.Uint64(); draw > highest {
			index, highest = i, draw
		}
	}
	return index
}
