package receiver_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// expiries returns a function that gives the nearest limit of the first group's first topic, as last reported.
func (s *stage) expiries() func() lag.Expiry {
	var report *lag.Report
	s.settings.Publish = func(r *lag.Report) { report = r }
	return func() lag.Expiry {
		expiry, known := report.Groups[0].Topics[0].Expiry.Get()
		require.True(s, known)
		return expiry
	}
}

func TestHeadroomFollowsTimestampsAndTimeLagDoesNot(t *testing.T) {
	for _, policy := range []string{"delete", "compact,delete"} {
		t.Run(policy, func(t *testing.T) {
			s := newStage(t)
			expiry := s.expiries()
			s.cluster.CreateTopicWith(t, s.prefix+"mirrored", map[string]string{"retention.ms": "604800000", "cleanup.policy": policy}, []int32{0})
			s.commit("billing", "mirrored", 0)
			s.scrape().has("retention_headroom", values{"billing/mirrored": (7 * day).Seconds()})

			s.produce("mirrored", 0, kafkatest.Records{Count: 100, At: s.ago(7*day - time.Hour), Every: time.Second, Key: []byte("k")})
			s.commit("billing", "mirrored", 50)
			for range 3 {
				r := s.after(interval)
				r.hasTimeLag("billing/mirrored/0", s.elapsed()-interval/2)
				require.InEpsilon(t, (time.Hour + 50*time.Second - s.elapsed()).Seconds(), r.value("retention_headroom", "billing/mirrored"), 0.03)
			}
			require.Equal(t, lag.ByTime, expiry().By)
			require.InDelta(t, 167.0/168, expiry().Used, 0.001)
		})
	}
}

func TestAChangedRetentionShowsWhetherOrNotItIsReadBetweenScrapes(t *testing.T) {
	for _, between := range []bool{true, false} {
		t.Run(fmt.Sprint(between), func(t *testing.T) {
			s := newStage(t)
			s.cluster.CreateTopicWith(t, s.prefix+"orders", map[string]string{"retention.ms": "604800000"}, []int32{0})
			s.commit("billing", "orders", 0)
			s.scrape().has("retention_headroom", values{"billing/orders": (7 * day).Seconds()})

			_, err := s.cluster.Admin().AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "retention.ms", Value: new("86400000")}}, s.prefix+"orders")
			require.NoError(t, err)
			kafkatest.Await(t, func(ctx context.Context) error {
				if between {
					s.scraper.ReadEnds(ctx, time.Minute)
				}
				if s.after(interval).value("retention_headroom", "billing/orders") != day.Seconds() {
					return errors.New("it has the old retention")
				}
				return nil
			})
		})
	}
}

func TestHeadroomBySize(t *testing.T) {
	const limit, perScrape, recordBytes = 2_000_000, 100, 1000
	s := newStage(t)
	expiry := s.expiries()
	s.cluster.CreateTopicWith(t, s.prefix+"sized", map[string]string{"retention.ms": "86400000", "retention.bytes": "2000000"}, []int32{0}, []int32{1})
	s.produce("sized", 1, kafkatest.Records{Count: 5000, At: s.now()}) // small records, which must not pass for the usual
	s.commit("billing", "sized", 0, 5000)
	s.scrape().lacks("retention_headroom")

	for scrapes := 1; scrapes <= 16; scrapes++ {
		s.clock.pass(interval)
		s.produce("sized", 1, kafkatest.Records{Count: perScrape, At: s.now(), Value: make([]byte, recordBytes)})
		r := s.scrape()
		if scrapes >= 2 {
			unread := float64(scrapes * perScrape * recordBytes)
			left := (limit - unread) / (perScrape * recordBytes) * interval.Seconds()
			require.InDelta(t, left, r.value("retention_headroom", "billing/sized"), interval.Seconds(), "scrape %d", scrapes)
			require.Equal(t, lag.BySize, expiry().By)
			require.InDelta(t, unread/limit, expiry().Used, 0.05)
		}
	}

	// With nothing written, only time can delete them.
	s.everyInterval(stallAfter+interval, func() { s.scrape() })
	require.Equal(t, lag.ByTime, expiry().By)
	require.InDelta(t, (day - s.elapsed()).Seconds(), s.last.value("retention_headroom", "billing/sized"), 2*interval.Seconds())
}

func TestARefusalOfSizesWithNoErrorStandsForAnHour(t *testing.T) {
	s := newFakeStage(t, "it answers as Redpanda does")
	s.cluster.CreateTopicWith(t, s.prefix+"sized", map[string]string{"retention.bytes": "2000000"}, []int32{0}, []int32{1}, []int32{2})
	s.produce("sized", 1, kafkatest.Records{Count: 10, At: s.now()})
	s.commit("billing", "sized", 0, 0, 0)
	asked := watch(s, func(_ *kmsg.DescribeLogDirsRequest, response kmsg.Response) {
		response.(*kmsg.DescribeLogDirsResponse).Dirs = []kmsg.DescribeLogDirsResponseDir{{Dir: "/data"}, {Dir: "remote://bucket"}}
	})
	s.everyInterval(time.Hour-2*interval, func() { s.scrape() })
	require.Len(t, asked(), 1)
	s.everyInterval(10*time.Minute, func() { s.scrape() })
	require.Len(t, asked(), 1)
}

// The forecast is compared with when a real broker does delete the record.
func TestHeadroomBySizeComesTrue(t *testing.T) {
	const segment, perScrape = 1 << 20, 256 << 10
	s := stageOn(t, kafkatest.NewReal(t, kafkatest.Config{Properties: map[string]string{
		"log.initial.task.delay.ms": "100", "log.retention.check.interval.ms": "100",
	}}))
	s.cluster.CreateTopicWith(t, s.prefix+"sized", map[string]string{"segment.bytes": "1048576", "retention.bytes": "4194304"}, []int32{0})
	write := func() reading {
		s.clock.pass(interval)
		s.produce("sized", 0, kafkatest.Records{Count: 64, At: s.now(), Value: make([]byte, perScrape/64)})
		return s.scrape()
	}
	s.commit("billing", "sized", 0)
	for range 8 {
		write()
	}
	s.commit("billing", "sized", 6*64)
	write()
	due := s.elapsed() + time.Duration(s.last.value("retention_headroom", "billing/sized")*float64(time.Second))
	// start waits for the broker's check, which deletes a segment of 3 writes once 16 more fill the limit.
	start := func() (offset int64) {
		kafkatest.Await(t, func(ctx context.Context) error {
			starts, err := s.cluster.Admin().ListStartOffsets(ctx, s.prefix+"sized")
			if offset = starts[s.prefix+"sized"][0].Offset; (s.cluster.End(t, s.prefix+"sized", 0)-offset)/64 >= 16+3 {
				return errors.New("no segment has gone")
			}
			return err
		})
		return offset
	}
	for start() <= 6*64 {
		if r := write(); s.elapsed() < due { // also across the deletion of the segments before the commit
			require.InDelta(t, (due - s.elapsed()).Seconds(), r.value("retention_headroom", "billing/sized"), interval.Seconds())
		}
	}
	require.GreaterOrEqual(t, s.elapsed(), due)
	require.LessOrEqual(t, s.elapsed(), due+(segment/perScrape+1)*interval)
}
