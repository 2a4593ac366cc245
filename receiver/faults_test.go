package receiver_test

import (
	"context"
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// stageSpread gives a group of broker 0 the lags 10, 20 and 40 on brokers 0, 1 and 2, and returns the start of its keys.
// Broker 2, which the tests harm, becomes the first address that the receiver is given.
func (s *stage) stageSpread() (orders string) {
	group := s.groupOn(0)
	s.topic("orders", 0, 1, 2)
	s.fill("orders", 100, 100, 100)
	s.commit(group, "orders", 90, 80, 60)
	slices.Reverse(s.settings.Kafka.Brokers)
	return group + "/orders"
}

// recovered returns the second scrape after a fault has ended, which must be whole.
func (s *stage) recovered() reading {
	s.Helper()
	s.clock.pass(interval)
	s.attempt()
	return s.after(interval)
}

func TestAllBrokersDown(t *testing.T) {
	running := newSoloStage(t)
	orders := running.stageSpread()
	late := running.anotherReceiver()
	running.scrape().has("lag_sum", values{orders: 70})

	restart := running.cluster.Kill(t, 0, 1, 2)
	for _, s := range []*stage{running, late} {
		for scrapes := range 2 {
			s.clock.pass(interval)
			r := s.attempt()
			r.failsWith("unreachable")
			r.has("kafka.lag.up", values{"": 0})
			r.has("kafka.lag.scrape.failures", values{"": float64(scrapes + 1)})
			r.lacks("lag", "lag_sum", "lag_max", "time_lag", "time_lag_max", "members", "kafka.lag.scrape.groups")
		}
	}

	restart()
	for _, s := range []*stage{running, late} {
		r := s.recovered()
		r.has("kafka.lag.up", values{"": 1})
		r.has("lag_sum", values{orders: 70})
	}
}

func TestDeadBrokerCostsOnlyItsOwnNumbers(t *testing.T) {
	s := newSoloStage(t)
	orders := s.stageSpread()
	s.scrape().has("lag_sum", values{orders: 70})

	restart := s.cluster.Kill(t, 2)
	s.fill("orders", 5, 5)
	for range 2 {
		s.clock.pass(interval)
		r := s.attempt()
		r.failsWith("unreachable", "no_leader")
		r.has("lag", values{orders + "/0": 15, orders + "/1": 25})
		r.has("lag_max", values{orders: 25})
		r.has("status", values{orders + "/2/unknown": 1})
		r.has("partitions", values{orders + "/ok": 2, orders + "/unknown": 1})
		r.has("kafka.lag.up", values{"": 1})
		r.lacks("lag_sum", "consume_rate")
	}

	restart()
	s.recovered().has("lag_sum", values{orders: 80})
}

func TestGroupOutlivesItsCoordinator(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "Kafka soon elects another coordinator")
	s.topic("orders", 0)
	s.fill("orders", 100)
	lucky, orphan := s.groupOn(1), s.groupOn(2)
	s.commit(lucky, "orders", 100)
	s.commit(orphan, "orders", 10)
	s.scrape()

	restart := s.cluster.Kill(t, 2)
	s.everyInterval(stallAfter, func() {
		r := s.attempt()
		r.failsWith("unreachable", "no_coordinator")
		r.has("lag", values{lucky + "/orders/0": 0})
		r.has("status", values{orphan + "/orders/0/unknown": 1})
		r.has("members", values{lucky: 0})
	})
	restart()
	s.after(interval).has("status", values{orphan + "/orders/0/behind": 1}) // it could not have committed meanwhile
	s.after(stallAfter-interval).has("status", values{orphan + "/orders/0/stopped": 1})
}

type footprint struct{ files, goroutines, heap int }

func measureFootprint(t *testing.T) footprint {
	files, err := os.ReadDir("/dev/fd")
	require.NoError(t, err)
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // pools are emptied by the second
	runtime.ReadMemStats(&memory)
	return footprint{len(files), runtime.NumGoroutine(), int(memory.HeapAlloc)}
}

func TestHungBrokerCostsOnlyItsOwnNumbers(t *testing.T) {
	s := newSoloStage(t)
	orders := s.stageSpread()
	patient := s.anotherReceiver()
	s.settings.Timeout, patient.settings.Timeout = 1500*time.Millisecond, time.Hour
	if kafkatest.Real() { // the JVMs are slower to answer, and Kafka stops naming the broker after some seconds
		s.settings.Timeout = 3 * time.Second
	}
	patient.scrape()
	resume := s.cluster.Pause(t, 2)

	// Left alone, this scrape would wait for many minutes.
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	began := time.Now()
	_, _ = patient.scraper.ScrapeMetrics(ctx)
	require.NoError(t, patient.scraper.Shutdown(t.Context()))
	require.Less(t, time.Since(began), 5*time.Second)

	var early footprint
	for scrapes := range 100 {
		s.clock.pass(interval)
		r := s.attempt()
		r.failsWith("timeout", "no_leader")
		r.has("lag", values{orders + "/0": 10, orders + "/1": 20})
		r.lacks("lag_sum")
		if scrapes == 10 {
			early = measureFootprint(t)
		}
	}
	// One leak a scrape would be 89; the slack is for connections that are being opened or closed.
	late := measureFootprint(t)
	require.Less(t, late.files-early.files, 10)
	require.Less(t, late.goroutines-early.goroutines, 20)
	require.Less(t, late.heap-early.heap, 512<<10)

	resume()
	s.recovered().has("lag_sum", values{orders: 70})
}

