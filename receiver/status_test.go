package receiver_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// moving is every status of a consumer that has a backlog and is not stuck.
var moving = []string{"ok", "behind", "catching_up", "falling_behind"}

func TestOnlyTheGroupThatNeverAdvancesIsStalled(t *testing.T) {
	t.Parallel()
	for name, protocol := range map[string]kafkatest.Protocol{"classic": kafkatest.Classic, "consumer": kafkatest.Consumer} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.topic("chat", 0)
			s.fill("chat", 100)
			indexer := s.joinBy(protocol, "indexer", "chat")
			indexer.commit(90)
			s.joinBy(protocol, "bot", "chat").commit(100)
			s.joinBy(protocol, "persister", "chat").commit(100)
			s.scrape().has("lag", values{"bot/chat/0": 0, "indexer/chat/0": 10, "persister/chat/0": 0})

			r := s.after(stallAfter)
			r.has("status", values{"indexer/chat/0/stalled": 1})
			r.has("owner", values{"indexer/chat/0/" + indexer.ClientID: 1})
			r.has("partitions", values{
				"bot/chat/ok": 1, "bot/chat/unknown": 0,
				"indexer/chat/ok": 0, "indexer/chat/unknown": 0, "indexer/chat/stalled": 1,
				"persister/chat/ok": 1, "persister/chat/unknown": 0,
			})

			indexer.commit(100)
			s.after(interval).lacks("status", "owner")
		})
	}
}

func TestFirstRecordAfterAQuietHourIsNotAStall(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 5)
	s.join("billing", "orders").commit(5)
	s.scrape()
	s.after(time.Hour)

	s.clock.pass(interval)
	s.fill("orders", 1)
	r := s.scrape()
	r.has("lag", values{"billing/orders/0": 1})
	r.lacks("status")
}

func TestDeadConsumerIsStopped(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 5)
	m := s.join("billing", "orders")
	m.commit(5)
	s.scrape()
	m.Leave(t)
	s.after(time.Hour).lacks("status")

	s.fill("orders", 1000)
	s.after(interval).lacks("status")
	r := s.after(stallAfter)
	r.has("status", values{"billing/orders/0/stopped": 1})
	r.has("owner", values{"billing/orders/0/" + m.ClientID: 1})
}

func TestOneStuckPartitionOfABusyMember(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0, 1)
	m := s.join("billing", "orders")
	s.everyInterval(stallAfter+interval, func() {
		s.flow("orders", 0, 10, interval)
		s.flow("orders", 1, 10, interval)
		m.commit(10*s.seconds()-3, 7)
		s.scrape().hasStatus("billing/orders/0", "ok")
	})
	s.last.has("status", values{"billing/orders/1/stalled": 1})
	s.last.has("owner", values{"billing/orders/1/" + m.ClientID: 1})
}

func TestHugeBacklogThatDrainsIsCatchingUp(t *testing.T) {
	const backlog, produced, consumed = 2_000_000, 100, 1100
	s := newStage(t)
	s.topic("orders", 0)
	s.produce("orders", 0, kafkatest.Records{Count: backlog, At: s.ago(time.Hour), Compress: true})
	m := s.join("billing", "orders")
	s.everyInterval(2*stallAfter, func() {
		s.flow("orders", 0, produced, interval)
		m.commit(consumed * s.seconds())
		r := s.scrape()
		if s.elapsed() < stallAfter+2*interval {
			r.hasStatus("billing/orders/0", "behind", "catching_up")
			return
		}
		r.hasStatus("billing/orders/0", "catching_up")
		unread := float64(backlog - (consumed-produced)*s.seconds())
		require.InEpsilon(t, unread/consumed, r.value("drain_time", "billing/orders/0"), 0.01)
		require.InEpsilon(t, unread/(consumed-produced), r.value("catch_up_time", "billing/orders"), 0.01)
	})
}

func TestStallTakesExactlyItsWindow(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.produce("orders", 0, kafkatest.Records{Count: 5100, At: s.ago(time.Hour)})
	s.join("billing", "orders").commit(100)
	s.scrape().hasStatus("billing/orders/0", "behind")
	s.everyInterval(stallAfter-interval, func() { s.scrape().hasStatus("billing/orders/0", "behind") })

	r := s.after(interval)
	r.has("lag", values{"billing/orders/0": 5000})
	r.hasStatus("billing/orders/0", "stalled")
	r.has("consume_rate", values{"billing/orders": 0})
}

func TestSlowConsumerWithJitteryCommitsIsFallingBehind(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	m := s.join("billing", "orders")
	random := rand.New(rand.NewPCG(1, 2))
	var committedAt, nextAt int64 // seconds
	s.everyInterval(10*time.Minute, func() {
		s.flow("orders", 0, 100, interval)
		for nextAt <= s.seconds() {
			committedAt, nextAt = nextAt, nextAt+1+random.Int64N(25)
		}
		m.commit(10 * committedAt)
		if r := s.scrape(); s.elapsed() > stallAfter+time.Minute {
			r.hasStatus("billing/orders/0", "falling_behind")
			r.lacks("catch_up_time")
		} else {
			r.hasStatus("billing/orders/0", "ok", "behind", "falling_behind")
		}
	})
}

