package integration

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
	"github.com/kafkalagreceiver/kafkalagreceiver/probe"
	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/settings"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

const (
	window = time.Minute // on the manual clock
	period = window / 10
)

// A stage is a topic and a group, and the config that its consumers and probes are made with.
type stage struct {
	*testing.T
	cluster      *kafkatest.Cluster
	brokers      []string
	topic, group string
	config       *sarama.Config
}

// newStage gives the topic a partition on each of these brokers.
func newStage(t *testing.T, cluster *kafkatest.Cluster, leaders ...int32) *stage {
	t.Helper()
	prefix := kafkatest.Prefix()
	s := &stage{T: t, cluster: cluster, brokers: cluster.Addrs(), topic: prefix + "chat", group: prefix + "indexer", config: sarama.NewConfig()}
	s.config.Consumer.Offsets.Initial = sarama.OffsetOldest
	s.config.Consumer.Offsets.AutoCommit.Interval = 50 * time.Millisecond
	s.config.Consumer.MaxWaitTime = 50 * time.Millisecond
	s.config.Consumer.Group.Heartbeat.Interval = 100 * time.Millisecond
	s.config.Consumer.Group.Rebalance.Retry.Backoff = 100 * time.Millisecond
	cluster.CreateTopic(t, s.topic, leaders...)
	return s
}

// eachProtocol runs a case under both kinds of rebalancing.
func eachProtocol(t *testing.T, leaders []int32, run func(*stage)) {
	t.Parallel()
	for name, strategy := range map[string]sarama.BalanceStrategy{
		"eager": sarama.NewBalanceStrategyRange(), "cooperative": sarama.NewBalanceStrategyCooperativeSticky(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, kafkatest.New(t), leaders...)
			s.config.Consumer.Group.Rebalance.GroupStrategies = []sarama.BalanceStrategy{strategy}
			run(s)
		})
	}
}

func (s *stage) produce(partition int32, count int) {
	s.Helper()
	s.cluster.Produce(s, s.topic, partition, kafkatest.Records{Count: count})
}

func (s *stage) awaitCommit(partition int32, offset int64) {
	s.Helper()
	s.cluster.AwaitCommit(s, s.group, s.topic, partition, offset)
}

func (s *stage) await(what string, happened func() bool) {
	s.Helper()
	kafkatest.Await(s, func(context.Context) error {
		if !happened() {
			return fmt.Errorf("still waiting until %s", what)
		}
		return nil
	})
}

func (s *stage) partitions(indexes ...int32) map[string][]int32 {
	return map[string][]int32{s.topic: indexes}
}

func (s *stage) newProbe(options ...probe.Option) *probe.Probe {
	s.Helper()
	p, err := probe.New(s.brokers, s.group, s.config, options...)
	require.NoError(s, err)
	s.Cleanup(func() { require.NoError(s, p.Close()) })
	return p
}

// A driven probe has a manual clock, and polls Kafka when that moves.
type driven struct {
	*probe.Probe
	stage   *stage
	elapsed atomic.Int64
	poll    func()
}

func (s *stage) drive(options ...probe.Option) *driven {
	s.Helper()
	d, started := &driven{stage: s}, make(chan struct{})
	d.Probe = s.newProbe(append(options, probe.WithStallAfter(window), func(s *settings.Settings) {
		s.Now = func() time.Time { return time.Unix(1e9, d.elapsed.Load()) }
		s.Schedule = func(ctx context.Context, poll settings.Poll) {
			d.poll = func() {
				var leaders sync.WaitGroup
				poll(ctx, &leaders)
				leaders.Wait()
			}
			close(started)
		}
	})...)
	<-started
	return d
}

// owning returns a driven probe that has been assigned partitions by hand.
func (s *stage) owning(indexes ...int32) *driven {
	d := s.drive()
	d.Assign(s.partitions(indexes...))
	return d
}

// after moves the clock, polls once, and returns the verdict.
func (d *driven) after(elapsed time.Duration) error {
	d.elapsed.Add(int64(elapsed))
	d.poll()
	return d.Check(d.stage.Context())
}

// liveFor polls now and after each period, and requires that the probe passes every time.
func (d *driven) liveFor(total time.Duration) {
	d.stage.Helper()
	require.NoError(d.stage, d.after(0))
	for elapsed := period; elapsed <= total; elapsed += period {
		require.NoError(d.stage, d.after(period), "after %s", elapsed)
	}
}

// failsAfterWindow requires a pass until a window from now, and then a failure of that partition alone.
func (d *driven) failsAfterWindow(partition int32, reason string) {
	d.stage.Helper()
	d.liveFor(window - period)
	d.fails(period, partition, reason)
}

func (d *driven) fails(elapsed time.Duration, partition int32, reason string) {
	d.stage.Helper()
	err := d.after(elapsed)
	require.ErrorContains(d.stage, err, fmt.Sprintf("partition %s/%d: %s", d.stage.topic, partition, reason))
	require.NotContains(d.stage, err.Error(), "\n")
}

func stalled(commit string, end int) string {
	return fmt.Sprintf("stalled for 1m0s with records unread (commit %s, end %d)", commit, end)
}