func TestHungCoordinatorCostsOnlyItsOwnGroups(t *testing.T) {
	s := newFakeStage(t, "Kafka soon elects another coordinator")
	s.settings.Timeout = 4 * time.Second
	s.topic("orders", 0)
	s.fill("orders", 100)
	lucky, orphan := s.groupOn(1), s.groupOn(2)
	s.join(lucky, "orders").commit(20)
	s.commit(orphan, "orders", 10)
	s.scrape()

	// It lists its groups, and only then falls silent.
	s.fake.Intercept(func(x kafkatest.Exchange) {
		if x.Broker == 2 && x.Request.Key() == kmsg.OffsetFetch.Int16() {
			<-t.Context().Done()
		}
	})
	s.clock.pass(interval)
	r := s.attempt()
	r.failsWith("timeout")
	r.has("lag", values{lucky + "/orders/0": 80})
	r.hasTimeLag(lucky+"/orders/0", interval)
	r.has("status", values{orphan + "/orders/0/unknown": 1})
	require.InDelta(t, 1, r.value("members", lucky), 0)
}

func TestWaitingForASlowCoordinatorAddsNoLagToOtherGroups(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "one coordinator has to answer after another")
	s.topic("orders", 0)
	s.fill("orders", 100)
	prompt, slow := s.groupOn(1), s.groupOn(2)
	s.commit(prompt, "orders", 100)
	s.commit(slow, "orders", 10)

	// Once both have been asked, the receiver next reads its clock when it has the prompt coordinator's answer.
	var answering atomic.Bool
	bothAsked, answered := make(chan struct{}), make(chan struct{})
	noteAnswer := sync.OnceFunc(func() { close(answered) })
	s.settings.Clock = func() lag.Moment {
		if answering.Load() {
			defer noteAnswer()
		}
		return s.clock.read()
	}
	s.fake.Intercept(func(x kafkatest.Exchange) {
		switch {
		case x.Request.Key() != kmsg.OffsetFetch.Int16():
		case x.Broker == 1:
			<-bothAsked
			answering.Store(true)
		default:
			close(bothAsked)
			<-answered
			s.clock.pass(2 * time.Second)
			s.fill("orders", 50)
			s.commit(prompt, "orders", 150)
		}
	})
	s.scrape().has("lag", values{prompt + "/orders/0": 0, slow + "/orders/0": 140})
}

func TestAllBrokersHang(t *testing.T) {
	s := newSoloStage(t)
	s.settings.Timeout = 500 * time.Millisecond
	resume := s.cluster.Pause(t, 0, 1, 2)
	r := s.attempt()
	resume()
	r.failsWith("timeout")
	r.has("kafka.lag.up", values{"": 0})
}

func TestSlowOrThrottlingBrokerCostsOnlyItsOwnNumbers(t *testing.T) {
	const timeout = 4 * time.Second
	for name, hinder := range map[string]func(kmsg.Response){
		"slow": func(kmsg.Response) { time.Sleep(timeout / 4) },
		"throttling": func(response kmsg.Response) {
			if throttled, ok := response.(kmsg.SetThrottleResponse); ok {
				throttled.SetThrottle(int32(time.Minute.Milliseconds()))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newFakeStage(t, "one broker has to answer differently from the others")
			s.settings.Timeout = timeout
			orders := s.stageSpread()
			s.fake.Intercept(func(x kafkatest.Exchange) {
				if x.Broker == 2 {
					hinder(x.Response)
				}
			})
			s.everyInterval(3*interval, func() {
				r := s.attempt()
				want := values{orders + "/0": 10, orders + "/1": 20}
				if _, answered := r.live["lag"][orders+"/2"]; answered {
					want[orders+"/2"] = 40
				} else {
					r.failsWith("timeout")
				}
				r.has("lag", want)
				r.hasTimeLag(orders+"/0", s.elapsed())
				r.hasTimeLag(orders+"/1", s.elapsed())
			})
		})
	}
}