func TestSteadyDistanceDoesNotFlap(t *testing.T) {
	t.Parallel()
	for status, distance := range map[string]time.Duration{"ok": 5 * time.Second, "behind": 5 * time.Minute} {
		t.Run(status, func(t *testing.T) {
			s := newStage(t)
			s.topic("orders", 0)
			s.flow("orders", 0, 100, distance)
			m := s.join("billing", "orders")
			random := rand.New(rand.NewPCG(3, 4))
			s.everyInterval(10*time.Minute, func() {
				s.flow("orders", 0, 100, interval)
				m.commit(100*s.seconds() - random.Int64N(100))
				r := s.scrape()
				r.hasStatus("billing/orders/0", status)
				r.hasTimeLag("billing/orders/0", distance)
			})
		})
	}
}

func TestSlowerCommitsAreNotAStall(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 50_000)
	m := s.join("billing", "orders")
	s.everyInterval(4*stallAfter, func() {
		if s.elapsed() < stallAfter || s.seconds()%30 == 0 {
			m.commit(10 * s.seconds())
		}
		s.scrape().hasStatus("billing/orders/0", moving...)
	})
}

func TestProgressAfterARewindIsProgress(t *testing.T) {
	s := newStage(t)
	s.settings.Selection.Default.DelayTarget = time.Hour // or "behind" would outrank "rewound"
	s.topic("orders", 0)
	s.fill("orders", 40)
	m := s.join("billing", "orders")
	for _, commit := range []int64{10, 20, 30} {
		m.commit(commit)
		s.after(interval).lacks("status")
	}

	m.commit(20)
	r := s.after(interval)
	r.has("lag", values{"billing/orders/0": 20})
	r.hasStatus("billing/orders/0", "rewound")
	for commit := int64(21); commit < 30; commit++ { // all below the highest commit seen
		m.commit(commit)
		s.after(2*interval).hasStatus("billing/orders/0", "rewound", "ok")
	}
	s.last.lacks("status")
}

func TestTopicThatAGroupHasLeftIsUnsubscribed(t *testing.T) {
	s := newStage(t)
	s.topic("a", 0)
	s.topic("b", 1)
	old := s.join("billing", "a")
	old.commit(0)
	s.scrape()
	old.Leave(t)

	m := s.join("billing", "b")
	s.everyInterval(stallAfter+interval, func() {
		s.flow("a", 0, 1, interval)
		s.flow("b", 0, 1, interval)
		m.commit(s.seconds())
		s.scrape()
	})
	s.last.has("status", values{"billing/a/0/unsubscribed": 1})
}

func TestCrashLoopIsStuckThroughout(t *testing.T) {
	const life = 20 * time.Second
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("billing", "orders", 10)
	check := func(r reading, status string) {
		if s.elapsed() >= stallAfter {
			r.hasStatus("billing/orders/0", status)
		}
	}
	s.scrape()
	for s.elapsed() < stallAfter+4*life {
		m := s.join("billing", "orders")
		m.commit(10)
		check(s.after(life/2), "stalled")
		m.Leave(t)
		check(s.after(life/4), "stopped")
		leave := s.cluster.StartRebalance(t, s.prefix+"billing", s.prefix+"orders")
		r := s.after(life / 4)
		r.has("state", values{"billing/completing_rebalance/classic/false": 1})
		check(r, "stalled") // somebody is coming, so it is not known that nobody owns the partition
		leave()
	}
}

func TestRebalanceKeepsTheTopicsOfAGroupWithNoCommits(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	m := s.join("billing", "orders")
	s.scrape()
	m.Leave(t)
	s.cluster.StartRebalance(t, s.prefix+"billing", s.prefix+"orders")

	r := s.after(stallAfter)
	r.has("lag", values{"billing/orders/0": 100})
	r.hasStatus("billing/orders/0", "uncommitted")
}

func TestRetentionDoesNotClearAStoppedConsumer(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	m := s.join("billing", "orders")
	m.commit(90)
	m.Leave(t)
	s.scrape()
	s.after(stallAfter).hasStatus("billing/orders/0", "stopped")

	s.deleteRecords("orders", 0, 100)
	s.after(interval) // a loss takes two scrapes to tell from a purge
	for _, wait := range []time.Duration{interval, stallAfter, day} {
		r := s.after(wait)
		r.has("lag", values{"billing/orders/0": 0})
		r.has("lost", values{"billing/orders/0": 10})
		r.hasStatus("billing/orders/0", "data_lost")
	}
}

func TestWallClockStepRaisesNoStatus(t *testing.T) {
	t.Parallel()
	for _, step := range []time.Duration{time.Hour, -time.Hour} {
		t.Run(step.String(), func(t *testing.T) {
			s := newStage(t)
			s.topic("orders", 0)
			m := s.join("billing", "orders")
			var skew time.Duration // the producers' clocks stay right
			s.everyInterval(3*stallAfter, func() {
				if s.elapsed() == stallAfter {
					s.clock.stepWall(step)
					skew = step
				}
				s.produce("orders", 0, kafkatest.Records{Count: 150, At: s.ago(skew + interval), Every: interval / 150})
				m.commit(10 * (s.seconds() - 5))
				r := s.scrape()
				r.lacks("status")
				r.hasTimeLag("billing/orders/0", 5*time.Second)
			})
			s.last.has("consume_rate", values{"billing/orders": 10})
			s.last.has("kafka.topic.produce_rate", values{"orders": 10})
		})
	}
}
