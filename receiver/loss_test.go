package receiver_test

import (
	"context"
	"errors"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestLiveConsumerThatResetsItselfBetweenTwoScrapes(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 900)
	m := s.join("billing", "orders")
	m.commit(80)
	s.scrape()

	s.deleteRecords("orders", 0, 500)
	m.commit(900)
	for _, wait := range []time.Duration{interval, stallAfter - interval} {
		r := s.after(wait)
		r.has("lost", values{"billing/orders/0": 420})
		r.hasStatus("billing/orders/0", "data_lost")
		r.lacks("consume_rate")
	}
	s.after(interval).lacks("lost", "status")
}

func TestFastConsumerAndShortRetentionLoseNothing(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	m := s.join("billing", "orders")
	s.everyInterval(8*interval, func() {
		s.flow("orders", 0, 100, interval)
		m.commit(100*s.seconds() - 20)
		s.deleteRecords("orders", 0, 100*s.seconds()-700)
		s.scrape().lacks("lost", "status")
	})
}

func TestLogThatGrowsPastACommitBeyondItsEnd(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 40)
	s.commit("billing", "orders", 70)
	s.scrape()
	s.after(interval).hasStatus("billing/orders/0", "ahead")

	s.fill("orders", 50)
	r := s.after(interval)
	r.has("lag", values{"billing/orders/0": 20})
	r.has("lost", values{"billing/orders/0": 30})
}

// awaitStart waits for the broker's own retention.
func (s *stage) awaitStart(topic string, start int64) {
	s.Helper()
	kafkatest.Await(s, func(ctx context.Context) error {
		starts, err := s.cluster.Admin().ListStartOffsets(ctx, s.prefix+topic)
		if got, _ := starts.Lookup(s.prefix+topic, 0); err == nil && got.Offset < start {
			return errors.New("retention has not got that far")
		}
		return err
	})
}

func TestRealRetention(t *testing.T) {
	t.Parallel()
	cluster := kafkatest.NewReal(t, kafkatest.Config{Properties: map[string]string{
		"log.retention.check.interval.ms": "200", "log.initial.task.delay.ms": "0",
	}})
	// Each batch is a segment. Nothing is deleted until a test sets retention.ms.
	expiring := func(s *stage) {
		s.cluster.CreateTopicWith(s, s.prefix+"orders", map[string]string{"retention.ms": "-1", "segment.ms": "1"}, []int32{0})
	}

	for reset, flags := range map[string][]string{"earliest": {"--from-beginning"}, "latest": nil} {
		t.Run("overtakes a Java consumer that resets to "+reset, func(t *testing.T) {
			t.Parallel()
			s := stageOn(t, cluster)
			expiring(s)
			s.produce("orders", 0, kafkatest.Records{Count: 80, At: s.ago(3 * time.Hour)})
			s.commit("billing", "orders", 0)
			java := kafkatest.StartJava(s, append([]string{kafkatest.ConsoleConsumerTool(),
				"--bootstrap-server", cluster.Addrs()[0], "--group", s.prefix + "billing", "--topic", s.prefix + "orders",
				"--consumer-property", "session.timeout.ms=120000"}, flags...)...)
			cluster.AwaitCommit(t, s.prefix+"billing", s.prefix+"orders", 0, 80)
			require.NoError(t, java.Signal(syscall.SIGSTOP))
			time.Sleep(time.Second) // its last Fetch must come back empty

			s.produce("orders", 0, kafkatest.Records{Count: 420, At: s.ago(2 * time.Hour)})
			s.produce("orders", 0, kafkatest.Records{Count: 400, At: s.now()})
			s.scrape().has("lag", values{"billing/orders/0": 820})
			s.after(interval).lacks("lost")

			cluster.SetTopicConfig(t, s.prefix+"orders", "retention.ms", "3600000")
			s.awaitStart("orders", 500)
			require.NoError(t, java.Signal(syscall.SIGCONT))
			cluster.AwaitCommit(t, s.prefix+"billing", s.prefix+"orders", 0, 900)
			r := s.after(interval)
			r.has("lost", values{"billing/orders/0": 420})
			r.hasStatus("billing/orders/0", "data_lost")
		})
	}

	t.Run("takes a trailing marker", func(t *testing.T) {
		t.Parallel()
		s := stageOn(t, cluster)
		expiring(s)
		s.begin("orders", 0, 6).Commit(t)
		s.join("billing", "orders").commit(6)
		s.scrape()
		s.after(interval)

		cluster.SetTopicConfig(t, s.prefix+"orders", "retention.ms", "1")
		s.awaitStart("orders", 7)
		for _, receiver := range []*stage{s, s.anotherReceiver()} {
			receiver.after(interval).lacks("lost", "status")
			receiver.after(stallAfter).lacks("lost", "status")
		}
	})
}
