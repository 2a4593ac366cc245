package receiver_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestCaughtUpOnAQuietTopicHasNoTimeLag(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.produce("orders", 0, kafkatest.Records{Count: 10, At: s.ago(day)})
	s.commit("billing", "orders", 10)

	r := s.scrape()
	r.has("time_lag", values{"billing/orders/0": 0})
	r.has("time_lag_max", values{"billing/orders": 0})
	r.has("drain_time", values{"billing/orders/0": 0})
	require.InEpsilon(t, day.Seconds(), r.value("kafka.topic.idle_time", "orders"), 0.01)

	s.fill("orders", 1)
	s.after(interval)
	s.after(time.Minute).has("kafka.topic.idle_time", values{"orders": 60})
}

func TestOldBacklogIsTimedOnTheFirstScrape(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.flow("orders", 0, 1, 2*time.Hour)
	s.commit("billing", "orders", 3599)

	r := s.scrape()
	r.hasTimeLag("billing/orders/0", time.Hour)
	r.has("time_lag_max", values{"billing/orders": r.value("time_lag", "billing/orders/0")})
	r.has("kafka.lag.scrape.unsettled", values{"": 0})
}

func TestTimeLagDoesNotDependOnTheRate(t *testing.T) {
	s := newStage(t)
	rates := map[string]int{"slow": 1, "fast": 1000}
	for topic, rate := range rates {
		s.topic(topic, 0)
		s.flow(topic, 0, rate, time.Minute)
	}
	s.everyInterval(2*time.Minute, func() {
		for topic, rate := range rates {
			s.flow(topic, 0, rate, interval)
			s.commit("billing", topic, int64(rate)*s.seconds())
		}
		r := s.scrape()
		r.has("lag", values{"billing/slow/0": 60, "billing/fast/0": 60_000})
		r.hasTimeLag("billing/slow/0", time.Minute)
		r.hasTimeLag("billing/fast/0", time.Minute)
	})
	s.last.has("kafka.topic.produce_rate", values{"slow": 1, "fast": 1000})
	s.last.has("consume_rate", values{"billing/slow": 1, "billing/fast": 1000})
}

func TestTimeLagAcrossAWeekOfSilence(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.produce("orders", 0, kafkatest.Records{Count: 1000, At: s.ago(7 * day), Every: time.Millisecond})
	s.flow("orders", 0, 1000, time.Second)
	s.commit("billing", "orders", 1500)
	s.commit("audit", "orders", 999)

	r := s.scrape()
	r.hasTimeLag("billing/orders/0", time.Second/2)
	r.hasTimeLag("audit/orders/0", 7*day)
}

func TestManyGroupsInABurstyLog(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	random := rand.New(rand.NewPCG(5, 6))
	var stamps []time.Time
	for age := 6 * day; age > time.Minute; age = age * time.Duration(50+random.IntN(30)) / 100 {
		burst := kafkatest.Records{Count: 1 + random.IntN(1000), At: s.ago(age), Every: 10 * time.Millisecond}
		s.produce("orders", 0, burst)
		for i := range burst.Count {
			stamps = append(stamps, burst.At.Add(time.Duration(i)*burst.Every))
		}
	}
	waitingSince := map[string]time.Time{}
	for group := range 20 {
		commit := random.IntN(len(stamps))
		s.commit(fmt.Sprint(group), "orders", int64(commit))
		waitingSince[fmt.Sprint(group, "/orders/0")] = stamps[commit]
	}

	// One scrape's probes may not be enough. Until they are, a time lag may be understated, but never overstated.
	for s.scrape().value("kafka.lag.scrape.unsettled", "") > 0 {
		require.Less(t, s.elapsed(), 10*interval)
		for partition, seconds := range s.last.live["time_lag"] {
			truth := s.now().Sub(waitingSince[partition])
			require.LessOrEqual(t, seconds, (truth + max(tolerance, truth/100)).Seconds(), partition)
		}
		s.clock.pass(interval)
	}
	for partition, since := range waitingSince {
		s.last.hasTimeLag(partition, s.now().Sub(since))
	}
}

func TestFutureDatedBacklogIsTimedFromTheFirstScrape(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.produce("orders", 0, kafkatest.Records{Count: 10, At: s.now().Add(day)})
	s.commit("billing", "orders", 5)

	s.scrape().lacks("time_lag")
	s.after(2*time.Minute).hasTimeLag("billing/orders/0", 2*time.Minute)
}

