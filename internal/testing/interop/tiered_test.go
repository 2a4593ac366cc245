package interop

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestLookupsLeaveTheRemoteReadersToConsumers(t *testing.T) {
	const topic, partitions, records = "tiered", 400, 10
	properties, dir := kafkatest.TieredProperties(t), t.TempDir()
	classPath := dir + ":" + kafkatest.Java(t, "testdata/Compile.java", "-proc:none", "-d", dir, "testdata/StaticLoggerBinder.java")
	warnings := filepath.Join(dir, "warnings.log")
	t.Cleanup(func() {
		if log, _ := os.ReadFile(warnings); t.Failed() {
			t.Logf("the broker's last warnings:\n%s", log[max(len(log)-4000, 0):])
		}
	})
	c := kafkatest.NewReal(t, kafkatest.Config{Properties: properties, JVMFlags: []string{"-cp", classPath, "-Dwarnings.log=" + warnings}})
	rejections := func() int {
		log, err := os.ReadFile(warnings)
		require.NoError(t, err)
		return strings.Count(string(log), "RejectedExecutionException")
	}

	_, err := c.Admin().CreateTopic(t.Context(), partitions, 1, map[string]*string{"remote.storage.enable": new("true"), "local.retention.ms": new("1000")}, topic)
	require.NoError(t, err)
	client, err := kgo.NewClient(c.ClientOptions()...)
	require.NoError(t, err)
	defer client.Close()
	oldest := time.Now().Add(-time.Hour)
	var batch []*kgo.Record
	for i := range partitions * records {
		batch = append(batch, &kgo.Record{Topic: topic, Partition: int32(i / records), Timestamp: oldest.Add(time.Duration(i%records) * time.Minute)})
	}
	require.NoError(t, client.ProduceSync(t.Context(), batch...).FirstErr())
	c.Commit(t, "backfill", topic, make([]int64, partitions)...)
	kafkatest.Await(t, func(ctx context.Context) error {
		starts, err := c.Admin().ListLocalLogStartOffsets(ctx, topic)
		for _, start := range starts[topic] {
			if start.Offset < records {
				return fmt.Errorf("partition %d is not yet remote", start.Partition)
			}
		}
		return err
	})

	reading, stop := context.WithCancel(t.Context())
	var consumer sync.WaitGroup
	consumer.Go(func() {
		reads := 0
		for ; reading.Err() == nil; reads++ {
			request := kmsg.NewPtrFetchRequest()
			partition := kmsg.NewFetchRequestTopicPartition()
			partition.Partition, partition.PartitionMaxBytes = int32(reads%partitions), 1<<20
			topics, err := c.Admin().ListTopics(t.Context(), topic)
			assert.NoError(t, err)
			request.Topics = []kmsg.FetchRequestTopic{{Topic: topic, TopicID: topics[topic].ID, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
			if response, err := request.RequestWith(t.Context(), client.Broker(0)); assert.NoError(t, err) {
				assert.Zero(t, response.Topics[0].Partitions[0].ErrorCode)
				assert.NotEmpty(t, response.Topics[0].Partitions[0].RecordBatches)
			}
			time.Sleep(20 * time.Millisecond)
		}
		assert.Positive(t, reads)
	})
	const noConfigs = "metrics: {kafka.consumer_group.retention_headroom: {enabled: false}}"
	for name, yaml := range map[string]string{
		"its configs tell that the topic is tiered": "",
		"its offsets do, as Kafka 3.6 has them":     noConfigs + "\nprotocol_version: 3.6.0",
		"its offsets do":                            noConfigs,
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, nil, brokers(c.Addrs()[0]), every("8s"), yaml)
			settled := r.await(t, func(s scrape) bool { return len(s.only("time_lag ")) == partitions && s["unsettled"] == 0 })
			for key, seconds := range settled.only("time_lag ") {
				require.InDelta(t, time.Since(oldest).Seconds(), seconds, 60, key)
			}
			require.False(t, slices.ContainsFunc(r.all(), func(s scrape) bool { return len(s.errors()) > 0 }), r.said())
			t.Logf("settled in %d scrapes", r.read)
		})
	}
	t.Run("nothing has been uploaded yet", func(t *testing.T) {
		_, err := c.Admin().CreateTopic(t.Context(), partitions, 1, map[string]*string{"remote.storage.enable": new("true")}, "fresh")
		require.NoError(t, err)
		for i, record := range batch {
			batch[i] = &kgo.Record{Topic: "fresh", Partition: record.Partition, Timestamp: record.Timestamp}
		}
		require.NoError(t, client.ProduceSync(t.Context(), batch...).FirstErr())
		c.Commit(t, "newcomer", "fresh", make([]int64, partitions)...)
		start(t, nil, brokers(c.Addrs()[0]), every("8s"), noConfigs, "group_match: ^newcomer").
			await(t, func(s scrape) bool { return len(s.only("time_lag ")) == partitions && s["unsettled"] == 0 })
	})
	stop()
	consumer.Wait()
	require.Zero(t, rejections())

	// The test can fail: one request for all the partitions does overflow the queue.
	kafkatest.Await(t, func(ctx context.Context) error {
		if _, err := c.Admin().ListOffsetsAfterMilli(ctx, oldest.UnixMilli(), topic); rejections() == 0 {
			return fmt.Errorf("nothing was rejected (%w)", err)
		}
		return nil
	})
}
