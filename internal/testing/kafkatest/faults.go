package kafkatest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kill ends brokers without warning. On real Kafka broker 0 is the controller too, unless [Config] asks for more of them.
// The function that it returns restarts them; it is also called when the test ends.
func (c *Cluster) Kill(t testing.TB, ids ...int32) (restart func()) {
	t.Helper()
	return c.takeDown(t, ids, c.brokers.kill, c.brokers.restart)
}

// Stop shuts a real broker down as an upgrade does, so that it hands its partitions over first.
// The function that it returns restarts it; it is also called when the test ends.
func (c *Cluster) Stop(t testing.TB, id int32) (restart func()) {
	t.Helper()
	return c.takeDown(t, []int32{id}, c.brokers.(*apache).stop, c.brokers.restart)
}

// Reassign gives a partition of a real cluster those replicas, of which the first leads. It needs all brokers up.
func (c *Cluster) Reassign(t testing.TB, topic string, partition int32, replicas ...int32) {
	t.Helper()
	require.NoError(t, c.reassign(topic, partition, func([]int32) []int32 { return replicas }))
	Await(t, c.whole)
}

// AwaitFenced waits until a real cluster has given up on the brokers that are down.
func (c *Cluster) AwaitFenced(t testing.TB) {
	t.Helper()
	Await(t, func(ctx context.Context) error {
		for _, b := range c.live() {
			metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, b)
			if err != nil || len(metadata.Brokers) > len(c.live()) {
				return cmp.Or(err, errors.New("a broker that is down is still listed"))
			}
		}
		return nil
	})
}

// Pause makes brokers accept connections and never answer.
// The function that it returns resumes them; it is also called when the test ends.
func (c *Cluster) Pause(t testing.TB, ids ...int32) (resume func()) {
	t.Helper()
	return c.takeDown(t, ids, c.brokers.pause, c.brokers.resume)
}

// When the last broker is back, undoing a fault waits until the cluster is as it was.
func (c *Cluster) takeDown(t testing.TB, ids []int32, do, undo func(int32) error) func() {
	t.Helper()
	set := func(down bool, change func(int32) error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, id := range ids {
			require.NoError(t, change(id))
			c.down[id] = down
		}
	}
	set(true, do)
	undone := false
	bringBack := func() {
		if undone {
			return
		}
		undone = true
		set(false, undo)
		if len(c.live()) == len(c.addrs) {
			Await(t, c.whole)
		}
	}
	t.Cleanup(bringBack)
	return bringBack
}

// MoveLeader makes a broker the leader of a partition. It needs all brokers up.
func (c *Cluster) MoveLeader(t testing.TB, topic string, partition, to int32) {
	t.Helper()
	require.NoError(t, c.brokers.moveLeader(c, topic, partition, to))
	Await(t, func(ctx context.Context) error {
		if err := c.whole(ctx); err != nil {
			return err
		}
		return c.led(ctx, topic, partition, to)
	})
}

// MoveCoordinator hands a group to another broker, and other groups with it. It needs all brokers up.
func (c *Cluster) MoveCoordinator(t testing.TB, group string) {
	t.Helper()
	from := c.Coordinator(t, group)
	require.NoError(t, c.brokers.moveCoordinator(c, group, from))
	Await(t, func(ctx context.Context) error {
		if err := c.whole(ctx); err != nil {
			return err
		}
		if c.Coordinator(t, group) == from {
			return fmt.Errorf("broker %d still coordinates %q", from, group)
		}
		return nil
	})
}

// whole returns nil when every broker knows all the others, every partition is in sync and led by its first replica,
// and no coordinator is loading. It asks for the elections that this takes.
func (c *Cluster) whole(ctx context.Context) error {
	for _, b := range c.live() {
		metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, b)
		if err != nil {
			return err
		}
		if len(metadata.Brokers) < len(c.addrs) {
			return fmt.Errorf("%d of %d brokers are up", len(metadata.Brokers), len(c.addrs))
		}
		if Real() {
			if err := c.settled(ctx, metadata.Topics); err != nil {
				return err
			}
		}
	}
	// These names fall on every partition of the offsets topic, which the first question creates.
	for i := range 2 * len(c.addrs) {
		if _, err := c.coordinator(ctx, string(rune('a'+i))); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) settled(ctx context.Context, topics []kmsg.MetadataResponseTopic) error {
	var astray kadm.TopicsSet
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			if p.Leader < 0 || len(p.ISR) < len(p.Replicas) {
				return fmt.Errorf("%s/%d has only %v in sync", *topic.Topic, p.Partition, p.ISR)
			}
			if p.Leader != p.Replicas[0] {
				astray.Add(*topic.Topic, p.Partition)
			}
		}
	}
	if len(astray) == 0 {
		return nil
	}
	_, err := c.Admin().ElectLeaders(ctx, kadm.ElectPreferredReplica, astray)
	return cmp.Or(err, fmt.Errorf("not led by their first replicas: %v", astray))
}

// led returns nil when all live brokers name the leader, and the leader itself answers.
func (c *Cluster) led(ctx context.Context, topic string, partition, leader int32) error {
	for _, b := range c.live() {
		described, err := describeTopic(ctx, b, topic)
		if err = cmp.Or(err, kerr.ErrorForCode(described.ErrorCode)); err != nil {
			return err
		}
		if !slices.ContainsFunc(described.Partitions, func(p kmsg.MetadataResponseTopicPartition) bool {
			return p.Partition == partition && p.Leader == leader
		}) {
			return fmt.Errorf("%s/%d is not led by broker %d", topic, partition, leader)
		}
	}
	_, err := c.end(ctx, topic, partition, readUncommitted)
	return err
}
