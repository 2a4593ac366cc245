package receiver_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const probes = "probes"

// kindOf names a request, and tells the uses of ListOffsets apart.
func kindOf(request kmsg.Request) string {
	offsets, ok := request.(*kmsg.ListOffsetsRequest)
	if !ok {
		return kmsg.NameForKey(request.Key())
	}
	switch offsets.Topics[0].Partitions[0].Timestamp {
	case -1:
		return "ends"
	case -2:
		return "starts"
	case -4, -5, -6:
		return "tiers"
	default:
		return probes
	}
}

// countRequests returns a function that gives the requests since its last call.
func (s *stage) countRequests() func() map[string]int {
	var mu sync.Mutex
	requests := map[string]int{}
	s.fake.Intercept(func(x kafkatest.Exchange) {
		mu.Lock()
		defer mu.Unlock()
		requests[kindOf(x.Request)]++
	})
	return func() map[string]int {
		mu.Lock()
		defer mu.Unlock()
		defer clear(requests)
		return maps.Clone(requests)
	}
}

// stageBusy has a healthy group on each broker, and returns a function that lets an interval of traffic pass.
func (s *stage) stageBusy() (pass func()) {
	s.topic("orders", 0, 1, 2)
	groups, end := []string{s.groupOn(0), s.groupOn(1), s.groupOn(2)}, int64(0)
	return func() {
		for half := range 2 {
			s.clock.pass(interval / 2)
			for partition := range int32(3) {
				s.flow("orders", partition, 10, interval/2)
			}
			if half == 0 && s.scraper != nil {
				s.scraper.ReadEnds(s.Context(), time.Minute)
			}
		}
		end += 10 * int64(interval/time.Second)
		for _, group := range groups {
			s.commit(group, "orders", end-20, end-20, end-20)
		}
	}
}

func TestAWarmScrapeIsTwoRoundTrips(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the answers are held back in the broker")
	pass := s.stageBusy()
	for range 2 {
		pass()
		s.scrape()
	}

	// No answer is given until all the requests of its round have come, so none of them can have waited for another.
	rounds := []map[string]int{
		{"Metadata": 1, "ListGroups": 3, "DescribeGroups": 3, "OffsetFetch": 3},
		{"ends": 3, "starts": 3},
	}
	var mu sync.Mutex
	round, arrived := 0, map[string]int{}
	complete, release := context.WithCancel(t.Context())
	pass()
	s.fake.Intercept(func(x kafkatest.Exchange) {
		mu.Lock()
		mine := complete
		if arrived[kindOf(x.Request)]++; round < len(rounds) && maps.Equal(arrived, rounds[round]) {
			release()
			round, arrived = round+1, map[string]int{}
			complete, release = context.WithCancel(t.Context())
		}
		mu.Unlock()
		<-mine.Done()
	})
	r := s.scrape()
	defer release()
	require.Equal(t, len(rounds), round)
	require.Empty(t, arrived)
	require.Len(t, r.live["time_lag"], 9)
	for key := range r.live["time_lag"] {
		require.InDelta(t, 2, r.value("time_lag", key), 0.2)
	}
}

func TestWhatIsNewAppearsInTheNextScrape(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 10)
	s.commit("billing", "orders", 4)
	s.scrape()
	s.after(interval)

	s.cluster.AddPartition(t, s.prefix+"orders")
	s.topic("clicks", 1)
	s.fill("clicks", 20)
	s.commit("billing", "clicks", 5)
	s.commit("search", "clicks", 1)
	s.after(interval).has("lag", values{"billing/orders/0": 6, "billing/orders/1": 0, "billing/clicks/0": 15, "search/clicks/0": 19})
}

