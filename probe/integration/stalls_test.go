package integration

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestTheFirstRecordAfterAQuietHourIsNotAStall(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	p := s.drive()
	r := s.join(p.Probe)
	s.produce(0, 5)
	s.awaitCommit(0, 5)
	p.liveFor(0)
	require.NoError(t, p.after(time.Hour))

	r.trap(onRecord(0))
	s.produce(0, 1)
	p.failsAfterWindow(0, stalled("5", 6))

	r.release()
	s.awaitCommit(0, 6)
	p.liveFor(2 * window)
}

func TestOneStuckPartitionAmongMovingOnesFails(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0, 0, 1)
	p := s.drive()
	s.join(p.Probe, onRecord(1)).awaitClaims(3)
	for end := range int64(10) {
		for partition := range int32(3) {
			s.produce(partition, 1)
		}
		require.NoError(t, p.after(period))
		s.awaitCommit(0, end+1)
		s.awaitCommit(2, end+1)
	}
	// More than the claim buffers, so its high watermark has long stopped.
	s.produce(1, 2000)
	s.produce(1, 2000)
	p.fails(period, 1, stalled("none", 4010))
}

func TestAHangOnTheVeryFirstRecordFails(t *testing.T) {
	t.Parallel()
	for name, initial := range map[string]int64{"oldest": sarama.OffsetOldest, "newest": sarama.OffsetNewest} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, kafkatest.New(t), 0)
			s.config.Consumer.Offsets.Initial = initial
			s.produce(0, 3)
			p := s.drive()
			r := s.join(p.Probe, onRecord(0))
			r.awaitClaims(1)
			s.produce(0, 1) // before the probe's first poll
			r.awaitHang(onRecord(0))
			p.failsAfterWindow(0, stalled("none", 4))
		})
	}
}

func TestARestartOntoAPoisonRecordFails(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	s.cluster.Produce(t, s.topic, 0, kafkatest.Records{Count: 5, Compress: true})
	s.cluster.Commit(t, s.group, s.topic, 4)
	p := s.drive()
	s.join(p.Probe, onRecord(0)).awaitHang(onRecord(0))
	p.failsAfterWindow(0, stalled("4", 5))
}

func TestNothingToReadIsLive(t *testing.T) {
	t.Parallel()
	three := kafkatest.Records{Count: 3}
	big := kafkatest.Records{Count: 4, Value: make([]byte, 400<<10)} // each takes a fetch of its own
	_, _ = rand.Read(big.Value)
	for name, c := range map[string]struct {
		initial   int64
		isolation sarama.IsolationLevel
		stage     func(*stage)
		commit    int64 // that the consumer comes to rest at; 0 for none
	}{
		"a marker": {sarama.OffsetOldest, sarama.ReadUncommitted, func(s *stage) { s.cluster.Begin(s, s.topic, 0, three).Commit(s) }, 3},
		"aborted records": {sarama.OffsetOldest, sarama.ReadCommitted, func(s *stage) {
			s.produce(0, 2)
			s.cluster.Begin(s, s.topic, 0, big).Abort(s)
			s.cluster.Begin(s, s.topic, 0, three).Abort(s)
		}, 2},
		"nothing but aborted records": {sarama.OffsetOldest, sarama.ReadCommitted, func(s *stage) { s.cluster.Begin(s, s.topic, 0, three).Abort(s) }, 0},
		"an empty log":                {sarama.OffsetOldest, sarama.ReadUncommitted, func(*stage) {}, 0},
		"an emptied log": {sarama.OffsetOldest, sarama.ReadUncommitted, func(s *stage) {
			s.produce(0, 5)
			s.cluster.DeleteRecords(s, s.topic, 0, 5)
		}, 0},
		"old records, from the end": {sarama.OffsetNewest, sarama.ReadUncommitted, func(s *stage) { s.produce(0, 5) }, 0},
		"a deleted commit, from the end": {sarama.OffsetNewest, sarama.ReadUncommitted, func(s *stage) {
			s.produce(0, 9)
			s.cluster.Commit(s, s.group, s.topic, 2)
			s.cluster.DeleteRecords(s, s.topic, 0, 5)
		}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, kafkatest.New(t), 0)
			s.config.Consumer.Offsets.Initial, s.config.Consumer.IsolationLevel = c.initial, c.isolation
			c.stage(s)
			wrapped, byHand := s.drive(), s.owning(0)
			r := s.join(wrapped.Probe)
			r.awaitClaims(1)
			if c.commit > 0 {
				s.awaitCommit(0, c.commit)
			}
			wrapped.liveFor(2 * window)
			byHand.liveFor(2 * window)

			// One real record behind all that is still seen.
			r.trap(onRecord(0))
			s.produce(0, 1)
			r.awaitHang(onRecord(0))
			wrapped.failsAfterWindow(0, "stalled")
			byHand.failsAfterWindow(0, "stalled")
		})
	}
}

func TestAnOpenTransactionIsUnreadOnlyOnceItCommits(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	s.produce(0, 2)
	s.cluster.Commit(t, s.group, s.topic, 2)
	open := s.cluster.Begin(t, s.topic, 0, kafkatest.Records{Count: 3})
	s.produce(0, 1)
	s.owning(0).failsAfterWindow(0, stalled("2", 6)) // under read_uncommitted

	s.config.Consumer.IsolationLevel = sarama.ReadCommitted
	p := s.owning(0)
	p.liveFor(2 * window)
	open.Commit(t)
	p.failsAfterWindow(0, stalled("2", 7))
}

func TestAbortedRecordsAreUnreadUnderReadUncommitted(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	s.cluster.Begin(t, s.topic, 0, kafkatest.Records{Count: 3}).Abort(t)
	s.owning(0).failsAfterWindow(0, stalled("none", 4))
}

func TestEveryProtocolVersionIsSpoken(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	s.produce(0, 2)
	s.cluster.Commit(t, s.group, s.topic, 1)
	for _, version := range []sarama.KafkaVersion{sarama.V1_0_0_0, sarama.V2_1_0_0, sarama.MaxVersion} {
		s.config.Version = version
		s.owning(0).failsAfterWindow(0, stalled("1", 2))
	}
}
