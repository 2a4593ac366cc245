package receiver_test

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/golden"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/pdatatest/pmetrictest"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func TestWholeScrape(t *testing.T) {
	const file = "testdata/scrape.yaml"
	s := newStage(t)
	s.cluster.CreateTopicWith(t, s.prefix+"orders", map[string]string{"retention.ms": "86400000"}, []int32{0}, []int32{1})
	s.expect("persister", "orders")
	m := s.join("billing", "orders")
	m.commit(0, 0)
	s.scrape()
	s.everyInterval(stallAfter+time.Minute, func() {
		s.flow("orders", 0, 10, interval)
		s.flow("orders", 1, 2, interval)
		m.commit(10*s.seconds(), 0)
		s.scrape()
	})

	got := s.last.metrics
	eachPoint(got, func(_ string, point pmetric.NumberDataPoint) {
		for _, value := range point.Attributes().All() {
			if short, ok := strings.CutPrefix(value.Str(), s.prefix); ok {
				value.SetStr(short)
			} else if value.Str() == m.ClientID {
				value.SetStr("billing-1")
			} else if strings.HasPrefix(value.Str(), "127.0.0.1:") { // the fake's spelling of a client's host
				value.SetStr("/127.0.0.1")
			}
		}
	})
	if *update {
		require.NoError(t, golden.WriteMetricsToFile(file, got))
	}
	want, err := golden.ReadMetrics(file)
	require.NoError(t, err)
	require.NoError(t, pmetrictest.CompareMetrics(want, got,
		pmetrictest.IgnoreTimestamp(), pmetrictest.IgnoreStartTimestamp(),
		pmetrictest.IgnoreMetricsOrder(), pmetrictest.IgnoreMetricDataPointsOrder(),
		pmetrictest.IgnoreMetricValues("kafka.lag.scrape.duration", "kafka.lag.start_time")))
}

func TestHealthyPartitionCostsThreeSeries(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 10)
	s.join("billing", "orders").commit(10)

	var names []string
	eachPoint(s.scrape().metrics, func(name string, point pmetric.NumberDataPoint) {
		if _, ok := point.Attributes().Get("partition"); ok {
			names = append(names, name)
		}
	})
	require.ElementsMatch(t, []string{"lag", "time_lag", "drain_time"}, names)
}

func TestOffsetsOnRequest(t *testing.T) {
	s := newStage(t)
	s.settings.Metrics.Metrics.KafkaConsumerGroupOffset.Enabled = true
	s.settings.Metrics.Metrics.KafkaPartitionCurrentOffset.Enabled = true
	s.settings.Metrics.Metrics.KafkaPartitionOldestOffset.Enabled = true
	s.settings.Metrics.Metrics.KafkaConsumerGroupLag.Enabled = false
	s.topic("orders", 0, 1)
	s.topic("unread", 0)
	s.fill("orders", 100, 50)
	s.deleteRecords("orders", 0, 20)
	s.commit("billing", "orders", 30, kafkatest.Skip)

	r := s.scrape()
	r.has("offset", values{"billing/orders/0": 30})
	r.has("kafka.partition.current_offset", values{"orders/0": 100, "orders/1": 50})
	r.has("kafka.partition.oldest_offset", values{"orders/0": 20, "orders/1": 0})
	r.has("lag_sum", values{"billing/orders": 120})
	r.lacks("lag")

	s.cluster.DeleteGroup(t, s.prefix+"billing")
	require.NotContains(t, s.after(interval).ended, "lag")
}

func TestSeriesAreEndedOnce(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	m := s.join("billing", "orders")
	m.commit(10)
	s.scrape()
	s.after(stallAfter)

	m.Leave(t)
	s.cluster.DeleteGroup(t, s.prefix+"billing")
	ended := s.after(interval).ended
	require.Equal(t, values{"billing/orders/0": 90}, ended["lag"])
	require.Equal(t, values{"billing": 1}, ended["members"])
	require.Equal(t, values{"billing/orders/0/stalled": 0}, ended["status"])
	require.Equal(t, values{"billing/orders/0/" + m.ClientID: 0}, ended["owner"])
	require.Equal(t, values{"billing/stable/classic/false": 0}, ended["state"])
	require.Equal(t, values{"billing/orders/ok": 0, "billing/orders/unknown": 0, "billing/orders/stalled": 0}, ended["partitions"])
	require.Empty(t, s.after(interval).ended)
}
