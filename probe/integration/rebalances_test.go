package integration

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func (s *stage) awaitRebalancing() {
	s.Helper()
	kafkatest.Await(s, func(ctx context.Context) error {
		groups, err := s.cluster.Admin().DescribeGroups(ctx, s.group)
		if state := groups[s.group].State; err == nil && state != "PreparingRebalance" {
			return fmt.Errorf("the group is %s", state)
		}
		return err
	})
}

func TestAPartitionIsJudgedOnlyByItsPresentOwner(t *testing.T) {
	eachProtocol(t, []int32{0, 1}, func(s *stage) {
		formerOwner, owner := s.drive(), s.drive()
		first := s.join(formerOwner.Probe)
		first.awaitClaims(2)
		formerOwner.liveFor(window)

		second := s.join(owner.Probe, onRecord(0), onRecord(1))
		second.awaitClaims(1)
		first.awaitClaims(1)
		moved := second.owned()[0]
		s.produce(moved, 1)
		owner.failsAfterWindow(moved, stalled("none", 1))
		formerOwner.liveFor(2 * window)
	})
}

func TestARebalanceLoopHidesNothing(t *testing.T) {
	eachProtocol(t, []int32{0}, func(s *stage) {
		s.produce(0, 2)
		s.cluster.Commit(s, s.group, s.topic, 1)
		p := s.drive()
		r := s.join(p.Probe, retrying(0), inSetup)
		for range 3 {
			r.awaitHang(inSetup)
			require.NoError(s, p.after(window)) // time without the partition
			r.step(inSetup)
			r.awaitHang(retrying(0))
			p.liveFor(3 * period)
			r.rejoin()
		}
		r.step(inSetup)
		r.awaitHang(retrying(0))
		p.fails(period, 0, stalled("1", 2))
	})
}

// With nothing unread, offsets say nothing of this hang.
func TestAHangOnARevokedPartitionFails(t *testing.T) {
	eachProtocol(t, []int32{0, 1}, func(s *stage) {
		p := s.drive()
		r := s.join(p.Probe)
		r.awaitClaims(2)
		p.liveFor(window)
		r.trap(onExit(0), onExit(1))
		s.join(s.drive().Probe)
		s.await("a claim is revoked", func() bool { return r.hangs(onExit(0)) || r.hangs(onExit(1)) })

		p.liveFor(window - period)
		require.ErrorContains(s, p.after(period), "revoked, but the handler has hung on to it for 1m0s (commit none, end 0)")
		r.release()
		s.await("the handler lets go", func() bool { return len(r.owned()) == 1 && !r.hangs(onExit(0)) && !r.hangs(onExit(1)) })
		s.await("the probe passes", func() bool { return p.Check(s.Context()) == nil })
		p.liveFor(window)
	})
}

func TestAHangFailsEvenWhenTheNextOwnerMovesTheCommit(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	s.config.Consumer.Group.Rebalance.Timeout = time.Second // then the group goes on without the hung member
	s.produce(0, 1)
	hung, healthy := s.drive(), s.drive()
	r := s.join(hung.Probe, onRecord(0))
	r.awaitHang(onRecord(0))
	s.join(healthy.Probe)
	s.awaitCommit(0, 1)
	r.awaitSessionEnd()
	hung.failsAfterWindow(0, "revoked, but the handler has hung on to it for 1m0s (commit 1, end 1)")
	healthy.liveFor(2 * window)
}

func TestARebalanceIsNoExcuseForTheHandlerThatHoldsItUp(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	s.produce(0, 1)
	p := s.drive()
	r := s.join(p.Probe, onRecord(0))
	r.awaitHang(onRecord(0))
	p.liveFor(window / 2)
	s.join(s.drive().Probe)
	r.awaitSessionEnd()
	p.liveFor(window/2 - period)
	p.fails(period, 0, stalled("none", 1))
}

func TestARevocationThatTheMemberMissedDoesNotLatch(t *testing.T) {
	t.Parallel()
	fake := kafkatest.NewFake(t, "it bends answers")
	s := newStage(t, fake.Cluster, 0)
	s.config.Consumer.Group.Rebalance.GroupStrategies = []sarama.BalanceStrategy{sarama.NewBalanceStrategyCooperativeSticky()}
	p := s.drive()
	r := s.join(p.Probe)
	r.awaitClaims(1)
	fake.Intercept(func(x kafkatest.Exchange) {
		if described, ok := x.Response.(*kmsg.DescribeGroupsResponse); ok {
			described.Groups[0].Members[0].MemberAssignment = nil
		}
	})
	p.failsAfterWindow(0, "revoked, but")

	fake.Intercept(nil)
	s.join(s.drive().Probe)
	s.await("the next generation clears it", func() bool { return p.after(0) == nil })
	p.liveFor(2 * window)
	require.Equal(t, []int32{0}, r.owned())
}

func TestAHandlerThatDrainsItsClaimDoesNotHang(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	s.produce(0, 10)
	p := s.drive()
	r := s.join(p.Probe, onRecord(0))
	r.awaitHang(onRecord(0))
	s.join(s.drive().Probe)
	r.awaitSessionEnd()
	for handled := range int64(4) {
		r.step(onRecord(0))
		s.awaitCommit(0, handled+1)
		p.liveFor(window - period)
	}
	p.fails(period, 0, "revoked, but")
}

func TestSetupAndCleanupMayNotHang(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	p := s.drive()
	r := s.join(p.Probe, inSetup, inCleanup)
	r.awaitHang(inSetup)
	p.liveFor(s.config.Consumer.Group.Rebalance.Timeout + window - period)
	require.EqualError(t, p.after(period), "the handler's Setup has not returned for 1m0s")

	r.step(inSetup)
	r.awaitClaims(1)
	p.liveFor(window)
	s.join(s.drive().Probe)
	r.awaitHang(inCleanup)
	p.liveFor(window - period)
	require.EqualError(t, p.after(period), "the handler's Cleanup has not returned for 1m0s")
}

// A cooperative member keeps its claims while it waits for the others to rejoin, but sarama commits nothing meanwhile.
func TestOneSlowMemberDoesNotFailTheOthersThroughARebalance(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0, 1)
	s.config.Consumer.Group.Rebalance.GroupStrategies = []sarama.BalanceStrategy{sarama.NewBalanceStrategyCooperativeSticky()}
	p := s.drive()
	healthy := s.join(p.Probe)
	healthy.awaitClaims(2)
	slow := s.join(s.drive().Probe, inCleanup)
	slow.awaitClaims(1)
	s.cluster.AwaitMembers(t, s.group, 2)
	kept := healthy.owned()[0]
	slow.locked(func() { slow.endNow() })
	slow.awaitHang(inCleanup)

	s.join(s.drive().Probe)
	s.awaitRebalancing()
	// Records are committed until the member hears of the rebalance.
	var end int64
	s.await("a handled record stays uncommitted", func() bool {
		s.produce(kept, 1)
		end++
		time.Sleep(10 * s.config.Consumer.Offsets.AutoCommit.Interval)
		commits, err := s.cluster.Admin().FetchOffsets(t.Context(), s.group)
		require.NoError(t, err)
		commit, _ := commits.Lookup(s.topic, kept)
		return commit.At < end
	})
	p.liveFor(3 * window)
	require.Equal(t, []int32{kept}, healthy.owned())

	slow.release()
	s.awaitCommit(kept, end)
	p.liveFor(window)
}
