package kafka

import (
	"bytes"
	"strings"
	"testing"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// offsetFetchAnswer is encoded by another library, from after the correlation id.
func offsetFetchAnswer(version int16) []byte {
	partitions := []kmsg.OffsetFetchResponseGroupTopicPartition{
		{Partition: 7, Offset: 70, Metadata: new(strings.Repeat("m", 300))},
		{Partition: 0, Offset: 5},
		{Partition: 1, Offset: -1, Metadata: new("")},
		{Partition: 2, ErrorCode: int16(sarama.ErrUnknownTopicOrPartition)},
		{Partition: 3, ErrorCode: int16(sarama.ErrTopicAuthorizationFailed)},
	}
	partitions[0].UnknownTags.Set(9, []byte("of a later release"))
	response := kmsg.OffsetFetchResponse{Version: version, Topics: []kmsg.OffsetFetchResponseTopic{{Topic: "orders"}, {Topic: "none"}}}
	for _, p := range partitions {
		response.Topics[0].Partitions = append(response.Topics[0].Partitions, kmsg.OffsetFetchResponseTopicPartition(p))
	}
	response.Groups = []kmsg.OffsetFetchResponseGroup{
		{Group: "moved", ErrorCode: int16(sarama.ErrNotCoordinatorForConsumer)},
		{Group: "g", Topics: []kmsg.OffsetFetchResponseGroupTopic{{Topic: "orders", Partitions: partitions}, {Topic: "none"}}},
	}
	if response.IsFlexible() {
		return response.AppendTo([]byte{0})
	}
	return response.AppendTo(nil)
}

func TestOffsetFetchIsReadInEveryVersionAndNeverInPart(t *testing.T) {
	commits := lag.Commits{}
	commits.Set("orders", 7, lag.Commit{Offset: lag.KnownNatural[int64](70)})
	commits.Set("orders", 0, lag.Commit{Offset: lag.KnownNatural[int64](5)})
	commits.Set("orders", 3, lag.Commit{Offset: lag.NaturalOf(lag.UnknownFor[int64](lag.Authorization))})
	for version := int16(2); version <= fetchBatched; version++ {
		want := map[string]committed{"g": {lag.Known(commits), sarama.ErrTopicAuthorizationFailed, 2*bytesPerCommit + 300}}
		if version == fetchBatched {
			want["moved"] = committed{err: sarama.ErrNotCoordinatorForConsumer}
		}
		answer := offsetFetchAnswer(version)
		got, err := readOffsetFetch(bytes.NewReader(answer), version, "g")
		require.NoError(t, err, version)
		require.Equal(t, want, got, version)
		for length := range len(answer) - 1 { // the last byte may be tags, which are not read
			_, err := readOffsetFetch(bytes.NewReader(answer[:length]), version, "g")
			require.Error(t, err, "version %d, cut at %d", version, length)
		}
	}
}

func FuzzOffsetFetch(f *testing.F) {
	for version := int16(2); version <= fetchBatched; version++ {
		f.Add(offsetFetchAnswer(version), version)
		for at := range 40 {
			answer := offsetFetchAnswer(version)
			copy(answer[at:], "\xff\xff\xff\xff\x7f")
			f.Add(answer, version)
		}
	}
	f.Fuzz(func(t *testing.T, answer []byte, version int16) {
		got, _ := readOffsetFetch(bytes.NewReader(answer), version, "g")
		require.LessOrEqual(t, len(got), len(answer)+1)
	})
}
