package kafkatest

import (
	"cmp"
	"context"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Commit commits offsets for partitions 0, 1 and so on, without joining. Kafka takes that only while the group has no members.
func (c *Cluster) Commit(t testing.TB, group, topic string, offsets ...int64) {
	t.Helper()
	c.CommitWithMetadata(t, group, topic, "", offsets...)
}

// CommitWithMetadata is [Cluster.Commit] with a text beside each offset.
func (c *Cluster) CommitWithMetadata(t testing.TB, group, topic, metadata string, offsets ...int64) {
	t.Helper()
	c.commit(t, group, topic, metadata, offsets, func() (string, int32) { return "", -1 })
}

// Skip stands in a list of offsets for a partition that is not to be committed.
const Skip int64 = -1

func (c *Cluster) commit(t testing.TB, group, topic, metadata string, offsets []int64, member func() (id string, generation int32)) {
	t.Helper()
	committed := kmsg.OffsetCommitRequestTopic{Topic: topic}
	for i, offset := range offsets {
		if offset != Skip {
			committed.Partitions = append(committed.Partitions, kmsg.OffsetCommitRequestTopicPartition{Partition: int32(i), Offset: offset, LeaderEpoch: -1, Metadata: &metadata})
		}
	}
	Await(t, func(ctx context.Context) error {
		request := kmsg.NewPtrOffsetCommitRequest()
		request.Group, request.Topics = group, []kmsg.OffsetCommitRequestTopic{committed}
		request.MemberID, request.Generation = member()
		response, err := request.RequestWith(ctx, c.client)
		if err != nil {
			return err
		}
		for _, p := range response.Topics[0].Partitions {
			err = cmp.Or(err, kerr.ErrorForCode(p.ErrorCode))
		}
		return err
	})
}

// AwaitCommit waits until a consumer has committed an offset.
func (c *Cluster) AwaitCommit(t testing.TB, group, topic string, partition int32, offset int64) {
	t.Helper()
	Await(t, func(ctx context.Context) error {
		commits, err := c.Admin().FetchOffsets(ctx, group)
		if commit, ok := commits.Lookup(topic, partition); err == nil && (!ok || commit.At != offset) {
			return fmt.Errorf("%q has not committed %d: %v", group, offset, commits)
		}
		return err
	})
}

// DeleteGroup deletes a group that has no members.
func (c *Cluster) DeleteGroup(t testing.TB, group string) {
	t.Helper()
	Await(t, func(ctx context.Context) error {
		deleted, err := c.Admin().DeleteGroup(ctx, group)
		return cmp.Or(err, deleted.Err)
	})
}

// AwaitMembers waits until a classic group is stable with that many members, or empty for 0.
func (c *Cluster) AwaitMembers(t testing.TB, group string, members int) (described kadm.DescribedGroup) {
	t.Helper()
	Await(t, func(ctx context.Context) error {
		groups, err := c.Admin().DescribeGroups(ctx, group)
		described = groups[group]
		return cmp.Or(err, described.Err, atRest(described.State, len(described.Members), members))
	})
	return described
}

func atRest(state string, members, wanted int) error {
	if members != wanted || members > 0 && state != "Stable" {
		return fmt.Errorf("the group is %s with %d members, not stable with %d", state, members, wanted)
	}
	return nil
}

// Coordinator returns the broker that coordinates a group, or would.
func (c *Cluster) Coordinator(t testing.TB, group string) (id int32) {
	t.Helper()
	Await(t, func(ctx context.Context) (err error) {
		id, err = c.coordinator(ctx, group)
		return err
	})
	return id
}

// GroupOn returns a name that starts with the prefix, for a group that the given broker will coordinate.
func (c *Cluster) GroupOn(t testing.TB, prefix string, broker int32) string {
	t.Helper()
	for i := range 200 {
		if group := fmt.Sprint(prefix, i); c.Coordinator(t, group) == broker {
			return group
		}
	}
	t.Fatalf("broker %d coordinates no groups", broker)
	return ""
}

// coordinator succeeds once the coordinator has loaded the group.
func (c *Cluster) coordinator(ctx context.Context, group string) (int32, error) {
	find := kmsg.FindCoordinatorRequest{CoordinatorKey: group, CoordinatorKeys: []string{group}}
	found, err := find.RequestWith(ctx, c.live()[0])
	if err != nil {
		return 0, err
	}
	id, code := found.NodeID, found.ErrorCode
	for _, batched := range found.Coordinators {
		id, code = batched.NodeID, batched.ErrorCode
	}
	if err := kerr.ErrorForCode(code); err != nil {
		return 0, err
	}
	fetch := kmsg.OffsetFetchRequest{Group: group, Groups: []kmsg.OffsetFetchRequestGroup{{Group: group, MemberEpoch: -1}}}
	fetched, err := fetch.RequestWith(ctx, c.broker(id))
	if err != nil {
		return 0, err
	}
	code = fetched.ErrorCode
	for _, batched := range fetched.Groups {
		code = batched.ErrorCode
	}
	if code == kerr.GroupIDNotFound.Code {
		return id, nil
	}
	return id, kerr.ErrorForCode(code)
}
