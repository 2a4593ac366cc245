package kafkatest

import (
	"errors"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	rawProtocol      = "raw"
	rawSessionMillis = 5 * 60 * 1000 // a raw member sends no heartbeats
)

// JoinRaw makes an empty classic group stable, for five minutes, with one member that has the given bytes as its
// metadata and its assignment.
func (c *Cluster) JoinRaw(t testing.TB, group, protocolType string, metadata, assignment []byte) {
	t.Helper()
	joined := c.joinRaw(t, group, protocolType, metadata)
	sync := kmsg.SyncGroupRequest{
		Group: group, Generation: joined.Generation, MemberID: joined.MemberID, ProtocolType: &protocolType, Protocol: new(rawProtocol),
		GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberID: joined.MemberID, MemberAssignment: assignment}},
	}
	synced, err := sync.RequestWith(t.Context(), c.client)
	require.NoError(t, err)
	require.NoError(t, kerr.ErrorForCode(synced.ErrorCode))
}

// JoinAs gives partition 0 of a topic to a new member of an empty classic group, for five minutes. It takes client ids
// that franz-go refuses.
func (c *Cluster) JoinAs(t testing.TB, clientID, group, topic string) {
	t.Helper()
	socket, err := net.Dial("tcp", c.addrs[c.Coordinator(t, group)])
	require.NoError(t, err)
	defer socket.Close()
	send := func(request kmsg.Request) kmsg.Response {
		_, err := socket.Write(kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID)).AppendRequest(nil, request, 1))
		require.NoError(t, err)
		frame, err := ReadFrame(socket)
		require.NoError(t, err)
		response := request.ResponseKind()
		require.NoError(t, response.ReadFrom(frame[8:]))
		return response
	}
	joined := send(&kmsg.JoinGroupRequest{ // the last version that needs no member id
		Version: 3, Group: group, SessionTimeoutMillis: rawSessionMillis, RebalanceTimeoutMillis: rawSessionMillis, ProtocolType: "consumer",
		Protocols: []kmsg.JoinGroupRequestProtocol{{Name: rawProtocol, Metadata: (&kmsg.ConsumerMemberMetadata{Topics: []string{topic}}).AppendTo(nil)}},
	}).(*kmsg.JoinGroupResponse)
	require.NoError(t, kerr.ErrorForCode(joined.ErrorCode))
	assignment := kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: topic, Partitions: []int32{0}}}}
	synced := send(&kmsg.SyncGroupRequest{
		Version: 2, Group: group, Generation: joined.Generation, MemberID: joined.MemberID,
		GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberID: joined.MemberID, MemberAssignment: assignment.AppendTo(nil)}},
	}).(*kmsg.SyncGroupResponse)
	require.NoError(t, kerr.ErrorForCode(synced.ErrorCode))
}

// StartRebalance holds an empty classic group in a rebalance, with a member that joins and never takes its assignment.
func (c *Cluster) StartRebalance(t testing.TB, group string, topics ...string) (leave func()) {
	t.Helper()
	id := c.joinRaw(t, group, "consumer", (&kmsg.ConsumerMemberMetadata{Topics: topics}).AppendTo(nil)).MemberID
	return func() {
		request := kmsg.LeaveGroupRequest{Group: group, MemberID: id, Members: []kmsg.LeaveGroupRequestMember{{MemberID: id}}}
		_, err := request.RequestWith(t.Context(), c.client)
		require.NoError(t, err)
		c.AwaitMembers(t, group, 0)
	}
}

func (c *Cluster) joinRaw(t testing.TB, group, protocolType string, metadata []byte) *kmsg.JoinGroupResponse {
	t.Helper()
	join := kmsg.JoinGroupRequest{
		Group: group, SessionTimeoutMillis: rawSessionMillis, RebalanceTimeoutMillis: rawSessionMillis, ProtocolType: protocolType,
		Protocols: []kmsg.JoinGroupRequestProtocol{{Name: rawProtocol, Metadata: metadata}},
	}
	joined, err := join.RequestWith(t.Context(), c.client)
	require.NoError(t, err)
	if errors.Is(kerr.ErrorForCode(joined.ErrorCode), kerr.MemberIDRequired) {
		join.MemberID = joined.MemberID
		joined, err = join.RequestWith(t.Context(), c.client)
		require.NoError(t, err)
	}
	require.NoError(t, kerr.ErrorForCode(joined.ErrorCode))
	return joined
}
