package kafkatest

import (
	"cmp"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A Protocol is a way to be in a group.
type Protocol int

// The protocols. Joining skips the test on a release that lacks the one asked for.
const (
	Classic  Protocol = iota
	Consumer          // KIP-848, from Kafka 4.0
	Share             // KIP-932, from Kafka 4.2
)

// A Member is a franz-go consumer that stays in its group, and advances only when told to.
type Member struct {
	ClientID string

	cluster  *Cluster
	client   *kgo.Client
	group    string
	protocol Protocol
}

// Join adds a member to a group, and waits until the group is stable and has the topics assigned.
// The member leaves when the test ends.
func (c *Cluster) Join(t testing.TB, protocol Protocol, group string, topics ...string) *Member {
	t.Helper()
	m := &Member{ClientID: fmt.Sprintf("%s-%d", stagingID, serial.Add(1)), cluster: c, group: group, protocol: protocol}
	options := append(c.ClientOptions(), kgo.ClientID(m.ClientID), kgo.ConsumeTopics(topics...), kgo.FetchMaxWait(500*time.Millisecond))
	switch protocol {
	case Classic:
		options = append(options, kgo.ConsumerGroup(group), kgo.DisableAutoCommit(),
			kgo.Balancers(kgo.RangeBalancer()), kgo.HeartbeatInterval(200*time.Millisecond))
	case Consumer:
		if !AtLeast(4, 0) {
			t.Skip("the consumer protocol needs Kafka 4.0")
		}
		options = append(options, kgo.ConsumerGroup(group), kgo.DisableAutoCommit(), kgo.ServerSideBalancer())
	case Share:
		if !AtLeast(4, 2) {
			t.Skip("share groups need Kafka 4.2")
		}
		c.ShareFromStart(t, group)
		options = append(options, kgo.ShareGroup(group))
	}
	var err error
	m.client, err = kgo.NewClient(options...)
	require.NoError(t, err)
	t.Cleanup(m.client.Close)
	m.await(t, true)
	return m
}

// ShareFromStart makes a share group begin at the start of a log, not at its end.
func (c *Cluster) ShareFromStart(t testing.TB, group string) {
	t.Helper()
	request := kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeGroupConfig,
		ResourceName: group,
		Configs:      []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: "share.auto.offset.reset", Value: new("earliest")}},
	}}}
	response, err := request.RequestWith(t.Context(), c.live()[0])
	require.NoError(t, err)
	require.NoError(t, kerr.ErrorForCode(response.Resources[0].ErrorCode))
}

// Commit commits offsets for partitions 0, 1 and so on, in the member's name.
func (m *Member) Commit(t testing.TB, topic string, offsets ...int64) {
	t.Helper()
	m.cluster.commit(t, m.group, topic, "", offsets, m.client.GroupMetadata)
}

// Accept makes the member of a share group take that many records and accept them.
func (m *Member) Accept(t testing.TB, count int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	for count > 0 {
		records := m.client.PollRecords(ctx, count).Records()
		require.NoError(t, ctx.Err())
		m.client.MarkAcks(kgo.AckAccept, records...)
		count -= len(records)
	}
	require.NoError(t, m.client.FlushAcks(ctx))
}

// Leave takes the member out of its group, and waits until the group is empty or stable again.
func (m *Member) Leave(t testing.TB) {
	t.Helper()
	m.client.Close()
	m.await(t, false)
}

func (m *Member) await(t testing.TB, in bool) {
	t.Helper()
	Await(t, func(ctx context.Context) error {
		state, assigned, err := m.describe(ctx)
		if err != nil {
			return err
		}
		total := 0
		for _, topics := range assigned {
			total += topics
		}
		if _, found := assigned[m.ClientID]; found != in || len(assigned) > 0 && (state != "Stable" || total == 0) {
			return fmt.Errorf("%q is %s with %v", m.group, state, assigned)
		}
		return nil
	})
}

// describe returns the group's state, and how many topics each client is assigned.
func (m *Member) describe(ctx context.Context) (state string, assigned map[string]int, err error) {
	assigned = map[string]int{}
	admin := m.cluster.Admin()
	switch m.protocol {
	case Consumer:
		groups, err := admin.DescribeConsumerGroups(ctx, m.group)
		for _, member := range groups[m.group].Members {
			assigned[member.ClientID] = len(member.Assignment)
		}
		return groups[m.group].State, assigned, cmp.Or(err, groups[m.group].Err)
	case Share:
		groups, err := admin.DescribeShareGroups(ctx, m.group)
		for _, member := range groups[m.group].Members {
			assigned[member.ClientID] = len(member.Assignment)
		}
		return groups[m.group].GroupState, assigned, cmp.Or(err, groups[m.group].Err)
	default:
		groups, err := admin.DescribeGroups(ctx, m.group)
		for _, member := range groups[m.group].Members {
			if assignment, ok := member.Assigned.AsConsumer(); ok {
				assigned[member.ClientID] = len(assignment.Topics)
			}
		}
		return groups[m.group].State, assigned, cmp.Or(err, groups[m.group].Err)
	}
}
