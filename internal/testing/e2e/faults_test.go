package e2e

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestKafkaGoesAwayAndComesBack(t *testing.T) {
	const failures = "kafka_lag_scrape_failures_total"
	name := kafkatest.Prefix()
	stageLag(t, name, name, 70)
	before := startCollector(t, "prometheus.yaml", kafka.Addrs(), watching(name))
	before.metrics.awaitValue(t, lagSeries, nil, 70)

	restart := kafka.Kill(t, 0)

	page, err := before.metrics(t.Context())
	require.NoError(t, err)
	failed := page.of(failures, nil)[0].value
	page = before.metrics.await(t, func(s samples) error {
		if now := s.of(failures, nil); len(now) == 0 || now[0].value < failed+2 {
			return fmt.Errorf("two more scrapes have not failed: %v", now)
		}
		return nil
	})
	require.NoError(t, page.has("kafka_lag_up", nil, 0))
	for _, series := range []string{"lag", "lag_sum", "lag_max", "time_lag_seconds", "time_lag_max_seconds", "members"} {
		assert.Empty(t, page.of("kafka_consumer_group_"+series, nil), "unknown is not the last value")
	}

	during := startCollector(t, "prometheus.yaml", kafka.Addrs(), watching(name))
	during.metrics.awaitValue(t, "kafka_lag_up", nil, 0)

	restart()

	for _, c := range []*collector{before, during} {
		c.metrics.await(t, func(s samples) error { return errors.Join(s.has(lagSeries, nil, 70), s.has("kafka_lag_up", nil, 1)) })
	}
}

func TestSIGTERMInterruptsAScrapeOfAHungBroker(t *testing.T) {
	t.Parallel()
	fake := startFake(t)
	asked := make(chan struct{})
	tell := sync.OnceFunc(func() { close(asked) })
	fake.ControlKey(kmsg.ListGroups.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		tell()
		return nil, nil, true // taken, and never answered
	})
	c := startCollector(t, "prometheus.yaml", fake.ListenAddrs(), "receivers: {kafka_lag: {collection_interval: 1h, stall_after: 3h, dial_timeout: 30m}}")
	select {
	case <-asked:
	case <-time.After(kafkatest.Patience):
		t.Fatal("no scrape began")
	}

	assert.Zero(t, c.stop(), "exit code")
}
