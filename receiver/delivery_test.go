package receiver_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

func TestSeriesAreEndedAgainUntilThePipelineTakesAScrape(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("early", "orders", 10)
	s.commit("late", "orders", 20)
	s.commit("back", "orders", 30)
	s.start()
	full := errors.New("the queue is full")
	endedLags := func(answer error) values {
		s.clock.pass(interval)
		metrics, err := s.scraper.ScrapeMetrics(t.Context())
		require.NoError(t, err)
		r := reading{T: t, metrics: metrics}
		r.parse(s.prefix, s.settings.Alias)
		require.Equal(t, answer, s.scraper.Through(consumertest.NewErr(answer)).ConsumeMetrics(t.Context(), metrics))
		return r.ended["lag"]
	}
	require.Empty(t, endedLags(nil))

	s.cluster.DeleteGroup(t, s.prefix+"early")
	s.cluster.DeleteGroup(t, s.prefix+"back")
	require.Equal(t, values{"early/orders/0": 90, "back/orders/0": 70}, endedLags(full))
	require.Equal(t, values{"early/orders/0": 90, "back/orders/0": 70}, endedLags(full))

	s.cluster.DeleteGroup(t, s.prefix+"late")
	s.commit("back", "orders", 40)
	require.Equal(t, values{"early/orders/0": 90, "late/orders/0": 80}, endedLags(nil))
	require.Empty(t, endedLags(nil))
}

func TestVeryLongNamesAreCutAndStayApart(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	whole, long := strings.Repeat("a", 512-len(s.prefix)), strings.Repeat("€", 5000)
	s.commit(whole, "orders", 10)
	s.commit(long+"1", "orders", 20)
	s.commit(long+"2", "orders", 30)

	r := s.scrape()
	require.EqualValues(t, 90, r.value("lag", whole+"/orders/0"))
	require.ElementsMatch(t, []float64{90, 80, 70}, slices.Collect(maps.Values(r.live["lag"])))
	eachPoint(r.metrics, func(name string, point pmetric.NumberDataPoint) {
		for _, value := range point.Attributes().All() {
			require.LessOrEqual(t, len(value.Str()), 512, name)
			require.True(t, utf8.ValidString(value.Str()), name)
		}
	})
}

func TestOnlySumsHaveAStartTime(t *testing.T) {
	starts := map[string]bool{}
	eachPoint(newStage(t).scrape().metrics, func(name string, point pmetric.NumberDataPoint) { starts[name] = point.StartTimestamp() != 0 })
	require.Subset(t, starts, map[string]bool{"kafka.lag.up": false, "kafka.lag.scrape.failures": true})
}