func TestFrozenCommitAgesWithoutACap(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 10)
	s.commit("billing", "orders", 5)
	s.scrape()

	for range 26 {
		s.clock.pass(time.Hour - interval)
		s.flow("orders", 0, 1, interval)
		before := s.scrape().value("time_lag", "billing/orders/0")
		r := s.after(interval)
		r.hasTimeLag("billing/orders/0", s.elapsed())
		require.InDelta(t, interval.Seconds(), r.value("time_lag", "billing/orders/0")-before, 0.01, "at %s", s.elapsed())
	}
	s.last.has("drain_time", values{"billing/orders/0": day.Seconds()})
}

func TestHourlyBatchDrainedSlowly(t *testing.T) {
	const batch, perSecond = 4500, 10
	s := newStage(t)
	s.topic("orders", 0)
	m := s.join("billing", "orders")
	m.commit(0)

	for hour := range int64(2) {
		s.scrape().has("time_lag", values{"billing/orders/0": 0})
		s.fill("orders", batch)
		arrived := s.elapsed()
		s.everyInterval(batch/perSecond*time.Second-interval, func() {
			waited := s.elapsed() - arrived
			read := perSecond * int64(waited/time.Second)
			m.commit(hour*batch + read)
			r := s.scrape()
			r.hasTimeLag("billing/orders/0", waited)
			if waited > stallAfter+interval {
				r.hasStatus("billing/orders/0", "catching_up")
			} else { // the trend still spans the batch's arrival
				r.hasStatus("billing/orders/0", moving...)
			}
			if _, known := r.live["drain_time"]["billing/orders/0"]; known || waited > stallAfter/2 {
				require.InEpsilon(t, float64(batch-read)/perSecond, r.value("drain_time", "billing/orders/0"), 0.05, "after %s", waited)
			}
		})
		m.commit((hour + 1) * batch)
		r := s.after(interval)
		r.has("time_lag", values{"billing/orders/0": 0})
		r.has("drain_time", values{"billing/orders/0": 0})
		s.clock.pass(time.Hour - s.elapsed()%time.Hour)
	}
}

func TestSparseRecordsAreNotOverstated(t *testing.T) {
	const period, handling = 10, 6 // seconds
	s := newStage(t)
	s.topic("orders", 0)
	s.commit("billing", "orders", 0)

	var produced, committed int64
	for s.elapsed() < 2*stallAfter {
		s.clock.pass(time.Second)
		switch s.seconds() % period {
		case 0:
			s.fill("orders", 1)
			produced++
		case handling:
			committed = produced
			s.commit("billing", "orders", committed)
		}
		if s.elapsed()%interval == 0 {
			r := s.scrape()
			r.has("lag", values{"billing/orders/0": float64(produced - committed)})
			r.hasTimeLag("billing/orders/0", time.Duration(s.seconds()%period*(produced-committed))*time.Second)
			r.lacks("status")
		}
	}
}

func TestWatchedRecordsAreTimedFromTheirArrival(t *testing.T) {
	t.Parallel()
	for name, stamp := range map[string]func(now time.Time) time.Time{
		"stamped last month": func(now time.Time) time.Time { return now.Add(-30 * day) },
		"stamped next hour":  func(now time.Time) time.Time { return now.Add(time.Hour) },
		"with no timestamp":  func(time.Time) time.Time { return kafkatest.NoTimestamp },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.topic("orders", 0, 1)
			s.fill("orders", 10, 0) // with and without honest records before them
			s.commit("billing", "orders", 10, 0)
			s.scrape()

			for partition := range int32(2) {
				s.produce("orders", partition, kafkatest.Records{Count: 5, At: stamp(s.now())})
			}
			for _, wait := range []time.Duration{interval, interval, time.Minute, 10 * time.Minute} {
				r := s.after(wait)
				for _, partition := range []string{"billing/orders/0", "billing/orders/1"} {
					// All that can be known is the interval in which they arrived.
					require.InDelta(t, (s.elapsed() - interval/2).Seconds(), r.value("time_lag", partition), interval.Seconds()/2, "%s at %s", partition, s.elapsed())
				}
			}
		})
	}
}

func TestUnstampedBacklogIsTimedFromTheFirstScrape(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.produce("orders", 0, kafkatest.Records{Count: 10, At: kafkatest.NoTimestamp})
	s.commit("billing", "orders", 5)

	r := s.scrape()
	r.has("lag", values{"billing/orders/0": 5})
	r.lacks("time_lag", "time_lag_max")
	s.after(2*time.Minute).hasTimeLag("billing/orders/0", 2*time.Minute)
}

