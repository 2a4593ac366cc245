package sim

import (
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// changeReplicas sets a partition's leader, or how many of its replicas on brokers 0, 1 and 2 are in sync.
func (s *stage) changeReplicas(p lag.Partition, key string, n int) bool {
	topic, brokers := s.Topics[p.Topic], []int32{0, 1, 2}
	switch key {
	case "leader":
		for len(topic.Leaders) <= int(p.Index) {
			topic.Leaders = append(topic.Leaders, 0)
		}
		topic.Leaders[p.Index] = int32(n)
	case "in_sync":
		topic.Shortfalls = slices.DeleteFunc(slices.Clone(topic.Shortfalls), func(short lag.Shortfall) bool { return short.Index == p.Index })
		if s.Log(p).Leaderless = n == 0; n < len(brokers) {
			topic.Shortfalls = append(topic.Shortfalls, lag.Shortfall{Index: p.Index, Offline: n == 0, InSync: n, Missing: brokers[n:]})
		}
	case "min_in_sync":
		topic.MinInSync = n
	default:
		return false
	}
	return true
}
