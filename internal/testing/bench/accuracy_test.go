package bench

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/sim"
	"github.com/kafkalagreceiver/kafkalagreceiver/receiver"
)

const (
	past, watched = 4 * time.Hour, 75 * time.Minute
	trailers      = 20 // groups, from 2 s to 3 h behind
	rateWindow    = 5 * time.Minute
)

// arrivals are the times of a log's records, past and future, from when the receiver starts.
type arrivals []time.Duration

func (a arrivals) end(at time.Duration) int {
	end, _ := slices.BinarySearch(a, at)
	return end
}

// bursts draws runs of records. Each call of next gives a run's size, its length and the time to the next one.
func bursts(next func() (records int, length, gap time.Duration)) (log arrivals) {
	for at := -past; at < watched; {
		records, length, gap := next()
		for i := range records {
			log = append(log, (at + length*time.Duration(i)/time.Duration(records)).Truncate(time.Millisecond))
		}
		at += length + gap
	}
	return log
}

func drawLogs(r *rand.Rand) map[string]arrivals {
	return map[string]arrivals{
		"steady": bursts(func() (int, time.Duration, time.Duration) { return 4 + r.IntN(3), time.Second, 0 }),
		"bursty": bursts(func() (int, time.Duration, time.Duration) {
			return 1 + r.IntN(500), 2 * time.Second, time.Duration(r.ExpFloat64() * float64(40*time.Second))
		}),
		"hourly": bursts(func() (int, time.Duration, time.Duration) { return 20_000, 2 * time.Minute, 58 * time.Minute }),
	}
}

func trailersDelay(group int) time.Duration {
	return time.Duration(float64(2*time.Second) * math.Pow(5400, float64(group)/(trailers-1)))
}

// A score counts the partitions with unread records, the values given for them, and those within tolerance.
type score struct{ asked, given, right int }

// add reports whether a value was given, and is wrong.
func (s *score) add(value time.Duration, given bool, truth time.Duration) (wrong bool) {
	if s.asked++; given {
		s.given++
		if (value - truth).Abs() <= lag.Tolerance(sim.DelayTarget, truth) {
			s.right++
			return false
		}
	}
	return given
}

func (s *score) cells() []string {
	percent := func(a, b int) string { return fmt.Sprintf("%.1f%%", 100*float64(a)/float64(max(b, 1))) }
	return []string{percent(s.given, s.asked), percent(s.right, s.given)}
}

// TestAccuracy plays hours on a manual clock. One receiver watches throughout, and a new one starts every two minutes.
func TestAccuracy(t *testing.T) {
	s := newStage(t)
	logs := drawLogs(rand.New(rand.NewPCG(1, 0)))
	topics := slices.Sorted(maps.Keys(logs))
	s.createTopics(1, topics...)

	origin, now := time.Now().Truncate(time.Second), time.Duration(0)
	clock := func() lag.Moment { return lag.Moment{Wall: origin.Add(now), Monotonic: now} }
	scores := map[[2]string]*score{}
	grade := func(method string, valueOf func(topic string, group, commit int) (time.Duration, bool)) {
		for topic, log := range logs {
			key := [2]string{topic, method}
			scores[key] = cmp.Or(scores[key], &score{})
			for group := range trailers {
				if commit := log.end(now - trailersDelay(group)); commit < log.end(now) {
					value, given := valueOf(topic, group, commit)
					if truth := now - log[commit]; scores[key].add(value, given, truth) && method != "lag / rate" {
						t.Logf("%s, %s, at %s: group %d has waited %s, not %s", topic, method, now, group, truth, value)
					}
				}
			}
		}
	}

	warm := s.newScraper(clock)
	for before := -past; now < watched; before, now = now, now+interval {
		s.play(logs, origin, before, now)
		if timeLags := s.timeLags(warm); now > 0 {
			grade("warm", timeLags)
		}
		if now%(2*time.Minute) == 0 {
			grade("cold", s.timeLags(s.newScraper(clock)))
		}
		grade("lag / rate", func(topic string, _, commit int) (time.Duration, bool) {
			end := logs[topic].end(now)
			produced := end - logs[topic].end(now-rateWindow)
			return rateWindow * time.Duration(end-commit) / time.Duration(max(produced, 1)), produced > 0
		})
	}

	results := newTable(t, "log", "method", "backlogs", "given", "of those, within tolerance")
	for _, topic := range topics {
		for _, method := range []string{"cold", "warm", "lag / rate"} {
			score := scores[[2]string{topic, method}]
			results.add(append([]string{topic, method, fmt.Sprint(score.asked)}, score.cells()...)...)
			if method != "lag / rate" {
				assert.GreaterOrEqual(t, float64(score.right)/float64(score.given), 0.99, "%s, %s", topic, method)
			}
		}
	}
}

// play writes the records of a span, and moves the groups on.
func (s *stage) play(logs map[string]arrivals, origin time.Time, from, to time.Duration) {
	var records []*kgo.Record
	for topic, log := range logs {
		for _, at := range log[log.end(from):log.end(to)] {
			records = append(records, &kgo.Record{Topic: topic, Timestamp: origin.Add(at)})
		}
	}
	require.NoError(s, s.client.ProduceSync(s.Context(), records...).FirstErr())
	s.commitAll(trailers, func(group int) (offsets kadm.Offsets) {
		for topic, log := range logs {
			offsets.AddOffset(topic, 0, int64(log.end(to-trailersDelay(group))), -1)
		}
		return offsets
	})
}

func (s *stage) newScraper(clock lag.Clock) *receiver.Scraper {
	scraper := receiver.NewScraper(receivertest.NewNopSettings(metadata.Type), receiver.Settings{
		Interval: interval, Timeout: interval * 4 / 5, Selection: sim.Defaults(), InspectRecords: true,
		Kafka:   kafka.Settings{Brokers: s.cluster.Addrs(), ClientID: "bench", DialTimeout: interval},
		Metrics: metadata.NewDefaultMetricsBuilderConfig(), Clock: clock,
	})
	s.Cleanup(func() { require.NoError(s, scraper.Shutdown(context.Background())) })
	return scraper
}

// timeLags scrapes, and returns a way to look its time lags up.
func (s *stage) timeLags(scraper *receiver.Scraper) func(topic string, group, commit int) (time.Duration, bool) {
	metrics, err := scraper.ScrapeMetrics(s.Context())
	require.NoError(s, err)
	values := map[[2]string]time.Duration{}
	eachPoint(metrics, func(name string, point pmetric.NumberDataPoint) {
		if name == "kafka.consumer_group.time_lag" {
			topic, _ := point.Attributes().Get("topic")
			group, _ := point.Attributes().Get("group")
			values[[2]string{topic.Str(), group.Str()}] = time.Duration(point.DoubleValue() * float64(time.Second))
		}
	})
	return func(topic string, group, _ int) (time.Duration, bool) {
		value, given := values[[2]string{topic, groupName(group)}]
		return value, given
	}
}
