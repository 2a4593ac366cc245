package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.yaml.in/yaml/v3"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// shippedTrigger returns the settings of the trigger in a file of deploy/keda.
func shippedTrigger(t *testing.T, file string) map[string]string {
	t.Helper()
	var object struct {
		Spec struct {
			Triggers []struct{ Metadata map[string]string }
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(readFile(t, deploy+"keda/"+file)), &object))
	require.Len(t, object.Spec.Triggers, 1)
	return object.Spec.Triggers[0].Metadata
}

// askAsKEDA reads a group's count from the path and the field that the shipped metrics-api trigger names.
func askAsKEDA(t *testing.T, addr, group string) func(context.Context) (int, error) {
	trigger := shippedTrigger(t, "metrics-api.yaml")
	shipped, err := url.Parse(trigger["url"])
	require.NoError(t, err)
	route := "http://" + addr + strings.Replace(shipped.Path, "notifications", url.PathEscape(group), 1)
	return func(ctx context.Context) (replicas int, err error) {
		body, err := kafkatest.Get(ctx, route)
		if err != nil {
			return 0, err
		}
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(body, &fields); err != nil {
			return 0, err
		}
		err = json.Unmarshal(fields[trigger["valueLocation"]], &replicas)
		return replicas, err
	}
}

// startReplica runs a consumer that reads up to 100 records a second, until it is stopped or the test ends.
func startReplica(t *testing.T, group, topic string) (stop func()) {
	client, err := kgo.NewClient(append(kafka.ClientOptions(),
		kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.Balancers(kgo.RangeBalancer()), kgo.HeartbeatInterval(200*time.Millisecond),
		kgo.AutoCommitInterval(200*time.Millisecond), kgo.FetchMaxWait(100*time.Millisecond))...)
	require.NoError(t, err)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for work := time.Tick(50 * time.Millisecond); !client.PollRecords(context.Background(), 5).IsClientClosed(); {
			<-work
		}
	}()
	stop = func() {
		client.Close()
		<-done
	}
	t.Cleanup(stop)
	return stop
}

func TestConsumersFollowTheCountUpAndDown(t *testing.T) {
	t.Parallel()
	const partitions, burst = 4, 1500
	prefix := kafkatest.Prefix()
	group, topic, addr := prefix+"mail/out", prefix+"mail", freeAddr()
	kafka.CreateTopic(t, topic, make([]int32, partitions)...)
	c := startCollector(t, "prometheus.yaml", kafka.Addrs(), fmt.Sprintf(`
receivers:
  kafka_lag:
    collection_interval: 1s
    group_match: %s
    http: {endpoint: %q}
    groups: [{name: %q, topics: [%s], delay_target: 6s, stall_after: 6s, scaling: {}}]`, prefix, addr, group, topic))
	desired := askAsKEDA(t, addr, group)

	var replicas []func()
	// follow keeps a trickle of records going, and as many replicas as the answer says, until the check passes.
	follow := func(check func(samples) error) {
		t.Helper()
		kafkatest.Await(t, func(ctx context.Context) error {
			for p := range int32(partitions) {
				kafka.Produce(t, topic, p, kafkatest.Records{Count: 1})
			}
			time.Sleep(100 * time.Millisecond) // which bounds the trickle
			wanted, err := desired(ctx)
			if err != nil {
				return err
			}
			if wanted != len(replicas) {
				assert.LessOrEqual(t, wanted, partitions)
				t.Logf("%s: %d replicas", time.Now().Format(time.TimeOnly), wanted)
			}
			for len(replicas) < wanted {
				replicas = append(replicas, startReplica(t, group, topic))
			}
			for ; len(replicas) > wanted; replicas = replicas[1:] {
				replicas[0]()
			}
			page, err := c.metrics(ctx)
			return errors.Join(err, check(page))
		})
	}
	members := func(count float64) func(samples) error {
		return func(s samples) error { return s.has("kafka_consumer_group_members", nil, count) }
	}
	calm := func(s samples) error {
		for _, unread := range s.of("kafka_consumer_group_lag_sum", nil) {
			if unread.value < 20 {
				return errors.Join(members(1)(s), s.has("kafka_consumer_group_desired_replicas", nil, 1))
			}
		}
		return fmt.Errorf("not caught up: %v", s.of(lagSeries, nil))
	}

	follow(func(s samples) error {
		if len(s.of("kafka_consumer_group_consume_rate_per_second", nil)) == 0 {
			return errors.New("no rate yet")
		}
		return calm(s)
	})
	for p := range int32(partitions) {
		kafka.Produce(t, topic, p, kafkatest.Records{Count: burst})
	}
	t.Logf("%s: burst", time.Now().Format(time.TimeOnly))
	follow(members(partitions))
	follow(calm)
}

func TestTheShippedQueryGivesOneCountOrNone(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)
	c := startCollector(t, "prometheus.yaml", kafka.Addrs(),
		fmt.Sprintf("receivers: {kafka_lag: {collection_interval: 1s, group_match: %s, groups: [{match: ., scaling: {lag_per_replica: 10}}]}}", name))
	count := startPrometheus(t, c.addr).query(strings.Replace(shippedTrigger(t, "prometheus.yaml")["query"], "notifications", name, 1))
	count.awaitValue(t, "", nil, 1)

	c.stop()
	count.await(t, func(s samples) error {
		if len(s) > 0 {
			return fmt.Errorf("still %v", s)
		}
		return nil
	})
}
