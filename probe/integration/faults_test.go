package integration

import (
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
	"github.com/kafkalagreceiver/kafkalagreceiver/probe"
)

func TestElectionsFailNobody(t *testing.T) {
	s := newStage(t, kafkatest.New(t), 0)
	s.produce(0, 1)
	s.cluster.Commit(t, s.group, s.topic, 1)
	p := s.owning(0)
	p.liveFor(0)
	s.cluster.MoveLeader(t, s.topic, 0, 1)
	p.liveFor(2 * window)
	s.cluster.MoveCoordinator(t, s.group)
	p.liveFor(2 * window)

	s.produce(0, 1)
	p.failsAfterWindow(0, stalled("1", 2))
}

func TestADeadLeaderFailsAfterTheWindowUnlessIgnored(t *testing.T) {
	s := newStage(t, kafkatest.New(t), 2, 1)
	s.group = s.cluster.GroupOn(t, s.group, 0)
	strict, lenient := s.owning(0, 1), s.drive(probe.WithIgnoreReadErrors())
	lenient.Assign(s.partitions(0, 1))
	strict.liveFor(0)
	s.produce(0, 1) // which the consumer cannot fetch
	lenient.liveFor(period)

	restart := s.cluster.Kill(t, 2)
	strict.failsAfterWindow(0, "its end offset could not be read for 1m0s (commit none, end 0)")
	lenient.liveFor(3 * window)
	restart()
	s.await("the probe passes", func() bool { return strict.after(0) == nil })
	lenient.liveFor(window / 2)
}

func TestAnOutageFailsAfterTheWindowUnlessIgnored(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.NewFake(t, "it stops every broker").Cluster, 0)
	lenient := s.drive(probe.WithIgnoreReadErrors())
	r := s.join(lenient.Probe, onExit(0))
	r.awaitClaims(1)

	restart := s.cluster.Kill(t, 0, 1, 2)
	strict := s.owning(0)
	strict.failsAfterWindow(0, "its committed offset could not be read for 1m0s (offsets unknown)")
	r.awaitHang(onExit(0)) // as if it were writing to Kafka
	lenient.liveFor(3 * window)

	restart()
	strict.liveFor(window)
	lenient.failsAfterWindow(0, "revoked, but")
}

func TestARefusalIsNamed(t *testing.T) {
	t.Parallel()
	fake := kafkatest.NewFake(t, "it bends answers")
	s := newStage(t, fake.Cluster, 0)
	s.produce(0, 1)
	fake.Intercept(func(x kafkatest.Exchange) {
		if fetch, ok := x.Response.(*kmsg.FetchResponse); ok {
			fetch.Topics[0].Partitions[0].ErrorCode = kerr.TopicAuthorizationFailed.Code
		}
	})
	p := s.owning(0)
	p.liveFor(window)
	p.fails(period, 0, "its next record could not be read for 1m0s (commit none, end 1): kafka server: The client is not authorized")
}

func TestAMissingTopicFailsAndIsNotCreated(t *testing.T) {
	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	s.topic += "-missing"
	s.owning(0).failsAfterWindow(0, "its ")
	assert.False(t, s.cluster.HasTopic(t, s.topic))
}

func TestAThrottledFetchIsNoFailure(t *testing.T) {
	t.Parallel()
	fake := kafkatest.NewFake(t, "it bends answers")
	s := newStage(t, fake.Cluster, 0)
	s.cluster.Begin(t, s.topic, 0, kafkatest.Records{Count: 1}).Commit(t)
	s.cluster.Commit(t, s.group, s.topic, 1)
	fake.Intercept(func(x kafkatest.Exchange) {
		if fetch, ok := x.Response.(*kmsg.FetchResponse); ok {
			fetch.ThrottleMillis, fetch.Topics = 60_000, nil
		}
	})
	s.owning(0).liveFor(2 * window)
}

func TestAnEmptyFetchIsNoProofOfAGap(t *testing.T) {
	t.Parallel()
	fake := kafkatest.NewFake(t, "it bends answers")
	s := newStage(t, fake.Cluster, 0)
	s.produce(0, 1)
	// As Kafka 3.6 answers when a read from tiered storage takes longer than the request allows.
	var remoteReadMillis atomic.Int32
	fake.Intercept(func(x kafkatest.Exchange) {
		if fetch, ok := x.Response.(*kmsg.FetchResponse); ok && x.Request.(*kmsg.FetchRequest).MaxWaitMillis < remoteReadMillis.Load() {
			fetch.Topics[0].Partitions[0].RecordBatches = []byte{}
		}
	})
	remoteReadMillis.Store(60_000)
	p := s.owning(0)
	p.liveFor(window - period)

	remoteReadMillis.Store(2000)
	p.fails(period, 0, stalled("none", 1))
}

func TestBatchesThatCompactionEmptiedAreNoRecords(t *testing.T) {
	t.Parallel()
	fake := kafkatest.NewFake(t, "it bends answers")
	s := newStage(t, fake.Cluster, 0)
	s.produce(0, 3)
	var fetches atomic.Int64
	fake.Intercept(func(x kafkatest.Exchange) {
		if fetch, ok := x.Response.(*kmsg.FetchResponse); ok {
			const headerLength, checkedFrom = 49, 21
			emptied := kmsg.RecordBatch{Length: headerLength, Magic: 2, LastOffsetDelta: 2}
			emptied.CRC = int32(crc32.Checksum(emptied.AppendTo(nil)[checkedFrom:], crc32.MakeTable(crc32.Castagnoli)))
			fetch.Topics[0].Partitions[0].RecordBatches = emptied.AppendTo(nil)
			fetches.Add(1)
		}
	})
	s.owning(0).liveFor(2 * window)
	assert.EqualValues(t, 3, fetches.Load(), "one for each offset, and none once the end is reached")
}

// This one runs on the system's clock, since it is about what the probe's own timer does while sockets hang.
func TestAHungBrokerDelaysNeitherRequestsNorOtherPartitions(t *testing.T) {
	const window = 4 * time.Second
	s := newStage(t, kafkatest.New(t), 0, 2)
	s.group = s.cluster.GroupOn(t, s.group, 0)
	s.produce(0, 1)
	s.cluster.Pause(t, 2)
	p := s.newProbe(probe.WithStallAfter(window))
	began := time.Now()
	p.Assign(s.partitions(0, 1))

	var slowest time.Duration
	shown := func(reason string) time.Duration {
		s.await(reason, func() bool {
			asked, w := time.Now(), httptest.NewRecorder()
			p.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/livez", nil))
			slowest = max(slowest, time.Since(asked))
			return w.Code == http.StatusServiceUnavailable && strings.Contains(w.Body.String(), reason)
		})
		return time.Since(began)
	}
	stall, outage := shown("/0: stalled"), shown("/1: its end offset could not be read")
	closing := time.Now()
	require.NoError(t, p.Close())
	closed := time.Since(closing)
	t.Logf("stall shown after %s, outage after %s; slowest request %s; closed in %s", stall, outage, slowest, closed)
	assert.GreaterOrEqual(t, stall, window)
	assert.Less(t, stall, window*3/2)
	assert.Less(t, outage, 2*window)
	assert.Less(t, slowest, 250*time.Millisecond)
	assert.Less(t, closed, 500*time.Millisecond)
}