func TestRequestsDoNotGrowWithGroups(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the requests are counted in the broker")
	requests := s.countRequests()
	s.topic("orders", 0, 1, 2)
	for partition := range int32(3) {
		s.flow("orders", partition, 100, time.Minute)
	}

	var groups []string
	// count returns the requests of a receiver's first two scrapes, with that many healthy groups at various commits.
	count := func(total int) map[string]int {
		for i := len(groups); i < total; i++ {
			groups = append(groups, s.cluster.GroupOn(t, fmt.Sprint(s.prefix, i, "-"), int32(i%3))[len(s.prefix):])
			commit := int64(5999 - i%400)
			s.commit(groups[i], "orders", commit, commit, commit)
		}
		fresh := s.anotherReceiver()
		for range 2 {
			require.Len(t, fresh.scrape().live["time_lag"], 3*total)
		}
		return requests()
	}
	few := count(10)
	require.Equal(t, few, count(1000))
}

func TestMetricsThatAreOffSaveTheirRequests(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the requests are counted in the broker")
	m := &s.settings.Metrics.Metrics
	for _, enabled := range []*bool{
		&m.KafkaConsumerGroupTimeLag.Enabled, &m.KafkaConsumerGroupTimeLagMax.Enabled, &m.KafkaConsumerGroupRetentionHeadroom.Enabled,
		&m.KafkaConsumerGroupStatus.Enabled, &m.KafkaConsumerGroupOwner.Enabled, &m.KafkaConsumerGroupPartitions.Enabled,
		&m.KafkaConsumerGroupCatchUpTime.Enabled, &m.KafkaTopicIdleTime.Enabled, &m.KafkaConsumerGroupSeverity.Enabled,
		&m.KafkaConsumerGroupIncident.Enabled, &m.KafkaConsumerGroupCommitPeriod.Enabled, &m.KafkaConsumerGroupLateTime.Enabled,
		&m.KafkaTopicSeverity.Enabled, &m.KafkaTopicIncident.Enabled,
	} {
		*enabled = false
	}
	pass, requests := s.stageBusy(), s.countRequests()
	s.topic("payments", 0)
	s.begin("payments", 0, 10).Commit(t)
	s.commit("ledger", "payments", 10)

	for range 3 {
		pass()
		r := s.scrape()
		require.Len(t, r.live["lag"], 10)
		require.Zero(t, r.value("lag", "ledger/payments/0"), "a marker is still not lag")
		sent := requests()
		require.NotContains(t, sent, probes)
		require.NotContains(t, sent, "DescribeConfigs")
	}
}

func TestRetentionIsReadInTurnsAndAChangeArrivesWithinEightScrapes(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the requests are counted in the broker")
	const topics = 100
	var names []string
	for i := range topics {
		names = append(names, fmt.Sprint("topic-", i))
		s.cluster.CreateTopicWith(t, s.prefix+names[i], map[string]string{"retention.ms": "1000000"}, []int32{0})
		s.commit("billing", names[i], 0)
	}
	headrooms := func(r reading) []float64 {
		require.Len(t, r.live["retention_headroom"], topics)
		return slices.Compact(slices.Sorted(maps.Values(r.live["retention_headroom"])))
	}
	require.Equal(t, []float64{1000}, headrooms(s.scrape()))

	_, err := s.cluster.Admin().AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "retention.ms", Value: new("2000000")}}, s.names(names)...)
	require.NoError(t, err)
	for range 7 {
		require.Equal(t, []float64{1000, 2000}, headrooms(s.after(interval)))
	}
	require.Equal(t, []float64{2000}, headrooms(s.after(interval)))
}

func TestOnALargeClusterHealthyGroupsCostNoProbes(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the requests are counted in the broker")
	pass, requests := s.stageBusy(), s.countRequests()
	s.topic("wide", make([]int32, 500)...)
	s.commit("archive", "wide", 0)
	pass()
	s.scrape()
	requests()

	for range 3 {
		pass()
		r := s.scrape()
		require.NotContains(t, requests(), probes)
		require.Zero(t, r.value("kafka.lag.scrape.unsettled", ""))
		require.InDelta(t, 2, r.value("time_lag_max", s.groupOn(0)+"/orders"), 0.2)
	}
}
