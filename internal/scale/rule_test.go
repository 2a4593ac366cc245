package scale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/sim"
)

// steady is 12 partitions of 20 records a second, with members that can read 100.
func steady(t *testing.T, members int) *stage {
	s := newStage(t, untuned, 12, 0)
	s.produceEverywhere(20)
	s.deal(members, 100)
	return s
}

// measured has shown the receiver a member's capacity, and has caught up again with four members at 60% of it.
func measured(t *testing.T) *stage {
	s := steady(t, 4).run(2 * time.Minute)
	s.deal(2, 100)
	s.run(4*time.Minute).deal(4, 100)
	s.run(4*time.Minute).advises(4, unlimited)
	return s
}

func TestItHoldsUntilItHasRatesAndThenAsksForHalf(t *testing.T) {
	s := steady(t, 12)
	s.keepsAdvising(2*sim.Interval, 12)
	s.keepsAdvising(10*time.Minute, 6)
}

func TestAMeasuredCapacitySizesTheGroupByWholePartitions(t *testing.T) {
	s := measured(t)
	for _, step := range []struct{ produced, replicas int64 }{
		{5, 1},
		{11, 2},
		{25, 6},  // three partitions are 75%, and five members would leave some with three
		{42, 6},  // 84% is not worth doubling for
		{47, 12}, // 94% is
	} {
		s.deal(12, 100)
		s.produceEverywhere(step.produced)
		s.run(5*time.Minute).advises(step.replicas, unlimited)
	}
}

func TestABurstIsAnsweredInTheFirstScrape(t *testing.T) {
	s := measured(t)
	s.produceEverywhere(60)
	s.run(sim.Interval).advises(12, unlimited)
}

func TestABurstDoublesAGroupWhoseCapacityIsUnknown(t *testing.T) {
	s := steady(t, 4).run(2 * time.Minute)
	s.produceEverywhere(150)
	s.run(sim.Interval).advises(8, unlimited)
}

func TestReplicasWithSeveralMembers(t *testing.T) {
	s := steady(t, 12)
	s.selection.Default.Scaling = lag.Known(lag.Scaling{MembersPerReplica: 4})
	s.run(sim.Interval).advises(3, unlimited)
	s.run(time.Minute).advises(2, unlimited)
	s.produceEverywhere(200)
	s.run(3*time.Minute).advises(3, lag.PartitionCount)
}

func TestASlowDependencyGetsMoreReplicasUntilThePartitionsRunOut(t *testing.T) {
	s := measured(t)
	s.deal(4, 25)
	s.run(time.Minute).advises(12, unlimited)
	s.deal(12, 10)
	s.run(time.Minute).advises(12, lag.PartitionCount)
}

func TestTheCapacityOfASlowDependencyIsSoonDoubted(t *testing.T) {
	s := measured(t)
	s.deal(4, 25)
	s.run(time.Minute).deal(12, 25)
	s.run(10*time.Minute).advises(12, unlimited)
	s.run(10*time.Minute).advises(6, unlimited)
}

func TestAnyCapacityIsDoubtedInTheEnd(t *testing.T) {
	s := measured(t)
	s.keepsAdvising(5*time.Hour+50*time.Minute, 4)
	s.run(10*time.Minute).advises(2, unlimited)
}

func TestADeadDependencyGetsNoMoreReplicas(t *testing.T) {
	s := measured(t)
	s.deal(4, 0)
	s.keepsAdvising(20*time.Minute, 4)
	s.advises(4, lag.NoProgress)
}

func TestAHotPartitionGetsItsOwnerToItselfAndNoMore(t *testing.T) {
	s := measured(t)
	s.produced[0] = 150
	s.run(2*time.Minute).advises(12, unlimited)
	s.deal(12, 100)
	s.run(time.Minute).advises(12, lag.HotPartition)
}

func TestAHotPartitionAmongQuietOnesGetsNoMoreReplicas(t *testing.T) {
	s := steady(t, 3)
	s.produceEverywhere(1)
	s.produced[0] = 150
	s.run(2 * time.Minute)
	s.keepsAdvising(10*time.Minute, 3)
	s.advises(3, lag.HotPartition)
}

func TestTwoBusyPartitionsOnOneMemberAreParted(t *testing.T) {
	s := steady(t, 4)
	s.produceEverywhere(1)
	s.produced[0], s.produced[4] = 55, 55
	s.run(5*time.Minute).advises(6, unlimited)
}

