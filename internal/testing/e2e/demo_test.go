package e2e

import (
	"fmt"
	"maps"
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// startDemo runs what `make run` does.
func startDemo(t *testing.T, addr string, env ...string) *process {
	t.Helper()
	return start(t, append([]string{"METRICS_ENDPOINT=" + addr, "STATUS_ENDPOINT=" + freeAddr()}, env...), demoBinary, collectorBinary, deploy+"collector/direct.yaml")
}

// demoStatuses counts partitions by group, topic and status.
var demoStatuses = map[string]float64{
	"checkout orders ok":                3,
	"indexer orders ok":                 2,
	"indexer orders stalled":            1,
	"reports orders ok":                 3,
	"shipping orders ok":                2,
	"shipping orders stalled":           1,
	"enricher orders stalled":           3,
	"invoicer orders stopped":           3,
	"notifier orders stalled":           3,
	"sampler traces falling_behind":     1,
	"billing orders stopped":            3,
	"audit orders uncommitted":          3,
	"recommender clicks falling_behind": 1,
	"archiver clicks behind":            1,
	"backfill clicks catching_up":       1,
	"mailer clicks unsubscribed":        1,
	"mailer orders ok":                  3,
	"ledger payments blocked":           1,
	"warehouse stock ok":                1,
	"refunder refunds ok":               1,
	"analytics sensors data_lost":       1,
}

func awaitDemoStatuses(t *testing.T, addr string) {
	t.Helper()
	exporter(addr).await(t, func(page samples) error {
		have := map[string]float64{}
		for _, s := range page.of("kafka_consumer_group_partitions", nil) {
			if s.value > 0 {
				have[s.labels["group"]+" "+s.labels["topic"]+" "+s.labels["status"]] = s.value
			}
		}
		if !maps.Equal(have, demoStatuses) {
			return fmt.Errorf("the statuses are %v", have)
		}
		return nil
	})
}

func awaitDemoCauses(t *testing.T, addr string) {
	t.Helper()
	want := map[string]string{
		"indexer": "stuck poison_record", "shipping": "stuck member_hung", "enricher": "stuck all_hung", "audit": "stuck all_hung",
		"invoicer": "stuck members_gone", "notifier": "stuck rebalance_loop", "ledger": "blocked open_transaction", "sampler": "data_at_risk unknown",
		"analytics": "unconfirmed unknown", "billing": "unconfirmed unknown", // never seen at work, so they warn
	}
	exporter(addr).await(t, func(page samples) error {
		have := map[string]string{}
		for _, s := range page.of("kafka_consumer_group_incident", nil) {
			have[s.labels["group"]] = s.labels["kind"] + " " + s.labels["cause"]
		}
		if !maps.Equal(have, want) {
			return fmt.Errorf("the incidents are %v", have)
		}
		if periods := page.of("kafka_consumer_group_commit_period_seconds", labels{"group": "reports"}); len(periods) == 0 || periods[0].value < 8 {
			return fmt.Errorf("the job's period is %v", periods)
		}
		return nil
	})
}

func TestDemoShowsItsStatusesAndStopsWhole(t *testing.T) {
	t.Parallel()
	addr := freeAddr()
	demo := startDemo(t, addr)

	awaitDemoStatuses(t, addr)

	assert.Contains(t, demo.output(t), "http://"+addr+"/metrics")
	printed := regexp.MustCompile(`The status page is at (\S+)`).FindStringSubmatch(demo.output(t))
	require.NotNil(t, printed)
	page, err := kafkatest.Get(t.Context(), printed[1]+"?group=indexer")
	require.NoError(t, err)
	assert.Contains(t, string(page), "1 stalled, 2 ok")
	assert.Regexp(t, `<path class="first" d="M[^"]*L`, string(page))
	awaitDemoCauses(t, addr)
	exporter(addr).awaitValue(t, "kafka_topic_incident", labels{"topic": "stock", "kind": "silent"}, 1)
	exporter(addr).awaitValue(t, "kafka_topic_incident", labels{"topic": "refunds.DLT", "kind": "dead_letters", "team": "finance"}, 1)
	assert.Zero(t, demo.stop(), "exit code")
	_, err = exporter(addr)(t.Context())
	assert.Error(t, err, "the collector outlived the demo")
}

func TestDemoWatchesGivenBrokersWithNormalWindows(t *testing.T) {
	t.Parallel()
	name, addr := kafkatest.Prefix(), freeAddr()
	stageLag(t, name, name, 7)

	startDemo(t, addr, "KAFKA_BROKERS="+strings.Join(kafka.Addrs(), ","))

	exporter(addr).awaitValue(t, lagSeries, labels{"group": name}, 7)
	exporter(addr).awaitValue(t, "kafka_consumer_group_delay_target_seconds", labels{"group": name}, 60)
}

func TestDemoSaysThatItsPortIsTaken(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()

	for _, variable := range []string{"METRICS_ENDPOINT", "STATUS_ENDPOINT"} {
		demo := startDemo(t, freeAddr(), variable+"="+taken.Addr().String())

		assert.Equal(t, 1, demo.wait(), "exit code")
		assert.Contains(t, demo.output(t), taken.Addr().String()+": bind: address already in use")
		assert.Contains(t, demo.output(t), variable+"=")
	}
}
