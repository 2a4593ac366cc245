package chart

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

var (
	commits    = flag.Int("commits", 0, "measure a pod's memory with this many commits, a multiple of 500")
	partitions = flag.Int("partitions", 10, "of each topic in that measurement: 1, 2, 5 or 10")
	topics     = flag.Int("topics", 5, "that each group reads in that measurement")
)

// Ten groups read each topic, and all are stuck, which makes the most series.
func TestAFullShardFitsItsLimit(t *testing.T) {
	if *commits == 0 {
		t.Skip("it takes minutes: add -commits")
	}
	kafka := kafkatest.New(t)
	for i := range *commits / 10 / *partitions {
		topic := fmt.Sprint("warehouse.inventory.events-", i)
		kafka.CreateTopic(t, topic, []int32{0, 1, 2, 0, 1, 2, 0, 1, 2, 0}[:*partitions]...)
		for partition := range int32(*partitions) {
			kafka.Produce(t, topic, partition, kafkatest.Records{Count: 10})
		}
		for reader := range 10 {
			kafka.Commit(t, fmt.Sprintf("inventory-projection-%d-%d", i / *topics, reader), topic, make([]int64, *partitions)...)
		}
	}
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	t.Cleanup(down.Close)

	const scraped = "prometheus: {write_timeout: 5m}" // for a busy machine
	for name, values := range map[string]string{
		"two Prometheus servers": scraped,
		"two direct readers":     "prometheus: {enabled: true}",
		"a backend that is down": "{prometheus: {enabled: false}, otlp: {enabled: true, protocol: http, endpoint: '" + down.URL + "'}}",
	} {
		t.Run(name, func(t *testing.T) {
			n := newNamespace(t, "restricted")
			s := n.sandbox(n.install(watching(kafka.Addrs()), values,
				fmt.Sprintf("receiver: {max_partitions: %d, collection_interval: 15s, groups: [{match: inventory, stall_after: 30s}]}", *commits))[0])
			began := time.Now()
			collector := s.run()
			s.await("api", "/api/v1/groups", "inventory")
			for range 6 {
				next := time.After(15 * time.Second)
				if strings.HasPrefix(values, "prometheus") {
					var scrapes errgroup.Group
					for range 2 {
						scrapes.Go(func() error { _, err := s.get(t.Context(), "metrics", "/metrics"); return err })
					}
					require.NoError(t, scrapes.Wait())
				}
				<-next
			}
			if strings.HasPrefix(values, "prometheus") {
				assert.Equal(t, *commits, strings.Count(s.await("metrics", "/metrics", ""), "\nkafka_consumer_group_lag{"))
			} else {
				assert.Contains(t, collector.output(), "sending queue is full")
			}

			peak, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(readFile(t, fmt.Sprintf("/proc/%d/status", collector.cmd.Process.Pid)))[1])
			require.NoError(t, err)
			limit, err := strconv.Atoi(strings.TrimSuffix(s.container.Resources.Limits["memory"], "Mi"))
			require.NoError(t, err)
			collector.kill()
			t.Logf("peak %d MiB of %d; CPU %s in %s, with a request of %s", peak/1024, limit,
				collector.cmd.ProcessState.UserTime()+collector.cmd.ProcessState.SystemTime(), time.Since(began), s.container.Resources.Requests["cpu"])
			assert.Less(t, peak/1024, limit)
		})
	}
}