func TestPartitionsThatWaitTheirTurnAreNotMistakenForAHotOne(t *testing.T) {
	s := newStage(t, untuned, 4, 1)
	s.fill(1e6, 1e6, 1e6, 1e6)
	for range 10 {
		s.positions[0] += 1500
		s.run(sim.Interval)
	}
	s.advises(4, unlimited)
}

func TestABacklogThatShrinksFastEnoughHoldsTheCount(t *testing.T) {
	s := measured(t)
	s.deal(4, 0)
	s.run(time.Minute).deal(4, 100)
	s.keepsAdvising(5*time.Minute, 4)
}

func TestAnOffsetResetIsNotARate(t *testing.T) {
	for _, left := range []int64{0, 700, 3000} {
		s := measured(t)
		s.produceEverywhere(50_000)
		s.run(sim.Interval).produceEverywhere(20)
		s.run(time.Minute)
		for i := range s.positions {
			s.positions[i] = s.Log(events(i)).End - left
		}
		s.run(20 * time.Minute)
		s.keepsAdvising(time.Hour, 4)
	}
}

func TestRareCommitsAndSpikesNeverAskForMore(t *testing.T) {
	for _, period := range []int{5, 13, 15, 29, 30} {
		s := steady(t, 1)
		s.speeds[0], s.commitPeriod = 10_000, time.Duration(period)*time.Second
		for range 60 {
			s.keepsAdvising(time.Minute, 1)
			s.fill(500, 500)
		}
	}
}

func TestAnIdleGroupNeedsNoReplicas(t *testing.T) {
	s := measured(t)
	s.produceEverywhere(0)
	s.run(sim.StallAfter-sim.Interval).advises(1, unlimited)
	s.run(sim.Interval).advises(0, unlimited)
}

func TestAGroupThatLostItsMembersGetsWhatItsTrafficNeeds(t *testing.T) {
	s := measured(t)
	s.deal(0, 0)
	s.keepsAdvising(20*time.Minute, 4)
}

func TestARebalanceDoesNotChangeTheAdvice(t *testing.T) {
	s := steady(t, 12).run(2 * time.Minute)
	s.group.Rebalancing = true
	s.keepsAdvising(time.Minute, 6)
}

func TestAfterARestartABacklogHoldsTheCountAndThenDoublesIt(t *testing.T) {
	s := steady(t, 2).run(10 * time.Minute)
	s.receiver = nil
	s.run(sim.Interval).advises(2, unlimited)
	s.run(sim.Interval).advises(4, unlimited)
}

// In a cluster of mixed versions, the first broker to be asked may not tell the topic's id.
func TestARecreatedTopicsRecordsAreNoBurst(t *testing.T) {
	s := steady(t, 4)
	s.Topics["events"].ID = lag.TopicID{}
	s.run(2*time.Minute).deal(2, 100)
	s.Topics["events"].ID = lag.TopicID{1}
	s.run(4*time.Minute).deal(4, 100)
	s.run(4*time.Minute).advises(4, unlimited)

	s.Topics["events"].ID = lag.TopicID{2}
	for i := range s.positions {
		s.Log(events(i)).Append(100_000, s.Now)
		s.positions[i] = s.Log(events(i)).End
	}
	s.keepsAdvising(time.Minute, 4)
}

// The dependency serves 120 records a second, however many ask.
func TestReplicasThatBringNoGainEndTheScaling(t *testing.T) {
	s := newStage(t, untuned, 24, 0)
	s.produceEverywhere(10)
	s.deal(2, 60)
	replicas, _ := s.run(3 * time.Minute).advice.DesiredReplicas.Get()
	require.Greater(t, replicas, int64(2))

	s.deal(6, 20)
	s.run(time.Minute).advises(6, lag.NoGain)
	s.keepsAdvising(30*time.Minute, 6)

	s.deal(6, 35) // the dependency has more to give, and so may more replicas
	replicas, _ = s.run(2 * time.Minute).advice.DesiredReplicas.Get()
	require.Greater(t, replicas, int64(6))
	require.False(t, s.advice.ScalingLimit.IsKnown())
}

func TestALateCommitBeforeAMarkerIsNotLateInTheMorning(t *testing.T) {
	s := newStage(t, untuned, 4, 0)
	s.deal(2, 0)
	log := s.Log(events(0))
	log.Begin()
	log.Append(10, s.Now)
	s.run(time.Minute)
	log.Finish(true, s.Now)
	s.run(time.Minute).positions[0] = 10
	s.run(8 * time.Hour).fill(5)
	s.run(sim.Interval).advises(1, unlimited)
	require.Equal(t, lag.OK, s.advice.Topics[0].Partitions.Slice()[0].Status)
}
