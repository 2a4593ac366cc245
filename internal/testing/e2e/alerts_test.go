package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestStoppedConsumerPagesUntilItDrains(t *testing.T) {
	t.Parallel()
	prefix := kafkatest.Prefix()
	topic, indexer, bot, abandoned := prefix+"chat", prefix+"indexer", prefix+"bot", prefix+"abandoned"
	consume := func() *kafkatest.Process {
		return kafkatest.StartJava(t, kafkatest.ConsoleConsumerTool(),
			"--bootstrap-server", kafka.Addrs()[0], "--topic", topic, "--group", indexer, "--from-beginning")
	}
	stageLag(t, abandoned, topic, 50)
	keepsUp := kafka.Join(t, kafkatest.Classic, bot, topic)
	keepsUp.Commit(t, topic, 100)
	consumer := consume()
	kafka.AwaitCommit(t, indexer, topic, 0, 100)
	c := startCollector(t, "direct.yaml", kafka.Addrs(), fmt.Sprintf(
		"receivers: {kafka_lag: {collection_interval: 1s, stall_after: 4s, group_match: %s, teams: [{name: search, match: indexer}]}}", prefix))
	p := startPrometheus(t, c.addr, fastRules(t))
	// With no groups entry, it pages only because the receiver has seen it alive.
	p.query("kafka_consumer_group_members").awaitValue(t, "", labels{"group": indexer}, 1)
	p.query(lagSeries).awaitValue(t, "", labels{"group": indexer}, 0)

	require.NoError(t, consumer.Signal(syscall.SIGTERM))
	kafka.AwaitMembers(t, indexer, 0)
	kafka.Produce(t, topic, 0, kafkatest.Records{Count: 10})
	keepsUp.Commit(t, topic, 110)

	var page alert
	kafkatest.Await(t, func(ctx context.Context) error {
		alerts, err := p.alerts(ctx)
		i := slices.IndexFunc(alerts, func(a alert) bool {
			return a.State == "firing" && a.Labels["alertname"] == "KafkaConsumerStuck" && strings.Split(a.Annotations["partitions"], ",")[0] == topic+"/0 stopped at offset 100"
		})
		if i < 0 {
			return fmt.Errorf("no page names the partition: %v, %w", alerts, err)
		}
		page = alerts[i]
		return nil
	})
	assert.Equal(t, labels{"alertname": "KafkaConsumerStuck", "severity": "critical", "kafka_cluster_alias": "kafka_lag", "group": indexer, "team": "search"}, page.Labels)
	assert.Equal(t, "members_gone", page.Annotations["cause"])
	assert.Contains(t, page.Annotations["time_lag"], " on "+topic)
	p.query(lagSeries).awaitValue(t, "", labels{"group": indexer}, 10)

	consume()
	kafka.AwaitCommit(t, indexer, topic, 0, 110)

	p.query(`count(ALERTS{severity="critical"}) or vector(0)`).awaitValue(t, "", nil, 0)
	// The group that was never at work may by now have passed from one warning to the next.
	fired, err := p.query(`group by (alertname, group, severity) (present_over_time(ALERTS{alertstate="firing", group!="", alertname!="KafkaConsumerGroupAbandoned"}[1h]))`)(t.Context())
	require.NoError(t, err)
	assert.ElementsMatch(t, samples{
		{"", labels{"alertname": "KafkaConsumerStuck", "group": indexer, "severity": "critical"}, 1},
		{"", labels{"alertname": "KafkaConsumerUnconfirmed", "group": abandoned, "severity": "warning"}, 1},
	}, fired)
}
