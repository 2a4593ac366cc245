package soak

import (
	"fmt"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"
)

// A scrape is what the receiver's process tells the test after each interval.
type scrape struct {
	period
	Up        bool
	Errors    map[string]int64 // by reason
	Unsettled int
	Rows      []row
	Sums      []sum
	Held      resources
}

func (s scrape) String() string {
	return fmt.Sprintf("scrape at %s (%s)", clock(s.Began), s.Ended.Sub(s.Began).Round(time.Millisecond))
}

func clock(t time.Time) string { return t.Format("15:04:05.000") }

type place struct {
	Group, Topic string
	Partition    int32
}

type row struct {
	place
	Lag     *int64
	TimeLag *time.Duration
	Status  string // empty for ok
	Commit  int64  // only to explain a wrong lag
	Lost    int64
}

type sum struct {
	Group, Topic string
	Lag          int64
}

// readScrape reads a batch as a backend would: a point that ends a series is no value.
func readScrape(metrics pmetric.Metrics, delivered time.Time) scrape {
	s := scrape{period: period{Ended: delivered}, Errors: map[string]int64{}}
	rows := map[place]int{}
	rowAt := func(at place) *row {
		if _, exists := rows[at]; !exists {
			rows[at], s.Rows = len(s.Rows), append(s.Rows, row{place: at})
		}
		return &s.Rows[rows[at]]
	}
	for _, metric := range metrics.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
		if metric.Type() != pmetric.MetricTypeGauge {
			continue
		}
		for _, point := range metric.Gauge().DataPoints().All() {
			if point.Flags().NoRecordedValue() {
				continue
			}
			text := func(key string) string {
				if value, ok := point.Attributes().Get(key); ok {
					return value.Str()
				}
				return ""
			}
			at := place{Group: text("group"), Topic: text("topic")}
			if partition, ok := point.Attributes().Get("partition"); ok {
				at.Partition = int32(partition.Int())
			}
			count, seconds := point.IntValue(), time.Duration(point.DoubleValue()*float64(time.Second))
			switch metric.Name() {
			case "kafka.consumer_group.lag":
				rowAt(at).Lag = &count
			case "kafka.consumer_group.time_lag":
				rowAt(at).TimeLag = &seconds
			case "kafka.consumer_group.offset":
				rowAt(at).Commit = count
			case "kafka.consumer_group.lost":
				rowAt(at).Lost = count
			case "kafka.consumer_group.status":
				rowAt(at).Status = text("status")
			case "kafka.consumer_group.lag_sum":
				s.Sums = append(s.Sums, sum{at.Group, at.Topic, count})
			case "kafka.lag.up":
				s.Up = count == 1
			case "kafka.lag.scrape.errors":
				if count > 0 {
					s.Errors[text("reason")] = count
				}
			case "kafka.lag.scrape.unsettled":
				s.Unsettled = int(count)
			case "kafka.lag.scrape.duration":
				s.Began = point.Timestamp().AsTime().Add(-seconds)
			}
		}
	}
	return s
}
