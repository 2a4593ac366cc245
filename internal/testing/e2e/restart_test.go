package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

type groupJSON struct {
	Status   string
	Severity int
	Incident *struct {
		Kind  string
		Since time.Time
	}
	Topics []struct{ Partitions []struct{ Since time.Time } }
}

// awaitGroup returns the first answer about a group that passes the check.
func awaitGroup(t *testing.T, page, name string, check func(groupJSON) bool) (group groupJSON) {
	t.Helper()
	kafkatest.Await(t, func(ctx context.Context) error {
		body, err := kafkatest.Get(ctx, "http://"+page+"/api/v1/groups/"+name)
		if err != nil {
			return err
		}
		group = groupJSON{}
		if err := json.Unmarshal(body, &group); err != nil || !check(group) {
			return fmt.Errorf("the group is %s (%w)", body, err)
		}
		return nil
	})
	return group
}

func TestAPageLastsThroughKillsAndAReload(t *testing.T) {
	t.Parallel()
	name, page, metrics, storage := kafkatest.Prefix(), freeAddr(), freeAddr(), t.TempDir()
	stageLag(t, name, name, 10)
	// A clock may be saved only once a minute, which is longer than this window. An earlier incident saves it sooner.
	kafka.Commit(t, name+"earlier", name, 90)
	run := func() *process {
		return start(t, []string{"KAFKA_BROKERS=" + kafka.Addrs()[0], "METRICS_ENDPOINT=" + metrics, "TELEMETRY_PORT=" + freePort(), "STORAGE_DIR=" + storage},
			collectorBinary, "--config", deploy+"collector/direct.yaml", "--config", fmt.Sprintf(`yaml:receivers: {kafka_lag: {
initial_delay: 0s, collection_interval: 1s, group_match: %s, http: {endpoint: %q}, external_url: "https://lag.example.com/a",
groups: [{name: %[1]s, stall_after: 15s}, {name: %[1]searlier, stall_after: 3s, page: false}]}}`, name, page))
	}
	kill := func(p *process) {
		require.NoError(t, p.cmd.Process.Kill())
		p.wait()
	}
	p := startPrometheus(t, metrics, patientRules(t))
	collector := run()

	before := awaitGroup(t, page, name, func(g groupJSON) bool { return g.Status == "stopped" })
	require.Less(t, before.Severity, 2, "the page comes a third of the window later")
	kill(collector)
	collector = run()

	paged := awaitGroup(t, page, name, func(g groupJSON) bool { return g.Severity == 2 })
	require.Equal(t, "stuck", paged.Incident.Kind)
	assert.WithinDuration(t, before.Topics[0].Partitions[0].Since, paged.Topics[0].Partitions[0].Since, 2*time.Second, "the stall's clock began again")
	firing := `ALERTS{alertname="KafkaConsumerStuck", alertstate="firing", severity="critical"}`
	activeSince := func() float64 {
		p.query(firing).awaitValue(t, "", labels{"group": name}, 1)
		starts, err := p.query(`ALERTS_FOR_STATE{alertname="KafkaConsumerStuck", severity="critical"}`)(t.Context())
		require.NoError(t, err)
		require.Len(t, starts, 1)
		return starts[0].value
	}
	assertStillPaged := func(when string) {
		first := awaitGroup(t, page, name, func(groupJSON) bool { return true })
		require.Equal(t, 2, first.Severity, when)
		assert.Equal(t, paged.Incident.Kind, first.Incident.Kind, when)
		assert.Equal(t, paged.Incident.Since, first.Incident.Since, when)
		assert.NotContains(t, collector.output(t), "has an incident, ", when)
	}
	since := activeSince()
	p.query("kafka_consumer_group:incident").awaitValue(t, "", labels{"url": "https://lag.example.com/a/?group=" + name}, 1)

	kill(collector)
	p.query(`up`).awaitValue(t, "", nil, 0)
	collector = run()
	assertStillPaged("after SIGKILL")

	require.NoError(t, collector.cmd.Process.Signal(syscall.SIGHUP))
	awaitText(t, collector.log, "Everything is ready", 2)
	assertStillPaged("after a reload")

	p.query(`min_over_time(kafka_consumer_group_severity[1s]) and count_over_time(kafka_consumer_group_severity[2s]) > 2`).awaitValue(t, "", labels{"group": name}, 2)
	assert.Equal(t, since, activeSince(), "the alert resolved and fired again")
	p.query(`count(count_over_time(ALERTS{severity="critical", group!=""}[1h]))`).awaitValue(t, "", nil, 1)
}
