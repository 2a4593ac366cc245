package kafkatest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// CreateTopic creates a topic with one partition on each of the given brokers, and no other replicas.
func (c *Cluster) CreateTopic(t testing.TB, topic string, leaders ...int32) {
	t.Helper()
	var replicas [][]int32
	for _, leader := range leaders {
		replicas = append(replicas, []int32{leader})
	}
	c.CreateTopicWith(t, topic, nil, replicas...)
}

// CreateTopicWith creates a topic with the given configs, and one partition for each list of replicas. The first leads.
func (c *Cluster) CreateTopicWith(t testing.TB, topic string, configs map[string]string, replicas ...[]int32) {
	t.Helper()
	wanted := kmsg.CreateTopicsRequestTopic{Topic: topic, NumPartitions: -1, ReplicationFactor: -1}
	for i, ids := range replicas {
		wanted.ReplicaAssignment = append(wanted.ReplicaAssignment, kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(i), Replicas: ids})
	}
	for name, value := range configs {
		wanted.Configs = append(wanted.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, wanted)
	require.False(t, c.HasTopic(t, topic), "%q exists", topic)
	Await(t, func(ctx context.Context) error { // under ZooKeeper a deleted topic holds on to its name for a moment
		response, err := request.RequestWith(ctx, c.client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.Topics[0].ErrorCode)
	})
	for i, ids := range replicas {
		if fake, ok := c.brokers.(*fakeBrokers); ok { // it picks leaders at random
			require.NoError(t, fake.moveLeader(c, topic, int32(i), ids[0]))
			continue
		}
		Await(t, func(ctx context.Context) error { return c.led(ctx, topic, int32(i), ids[0]) })
	}
}

// AddPartition adds a partition to a topic.
func (c *Cluster) AddPartition(t testing.TB, topic string) {
	t.Helper()
	described, err := describeTopic(t.Context(), c.live()[0], topic)
	require.NoError(t, err)
	added := len(described.Partitions)
	responses, err := c.Admin().UpdatePartitions(t.Context(), added+1, topic)
	require.NoError(t, cmp.Or(err, responses.Error()))
	Await(t, func(ctx context.Context) error {
		p, err := c.partition(ctx, topic, int32(added))
		if err != nil {
			return err
		}
		return c.led(ctx, topic, int32(added), p.Leader)
	})
}

// DeleteTopic deletes a topic.
func (c *Cluster) DeleteTopic(t testing.TB, topic string) {
	t.Helper()
	_, err := c.Admin().DeleteTopic(t.Context(), topic)
	require.NoError(t, err)
	Await(t, func(context.Context) error {
		if c.HasTopic(t, topic) {
			return fmt.Errorf("%q still exists", topic)
		}
		return nil
	})
}

// HasTopic reports whether any live broker knows the topic.
func (c *Cluster) HasTopic(t testing.TB, topic string) bool {
	t.Helper()
	for _, b := range c.live() {
		var described kmsg.MetadataResponseTopic
		Await(t, func(ctx context.Context) (err error) {
			described, err = describeTopic(ctx, b, topic)
			return err
		})
		if described.ErrorCode != kerr.UnknownTopicOrPartition.Code {
			return true
		}
	}
	return false
}

// DeleteRecords moves the start of a log up to an offset, as retention does.
func (c *Cluster) DeleteRecords(t testing.TB, topic string, partition int32, start int64) {
	t.Helper()
	Await(t, func(ctx context.Context) error {
		request := kmsg.NewPtrDeleteRecordsRequest()
		request.Topics = []kmsg.DeleteRecordsRequestTopic{{
			Topic: topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Partition: partition, Offset: start}},
		}}
		p, err := c.partition(ctx, topic, partition)
		if err != nil {
			return err
		}
		response, err := request.RequestWith(ctx, c.broker(p.Leader))
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
	})
}

// End returns a partition's high watermark.
func (c *Cluster) End(t testing.TB, topic string, partition int32) (end int64) {
	t.Helper()
	Await(t, func(ctx context.Context) (err error) {
		end, err = c.end(ctx, topic, partition, readUncommitted)
		return err
	})
	return end
}

const readUncommitted, readCommitted int8 = 0, 1

func (c *Cluster) end(ctx context.Context, topic string, partition int32, isolation int8) (int64, error) {
	p, err := c.partition(ctx, topic, partition)
	if err != nil {
		return 0, err
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.IsolationLevel = isolation
	request.Topics = []kmsg.ListOffsetsRequestTopic{{
		Topic: topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{{Partition: partition, CurrentLeaderEpoch: -1, Timestamp: -1}},
	}}
	response, err := request.RequestWith(ctx, c.broker(p.Leader))
	if err != nil {
		return 0, err
	}
	answer := response.Topics[0].Partitions[0]
	return answer.Offset, kerr.ErrorForCode(answer.ErrorCode)
}

// partition describes a partition that has a leader.
func (c *Cluster) partition(ctx context.Context, topic string, partition int32) (none kmsg.MetadataResponseTopicPartition, _ error) {
	live := c.live()
	if len(live) == 0 {
		return none, errors.New("no broker is up")
	}
	described, err := describeTopic(ctx, live[0], topic)
	for _, p := range described.Partitions {
		if p.Partition == partition && p.Leader >= 0 {
			return p, nil
		}
	}
	return none, cmp.Or(err, fmt.Errorf("%s/%d has no leader", topic, partition))
}

func describeTopic(ctx context.Context, b *kgo.Broker, topic string) (kmsg.MetadataResponseTopic, error) {
	request := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}
	response, err := request.RequestWith(ctx, b)
	if err != nil {
		return kmsg.MetadataResponseTopic{}, err
	}
	return response.Topics[0], nil
}

// SetTopicConfig changes one of a topic's configs. Brokers take it up a moment later.
func (c *Cluster) SetTopicConfig(t testing.TB, topic, name, value string) {
	t.Helper()
	Await(t, func(ctx context.Context) error {
		altered, err := c.Admin().AlterTopicConfigs(ctx, []kadm.AlterConfig{{Name: name, Value: &value}}, topic)
		if err != nil {
			return err
		}
		return altered[0].Err
	})
}
