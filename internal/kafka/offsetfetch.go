package kafka

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The versions of OffsetFetch that change its layout.
const (
	fetchWithThrottle = 3
	fetchWithEpoch    = 5
	fetchFlexible     = 6
	fetchBatched      = 8
)

// sendOffsetFetch reads the answer as it arrives. It is the largest of a scrape, and sarama would hold all of it, and
// then a map entry and a block for each commit.
func sendOffsetFetch(c *conn.Conn, request *kmsg.OffsetFetchRequest) (map[string]committed, error) {
	frame, err := c.Send(request)
	if err != nil {
		return nil, err
	}
	if frame.N > largestAnswer {
		return nil, conn.ErrLargeFrame
	}
	answers, err := readOffsetFetch(frame, request.Version, request.Group)
	if err == nil && frame.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return answers, err
}

// An offsetFetchReader reads one answer.
type offsetFetchReader struct {
	*wire
	version int16
	topics  map[string]string         // so that all groups share each name
	scratch []lag.Indexed[lag.Commit] // of the topic that is being read
}

// readOffsetFetch takes the name of the group for the versions whose answer has none.
func readOffsetFetch(frame io.Reader, version int16, name string) (map[string]committed, error) {
	r := offsetFetchReader{wire: newWire(frame), version: version, topics: map[string]string{}}
	r.flexible = version >= fetchFlexible
	if r.skipTags(); version >= fetchWithThrottle {
		r.int32()
	}
	answers := map[string]committed{}
	if version < fetchBatched {
		answers[name] = r.group()
	} else {
		for n := r.arrayLength(); n > 0 && r.err == nil; n-- {
			name := string(r.take(r.stringLength()))
			answers[name] = r.group()
			r.skipTags()
		}
	}
	return answers, r.finish()
}

func (r *offsetFetchReader) group() committed {
	commits := lag.Commits{}
	answer := committed{commits: lag.Known(commits)}
	for n := r.arrayLength(); n > 0 && r.err == nil; n-- {
		name := r.take(r.stringLength())
		topic, seen := r.topics[string(name)]
		if !seen {
			topic = string(name)
			r.topics[topic] = topic
		}
		r.scratch = append(r.scratch[:0], commits[topic]...)
		for n := r.arrayLength(); n > 0 && r.err == nil; n-- {
			r.partition(&answer)
		}
		if r.skipTags(); len(r.scratch) > 0 {
			commits[topic] = lag.Sorted(slices.Clone(r.scratch))
		}
	}
	if code := sarama.KError(r.int16()); code != sarama.ErrNoError && code != sarama.ErrGroupIDNotFound {
		return committed{err: code}
	}
	return answer
}

func (r *offsetFetchReader) partition(answer *committed) {
	size := 4 + 8
	if r.version >= fetchWithEpoch {
		size += 4
	}
	head := r.take(size)
	index, offset := int32(binary.BigEndian.Uint32(head)), int64(binary.BigEndian.Uint64(head[4:]))
	metadata := r.stringLength()
	r.skip(metadata)
	code := sarama.KError(r.int16())
	r.skipTags()

	commit := lag.Commit{Offset: lag.KnownNatural(offset)}
	switch {
	case code == sarama.ErrUnknownTopicOrPartition: // the topic has just been deleted
		return
	case code != sarama.ErrNoError:
		answer.err, commit.Offset = code, lag.NaturalOf(lag.UnknownFor[int64](reasonOf(code)))
	case offset < 0:
		return
	default:
		answer.bytes += bytesPerCommit + metadata
	}
	r.scratch = append(r.scratch, lag.Indexed[lag.Commit]{Index: index, Value: commit})
}
