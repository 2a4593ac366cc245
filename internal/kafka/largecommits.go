package kafka

import (
	"cmp"
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A commit may carry kilobytes of metadata, which we never use and cannot decline.
const (
	bytesPerCommit       = 20        // beside its metadata
	commitBytesAtOnce    = 16 << 20  // that one answer should have
	largestAnswer        = 100 << 20 // that is read
	partitionsPerRequest = 2000      // of one group: 64 MB with the longest metadata that the protocol allows
)

// nextChunk returns the first requests, up to size of them and up to the bytes that one answer should have.
func nextChunk(requests []*groupRequest, size int) []*groupRequest {
	n := 1
	for bytes := requests[0].commitBytes; n < min(len(requests), size) && bytes+requests[n].commitBytes <= commitBytesAtOnce; n++ {
		bytes += requests[n].commitBytes
	}
	return requests[:n]
}

// readCommitsInParts reads a group whose commits do not fit in one answer, by naming every partition that there is.
func (s *Session) readCommitsInParts(ctx context.Context, to route, name string) committed {
	var partitions []lag.Partition
	for topic, t := range s.layout().topics {
		for i := range int32(t.Partitions) {
			partitions = append(partitions, lag.Partition{Topic: topic, Index: i})
		}
	}
	commits := lag.Commits{}
	whole := committed{commits: lag.Known(commits)}
	for chunk := range slices.Chunk(partitions, partitionsPerRequest) {
		part, err := ask(ctx, s, to, func(c *conn.Conn) (committed, error) { return fetchSomeCommits(c, name, chunk) })
		read, known := part.commits.Get()
		if !known {
			return committed{err: cmp.Or(err, part.err)}
		}
		for topic, partitions := range read {
			for _, commit := range partitions {
				commits.Set(topic, commit.Index, commit.Value)
			}
		}
		whole.err, whole.bytes = cmp.Or(whole.err, part.err), whole.bytes+part.bytes
	}
	return whole
}

func fetchSomeCommits(c *conn.Conn, name string, partitions []lag.Partition) (committed, error) {
	version, err := c.Version(kmsg.OffsetFetch, 2, 7)
	if err != nil {
		return committed{}, err
	}
	request := &kmsg.OffsetFetchRequest{Version: version, Group: name}
	for topic, partitions := range groupBy(partitions, func(p lag.Partition) string { return p.Topic }) {
		asked := kmsg.OffsetFetchRequestTopic{Topic: topic}
		for _, p := range partitions {
			asked.Partitions = append(asked.Partitions, p.Index)
		}
		request.Topics = append(request.Topics, asked)
	}
	answers, err := sendOffsetFetch(c, request)
	return answers[name], err
}
