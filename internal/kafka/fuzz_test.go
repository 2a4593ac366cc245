package kafka

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

// fuzz checks that a decoder survives the samples and seeded damage to them, and that what it allocates follows the
// bytes that it was given, not the lengths that they claim. `go test -fuzz` goes on from the same samples.
func fuzz(f *testing.F, decode func(*testing.T, []byte), samples ...[]byte) {
	const fixed, perByte, rounds = 512 << 10, 200, 200 // fixed is the buffer and a full list of aborted transactions
	for _, sample := range samples {
		f.Add(sample, uint64(1))
	}
	f.Fuzz(func(t *testing.T, sample []byte, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		input := sample
		for range rounds {
			allocated := allocatedBy(func() { decode(t, input) })
			require.Less(t, allocated, uint64(fixed+perByte*len(input)), "input %x", input)
			input = damage(random, sample)
		}
	})
}

func damage(random *rand.Rand, sample []byte) []byte {
	damaged := append(slices.Clone(sample), 0)
	for range 1 + random.IntN(3) {
		rest := damaged[random.IntN(len(damaged)):]
		switch lengths := []uint32{0, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1 << 24}; random.IntN(3) {
		case 0:
			rest[0] = byte(random.Uint32())
		case 1:
			copy(rest, binary.BigEndian.AppendUint32(nil, lengths[random.IntN(len(lengths))]))
		default:
			copy(rest, binary.AppendUvarint(nil, uint64(lengths[random.IntN(len(lengths))])))
		}
	}
	if random.IntN(4) == 0 {
		return damaged[:random.IntN(len(damaged))]
	}
	return damaged
}

func FuzzMember(f *testing.F) {
	var samples [][]byte
	for version := range int16(4) {
		assignment := kmsg.ConsumerMemberAssignment{Version: version, UserData: []byte("sticky"), Topics: []kmsg.ConsumerMemberAssignmentTopic{
			{Topic: "orders", Partitions: []int32{0, 2}}, {Topic: "audit", Partitions: []int32{1}},
		}}
		subscription := kmsg.ConsumerMemberMetadata{Version: version, Topics: []string{"orders", "audit"}}
		samples = append(samples, assignment.AppendTo(nil), subscription.AppendTo(nil))

		assigned, _ := decodeAssignment(assignment.AppendTo(nil)).Get()
		subscribed, _ := decodeSubscription(subscription.AppendTo(nil)).Get()
		assert.Equal(f, map[string][]int32{"orders": {0, 2}, "audit": {1}}, assigned)
		assert.Equal(f, subscription.Topics, subscribed)
	}
	fuzz(f, func(_ *testing.T, input []byte) {
		decodeAssignment(input)
		decodeSubscription(input)
	}, samples...)
}

func FuzzFetch(f *testing.F) {
	aborted := logOf([]abort{{ProducerID: 7, FirstOffset: 10}}, batch(10, 2, 7, transaction, 9), batch(12, 1, 7, marker, 9), batch(13, 1, -1, plain, 9))
	fuzz(f, func(t *testing.T, input []byte) {
		answer, _ := readFetch(bytes.NewReader(input), 10, bothFrom(10))
		require.LessOrEqual(t, len(answer.partitions), 2)
		for _, got := range answer.partitions {
			require.LessOrEqual(t, len(got.Batches), 2)
			for _, b := range got.Batches {
				require.GreaterOrEqual(t, b.Last, max(b.First, 10))
			}
		}
	}, fetchResponse(10, aborted, aborted), fetchResponse(10, aborted), fetchResponse(10, logOf(nil, batch(10, 1, 7, marker, 0))), fetchResponse(10, logOf(nil)))
}

func frameOf(correlationID int32, body []byte) []byte {
	frame := binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))
	return append(binary.BigEndian.AppendUint32(frame, uint32(correlationID)), body...)
}

func FuzzFrame(f *testing.F) {
	tasks := []kmsg.TaskOffset{{SubtopologyID: "0", Partition: 1, Offset: 5}}
	responses := func() []kmsg.Response {
		return []kmsg.Response{
			&kmsg.ApiVersionsResponse{ApiKeys: []kmsg.ApiVersionsResponseApiKey{{ApiKey: 3, MaxVersion: 12}}},
			&kmsg.FindCoordinatorResponse{Version: 4, Coordinators: []kmsg.FindCoordinatorResponseCoordinator{{Key: "g", Host: "h", Port: 1}}},
			&kmsg.ShareGroupDescribeResponse{Version: 1, Groups: []kmsg.ShareGroupDescribeResponseGroup{{
				GroupID: "g", Members: []kmsg.ShareGroupDescribeResponseGroupMember{{SubscribedTopicNames: []string{"t"}}},
			}}},
			&kmsg.DescribeShareGroupOffsetsResponse{Version: 1, Groups: []kmsg.DescribeShareGroupOffsetsResponseGroup{{
				GroupID: "g", Topics: []kmsg.DescribeShareGroupOffsetsResponseGroupTopic{{
					Topic: "t", Partitions: []kmsg.DescribeShareGroupOffsetsResponseGroupTopicPartition{{Lag: 70}},
				}},
			}}},
			&kmsg.StreamsGroupDescribeResponse{Groups: []kmsg.StreamsGroupDescribeResponseGroup{{
				Group: "g",
				Topology: &kmsg.StreamsGroupDescribeResponseGroupTopology{
					Subtopologies: []kmsg.StreamsGroupDescribeResponseGroupTopologySubtopology{{SubtopologyID: "0", SourceTopics: []string{"t"}}},
				},
				Members: []kmsg.StreamsGroupDescribeResponseGroupMember{{
					TaskOffsets: tasks, TaskEndOffsets: tasks,
					Assignment: kmsg.StreamsAssignment{ActiveTasks: []kmsg.TaskIDs{{SubtopologyID: "0", Partitions: []int32{1}}}},
				}},
			}}},
		}
	}
	decode := func(input []byte, response kmsg.Response) error {
		frame, err := conn.OpenFrame(bytes.NewReader(input), 1)
		if err != nil {
			return err
		}
		return conn.DecodeFrame(frame, response)
	}
	var samples [][]byte
	for _, response := range responses() {
		var header []byte
		if response.IsFlexible() {
			header = []byte{0}
		}
		samples = append(samples, frameOf(1, response.AppendTo(header)))
		require.NoError(f, decode(samples[len(samples)-1], response))
	}
	fuzz(f, func(_ *testing.T, input []byte) {
		for _, response := range responses() {
			if streams, ok := response.(*kmsg.StreamsGroupDescribeResponse); decode(input, response) == nil && ok {
				for _, group := range streams.Groups {
					streamsDescription(group)
				}
			}
		}
	}, samples...)
}