func TestLeaderAndCoordinatorMoveBetweenScrapes(t *testing.T) {
	s := newSoloStage(t)
	s.cluster.CreateTopicWith(t, s.prefix+"orders", nil, []int32{0, 1})
	s.fill("orders", 100)
	s.commit("listed", "orders", 10)
	s.commit("named", "orders", 20)
	s.expect("named")
	s.scrape()

	s.cluster.MoveLeader(t, s.prefix+"orders", 0, 1)
	s.cluster.MoveCoordinator(t, s.prefix+"listed")
	s.cluster.MoveCoordinator(t, s.prefix+"named")
	// A new coordinator lacks the last commit until its followers have fetched, which on a busy machine outlasts a scrape.
	s.cluster.AwaitCommit(t, s.prefix+"named", s.prefix+"orders", 0, 20)
	r := s.after(stallAfter)
	r.has("lag", values{"listed/orders/0": 90, "named/orders/0": 80})
	r.has("status", values{"listed/orders/0/stopped": 1, "named/orders/0/stopped": 1})
}

func TestLeaderAndCoordinatorMoveWithinAScrape(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the move has to fall between two requests")
	group := s.groupOn(0)
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit(group, "orders", 10)
	s.scrape()

	move := sync.OnceFunc(func() {
		s.cluster.MoveCoordinator(t, s.prefix+group)
		s.cluster.MoveLeader(t, s.prefix+"orders", 0, 1)
	})
	s.fake.Intercept(func(x kafkatest.Exchange) {
		if x.Broker == 0 && x.Request.Key() == kmsg.ListGroups.Int16() {
			move()
		}
	})
	s.after(interval).has("lag", values{group + "/orders/0": 90})
}

func TestANewCoordinatorsFirstAnswerIsNotBelieved(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "Kafka is stale for only a moment")
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("billing", "orders", 10)
	s.scrape()

	s.commit("billing", "orders", 60)
	s.cluster.MoveCoordinator(t, s.prefix+"billing")
	var answers atomic.Int32
	s.fake.Intercept(func(x kafkatest.Exchange) {
		if response, ok := x.Response.(*kmsg.OffsetFetchResponse); ok && response.Groups[0].ErrorCode == 0 && answers.Add(1) == 1 {
			response.Groups[0].Topics[0].Partitions[0].Offset = 40
		}
	})
	s.after(interval).has("lag", values{"billing/orders/0": 40})
}

func TestLoadingCoordinator(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "Kafka loads too quickly")
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("billing", "orders", 10)
	s.scrape()
	loading := func(key kmsg.Key, count int) kfake.Fault {
		return kfake.Fault{Keys: []kmsg.Key{key}, TopLevel: key == kmsg.ListGroups, Err: kerr.CoordinatorLoadInProgress, Count: count}
	}

	briefly := s.fake.Kfake.Fault(loading(kmsg.OffsetFetch, 1))
	s.after(interval).has("lag", values{"billing/orders/0": 90})
	require.Equal(t, 1, briefly.Hits())

	lasting := s.fake.Kfake.Fault(loading(kmsg.ListGroups, -1), loading(kmsg.OffsetFetch, -1), loading(kmsg.DescribeGroups, -1))
	for range 2 {
		s.clock.pass(stallAfter / 2)
		r := s.attempt()
		r.failsWith("no_coordinator")
		r.has("status", values{"billing/orders/0/unknown": 1})
		r.has("state", values{"billing/unknown/classic/false": 1})
		r.lacks("lag", "lag_sum", "members")
	}

	lasting.Remove()
	s.after(interval).has("status", values{"billing/orders/0/behind": 1})
	s.after(stallAfter-interval).has("status", values{"billing/orders/0/stopped": 1})
}

func TestIdleConnectionsAreReplacedWithoutAnError(t *testing.T) {
	t.Parallel()
	var s *stage
	var idle func()
	if kafkatest.Real() {
		s = stageOn(t, kafkatest.NewReal(t, kafkatest.Config{Properties: map[string]string{"connections.max.idle.ms": "2000", "num.network.threads": "1"}}))
		idle = func() { // the one network thread closes its connections oldest first
			conn, err := net.Dial("tcp", s.cluster.Addrs()[0])
			require.NoError(t, err)
			defer conn.Close()
			require.NoError(t, conn.SetDeadline(time.Now().Add(kafkatest.Patience)))
			_, err = io.ReadAll(conn)
			require.NoError(t, err)
		}
	} else {
		s = newFakeStage(t, "")
		idle = s.fake.CloseConnections
	}
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("billing", "orders", 10)
	s.scrape()

	for range 2 {
		idle()
		r := s.after(interval)
		r.has("lag", values{"billing/orders/0": 90})
		r.has("kafka.lag.scrape.failures", values{"": 0})
	}
	require.Empty(t, s.logs.All())
}

func TestConnectionsAreKeptAndThenClosed(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the connections are counted in the broker")
	s.stageSpread()
	s.scrape()
	s.after(stallAfter)
	_, before := s.fake.Connections()
	s.everyInterval(5*interval, func() { s.scrape() })
	_, after := s.fake.Connections()
	require.Equal(t, before, after)

	require.NoError(t, s.scraper.Shutdown(t.Context()))
	require.Eventually(t, func() bool {
		open, _ := s.fake.Connections()
		return open == 0
	}, kafkatest.Patience, time.Millisecond)
}