func TestRecreatedTopicStartsAfresh(t *testing.T) {
	t.Parallel()
	for name, count := range map[string]int{"shorter": 20, "longer": 200} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.topic("orders", 0)
			s.produce("orders", 0, kafkatest.Records{Count: 100, At: s.ago(time.Hour)})
			s.commit("billing", "orders", 50)
			s.scrape().hasTimeLag("billing/orders/0", time.Hour)

			s.clock.pass(interval)
			s.deleteTopic("orders", "billing")
			s.topic("orders", 0)
			s.fill("orders", count)
			s.commit("billing", "orders", 5)
			r := s.scrape()
			r.has("lag", values{"billing/orders/0": float64(count - 5)})
			r.hasTimeLag("billing/orders/0", 0)
			r.lacks("status")
		})
	}
}

// Until it has swept the deleted segments, Kafka answers "none" to every search that lands in one of them.
func TestTimeLagRightAfterSegmentsWereDeleted(t *testing.T) {
	s := newStage(t)
	s.cluster.CreateTopicWith(t, s.prefix+"orders", map[string]string{"segment.ms": "60000"}, []int32{0})
	s.commit("billing", "orders", 0)
	returning := s.anotherReceiver() // it saw the empty log, and then nothing for hours
	returning.scrape()
	s.clock.pass(6 * time.Hour)
	for age := 5 * time.Hour; age > 0; age -= time.Hour {
		s.produce("orders", 0, kafkatest.Records{Count: 100, At: s.ago(age)})
	}
	s.commit("billing", "orders", 10)
	s.deleteRecords("orders", 0, 350)
	if s.fake != nil {
		s.fake.Intercept(func(x kafkatest.Exchange) {
			if request, ok := x.Request.(*kmsg.ListOffsetsRequest); ok {
				if at := request.Topics[0].Partitions[0].Timestamp; at >= 0 && at <= s.ago(3*time.Hour).UnixMilli() {
					answer := &x.Response.(*kmsg.ListOffsetsResponse).Topics[0].Partitions[0]
					answer.Offset, answer.Timestamp = -1, -1
				}
			}
		})
	}

	for _, r := range []reading{s.scrape(), returning.scrape()} {
		r.has("lag", values{"billing/orders/0": 150})
		// Seeing through that takes the newest timestamp, which Kafka tells from 3.0. Before, only a sweep brings a value.
		if kafkatest.AtLeast(3, 0) || len(r.live["time_lag"]) > 0 {
			r.hasTimeLag("billing/orders/0", 2*time.Hour)
		}
	}
}

func TestTimeSpan(t *testing.T) {
	s := newStage(t)
	s.settings.Metrics.Metrics.KafkaConsumerGroupTimeSpan.Enabled = true
	s.topic("orders", 0)
	s.flow("orders", 0, 1, 10*time.Minute)
	s.commit("billing", "orders", 299)
	s.commit("audit", "orders", 600)

	r := s.after(5 * time.Minute)
	r.hasTimeLag("billing/orders/0", 10*time.Minute)
	require.InDelta(t, 300, r.value("time_span", "billing/orders/0"), 2*tolerance.Seconds()) // the difference of two estimates
	require.Zero(t, r.value("time_span", "audit/orders/0"))
}

func TestRetentionHeadroomOnlyWhereTimeAloneDeletes(t *testing.T) {
	s := newStage(t)
	for topic, configs := range map[string]map[string]string{
		"timed":     {"retention.ms": "7200000"},
		"forever":   {"retention.ms": "-1"},
		"sized":     {"retention.ms": "7200000", "retention.bytes": "1000000000"},
		"compacted": {"retention.ms": "7200000", "cleanup.policy": "compact"},
	} {
		s.cluster.CreateTopicWith(t, s.prefix+topic, configs, []int32{0})
		s.commit("billing", topic, 0)
	}
	s.produce("timed", 0, kafkatest.Records{Count: 10, At: s.ago(30 * time.Minute)})

	r := s.scrape()
	r.hasTimeLag("billing/timed/0", 30*time.Minute)
	require.Len(t, r.live["retention_headroom"], 1)
	require.InDelta(t, 7200-r.value("time_lag_max", "billing/timed"), r.value("retention_headroom", "billing/timed"), 0.001)
}
