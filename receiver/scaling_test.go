package receiver_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// scales gives a group an entry with a scaling block.
func (s *stage) scales(group string, lagPerReplica lag.Maybe[int64]) {
	s.expect(group)
	entries := s.settings.Selection.Entries
	entries[len(entries)-1].Policy.Scaling = lag.Known(lag.Scaling{LagPerReplica: lagPerReplica, MembersPerReplica: 1})
}

func TestReplicasByLag(t *testing.T) {
	s := newStage(t)
	s.topic("wide", 0, 1, 2, 0, 1, 2, 0, 1)
	s.topic("narrow", 0, 1, 2)
	s.fill("wide", 6000, 500)
	s.fill("narrow", 20, 10, 5)
	s.commit("roomy", "wide", 0)
	s.commit("plain", "wide", 0)
	s.commit("capped", "narrow", 0)
	s.scales("roomy", lag.Known[int64](1000))
	s.scales("capped", lag.Known[int64](10))

	r := s.scrape()
	r.has("desired_replicas", values{"roomy": 7, "capped": 3})
	r.has("scaling_limit", values{"capped/partitions": 1})

	s.commit("capped", "narrow", 20, 10, 5)
	r = s.after(interval)
	r.has("desired_replicas", values{"roomy": 7, "capped": 0})
	require.Equal(t, values{"capped/partitions": 0}, r.ended["scaling_limit"])
}

func TestReplicasWithNothingTuned(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0, 1, 2)
	s.topic("skewed", 0, 1, 2)
	members := map[string]member{}
	for group, topic := range map[string]string{"slow": "orders", "dead": "orders", "hot": "skewed"} {
		s.scales(group, lag.Maybe[int64]{})
		members[group] = s.join(group, topic)
		members[group].commit(0, 0, 0)
	}
	s.scrape()

	s.everyInterval(2*delayTarget, func() {
		for partition := range int32(3) {
			s.flow("orders", partition, 10, interval)
		}
		s.flow("skewed", 0, 10, interval)
		read := 4 * s.seconds()
		members["slow"].commit(read, read, read)
		members["hot"].commit(read, 0, 0)
		s.scrape()
	})
	s.last.has("desired_replicas", values{"slow": 3, "hot": 1, "dead": 1})
	s.last.has("scaling_limit", values{"hot/hot_partition": 1, "dead/no_progress": 1})
}
