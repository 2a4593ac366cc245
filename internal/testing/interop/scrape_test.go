package interop

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// A scrape holds the value of each live series, under a key such as "status billing orders 0 stalled".
type scrape map[string]float64

// The attributes that make up a key, in its order.
var keyAttributes = []string{"group", "topic", "partition", "status", "state", "protocol", "client_id", "client_host", "reason"}

func scrapeOf(metrics pmetric.Metrics) scrape {
	s := scrape{}
	for _, resource := range metrics.ResourceMetrics().All() {
		for _, scope := range resource.ScopeMetrics().All() {
			for _, metric := range scope.Metrics().All() {
				if metric.Type() == pmetric.MetricTypeGauge {
					s.add(metric.Name(), metric.Gauge().DataPoints())
				} else {
					s.add(metric.Name(), metric.Sum().DataPoints())
				}
			}
		}
	}
	return s
}

func (s scrape) add(name string, points pmetric.NumberDataPointSlice) {
	for _, point := range points.All() {
		key := name[strings.LastIndex(name, ".")+1:]
		for _, attribute := range keyAttributes {
			if value, ok := point.Attributes().Get(attribute); ok {
				key += " " + value.AsString()
			}
		}
		if !point.Flags().NoRecordedValue() {
			s[key] = point.DoubleValue() + float64(point.IntValue())
		}
	}
}

// only returns the series whose keys start with a prefix.
func (s scrape) only(prefix string) scrape {
	some := maps.Clone(s)
	maps.DeleteFunc(some, func(key string, _ float64) bool { return !strings.HasPrefix(key, prefix) })
	return some
}

// errors returns the reasons that count above 0.
func (s scrape) errors() (reasons []string) {
	for key, count := range s.only("errors ") {
		if count > 0 {
			reasons = append(reasons, strings.TrimPrefix(key, "errors "))
		}
	}
	slices.Sort(reasons)
	return reasons
}

func (s scrape) has(wanted scrape) bool {
	for key, value := range wanted {
		if got, ok := s[key]; !ok || got != value {
			return false
		}
	}
	return true
}

// requireSeries checks that the scrape had no errors, and has all of the given series.
func (s scrape) requireSeries(t *testing.T, wanted scrape) {
	t.Helper()
	require.Empty(t, s.errors())
	require.True(t, s.has(wanted), "wanted:\n%sgot:\n%s", wanted, s)
}

func (s scrape) String() string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintln(&text, key, "=", s[key])
	}
	return text.String()
}
