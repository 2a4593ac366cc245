package scale_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/scale"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/sim"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

var untuned = lag.Scaling{MembersPerReplica: 1}

func perReplica(unread int64) lag.Scaling {
	return lag.Scaling{LagPerReplica: lag.Known(unread), MembersPerReplica: 1}
}

func TestLagPerReplica(t *testing.T) {
	for _, c := range []struct {
		name                                      string
		partitions                                int
		unread, perReplica, membersEach, replicas int64
		limit                                     lag.ScalingLimit
	}{
		{"rounds up", 10, 6500, 1000, 1, 7, unlimited},
		{"is cut to the partitions", 3, 35, 10, 1, 3, lag.PartitionCount},
		{"reaches the partitions", 3, 30, 10, 1, 3, unlimited},
		{"is cut to the replicas that the partitions occupy", 10, 6500, 1000, 4, 3, lag.PartitionCount},
		{"is 0 with nothing to read", 3, 0, 10, 1, 0, unlimited},
		{"takes the largest setting", 3, 5, math.MaxInt64, math.MaxInt64, 1, unlimited},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newStage(t, lag.Scaling{LagPerReplica: lag.Known(c.perReplica), MembersPerReplica: c.membersEach}, c.partitions, 2)
			s.fill(c.unread/2, c.unread-c.unread/2)
			s.scrape().advises(c.replicas, c.limit)
		})
	}
}

func TestTheLargestTopicSetsTheCap(t *testing.T) {
	s := newStage(t, perReplica(10), 3, 0)
	other := lag.Partition{Topic: "other", Index: 4}
	s.Log(other).Append(1000, s.Now)
	s.group.Commit(other, 0)
	s.scrape().advises(5, lag.PartitionCount)
}

func TestAShareGroupHasNoCapAndNeedsLagPerReplica(t *testing.T) {
	share := func(scaling lag.Scaling) *stage {
		s := newStage(t, scaling, 1, 1)
		s.group.Protocol = lag.Share
		s.fill(50)
		s.group.Commits.Set("events", 0, lag.Commit{Offset: lag.KnownNatural[int64](0), ShareLag: lag.KnownNatural[int64](50)})
		return s.scrape()
	}
	share(perReplica(10)).advises(5, unlimited)
	share(untuned).isSilent()
}

func inBothModes(t *testing.T, test func(*testing.T, lag.Scaling)) {
	t.Run("lag_per_replica", func(t *testing.T) { test(t, perReplica(1000)) })
	t.Run("nothing tuned", func(t *testing.T) { test(t, untuned) })
}

func TestOneRecordWakesAnEmptyGroup(t *testing.T) {
	inBothModes(t, func(t *testing.T, scaling lag.Scaling) {
		s := newStage(t, scaling, 4, 0)
		s.scrape().advises(0, unlimited)
		s.fill(1)
		s.keepsAdvising(10*time.Minute, 1)
	})
}

func TestLagThatNoReplicaCouldReadDoesNotCount(t *testing.T) {
	for name, stageLag := range map[string]func(*stage){
		"unsubscribed": func(s *stage) {
			old := lag.Partition{Topic: "old", Index: 9}
			s.Log(old).Append(1e6, s.Now)
			s.group.Commit(old, 0)
		},
		"blocked": func(s *stage) {
			s.Log(events(0)).Begin()
			s.fill(1e6)
		},
		"tolerated": func(s *stage) {
			s.selection.Default.ToleratedLag = 5
			s.fill(5, 5)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, scaling lag.Scaling) {
				s := newStage(t, scaling, 4, 2)
				stageLag(s)
				s.run(sim.StallAfter+time.Minute).advises(0, unlimited)
			})
		})
	}
}

func TestWhatIsUnknownNeverScalesDown(t *testing.T) {
	inBothModes(t, func(t *testing.T, scaling lag.Scaling) {
		s := newStage(t, scaling, 8, 0)
		s.deal(4, 100)
		s.produceEverywhere(1)
		s.run(2 * time.Minute)
		replicas, _ := s.advice.DesiredReplicas.Get()
		assert.Less(t, replicas, int64(4))

		s.Log(events(0)).Leaderless = true
		s.keepsAdvising(5*time.Minute, 4)
		s.group.Unreachable = true
		s.run(sim.Interval).isSilent()
		s.group.Unreachable, s.Down = false, true
		s.run(sim.Interval).isSilent()
	})
}

func TestKnownLagScalesUpBesideAnUnknownPartition(t *testing.T) {
	s := newStage(t, perReplica(10), 8, 2)
	s.fill(0, 50)
	s.Log(events(0)).Leaderless = true
	s.scrape().advises(5, unlimited)
}

func TestAGroupWithoutAScalingBlockCostsNothing(t *testing.T) {
	s := newStage(t, untuned, 4, 2)
	s.selection.Default.Scaling = lag.Maybe[lag.Scaling]{}
	s.fill(100)
	s.scrape().isSilent()

	g := &tracker.Group{}
	assert.Zero(t, testing.AllocsPerRun(10, func() { scale.Advise(g) }))
}
