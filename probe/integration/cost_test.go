package integration

import (
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
	"github.com/kafkalagreceiver/kafkalagreceiver/probe"
)

func TestWhatALookCosts(t *testing.T) {
	t.Parallel()
	fake := kafkatest.NewFake(t, "it counts requests")
	s := newStage(t, fake.Cluster, 0, 0, 0, 1, 1, 1)
	p := s.owning(0, 1, 2, 3, 4, 5)
	p.liveFor(0)

	var mu sync.Mutex
	requests := map[string]int{}
	fake.Intercept(func(x kafkatest.Exchange) {
		mu.Lock()
		defer mu.Unlock()
		requests[kmsg.NameForKey(x.Request.Key())]++
	})
	spent := func() map[string]int {
		mu.Lock()
		defer mu.Unlock()
		defer clear(requests)
		return maps.Clone(requests)
	}

	for range 1000 {
		require.NoError(t, p.Check(t.Context()))
	}
	assert.Empty(t, spent())
	p.liveFor(0)
	assert.Equal(t, map[string]int{"OffsetFetch": 1, "ListOffsets": 4}, spent())

	s.produce(0, 1)
	p.liveFor(4 * period)
	assert.Equal(t, map[string]int{"OffsetFetch": 5, "ListOffsets": 20, "DescribeGroups": 4, "Fetch": 1}, spent())

	// A connection that the broker closed for being idle costs no poll.
	fake.CloseConnections()
	p.liveFor(5 * period)
	p.fails(period, 0, stalled("none", 1))
}

func TestCloseLeavesNothingAndTheConfigIsUntouched(t *testing.T) {
	fake := kafkatest.NewFake(t, "it counts connections")
	s := newStage(t, fake.Cluster, 0, 1, 2)
	s.group = s.cluster.GroupOn(t, s.group, 0)
	s.cluster.Pause(t, 2)
	before, others := *s.config, goleak.IgnoreCurrent()

	p := s.newProbe(probe.WithStallAfter(time.Hour))
	p.Assign(s.partitions(0, 1, 2))
	s.await("the probe is connected to every broker", func() bool {
		open, _ := fake.Connections()
		return open == 3
	})
	require.NoError(t, p.Close())
	require.ErrorIs(t, p.Check(t.Context()), probe.ErrClosed)
	goleak.VerifyNone(t, others)
	open, _ := fake.Connections()
	assert.Zero(t, open)

	assert.Equal(t, before.Net, s.config.Net)
	assert.Equal(t, before.Consumer, s.config.Consumer)
	assert.Same(t, before.MetricRegistry, s.config.MetricRegistry)
}

func TestTheServiceKeepsItsMetrics(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	client, err := sarama.NewClient(s.brokers, s.config)
	require.NoError(t, err)
	defer client.Close()
	meter := s.config.MetricRegistry.Get("request-rate")
	require.NotNil(t, meter)

	p := s.owning(0)
	p.liveFor(0)
	require.NoError(t, p.Close())
	assert.Same(t, meter, s.config.MetricRegistry.Get("request-rate"))
}
