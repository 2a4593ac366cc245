package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A committed is the answer about one group. It has both commits and an error if only some partitions failed.
type committed struct {
	commits lag.Maybe[lag.Commits]
	err     error
	bytes   int
}

func (s *Session) readCommits(ctx context.Context, fraction float64, requests []*groupRequest) {
	onCoordinators(requests, func(address string, requests []*groupRequest) { s.readCommitsAt(ctx, fraction, address, requests) })
}

func (s *Session) readCommitsAt(ctx context.Context, fraction float64, address string, requests []*groupRequest) {
	ctx, cancel := s.phase(ctx, fraction)
	defer cancel()
	asked := s.client.clock().Monotonic
	var wg sync.WaitGroup
	wg.Go(func() {
		s.readCommitsWith(ctx, route{address, sharesLane}, fetchShareCommits, where(requests, func(q *groupRequest) bool { return q.asShare }))
	})
	s.readCommitsWith(ctx, route{address, commitsLane}, fetchCommits, where(requests, func(q *groupRequest) bool { return !q.asShare }))
	wg.Wait()
	answered := s.client.clock().Monotonic
	for _, q := range requests {
		q.commitsAsked, q.commitsAnswered = asked, answered
	}
}

// readCommitsWith asks for as many groups at a time as the broker takes, which before Kafka 3.0 is one, and as make
// an answer that can be read.
func (s *Session) readCommitsWith(ctx context.Context, to route, read func(*conn.Conn, []string) (map[string]committed, error), requests []*groupRequest) {
	// The largest go last, so that they cannot use up the others' time.
	slices.SortStableFunc(requests, func(a, b *groupRequest) int { return cmp.Compare(a.commitBytes, b.commitBytes) })
	for size := groupsPerRequest; len(requests) > 0; {
		chunk := nextChunk(requests, size)
		if q := chunk[0]; q.commitBytes >= largestAnswer*2/3 && !q.asShare {
			q.takeCommits(s.readCommitsInParts(ctx, to, q.name))
			requests = requests[1:]
			continue
		}
		names := namesOf(chunk)
		answers, err := ask(ctx, s, to, func(c *conn.Conn) (map[string]committed, error) { return read(c, names) })
		if errors.Is(err, conn.ErrUnsupported) && len(chunk) > 1 {
			size = 1
			continue
		}
		if errors.Is(err, errTooLarge) && (len(chunk) > 1 || !chunk[0].asShare) {
			for _, q := range chunk { // any of them may be to blame, until it has been read
				q.commitBytes = max(q.commitBytes, largestAnswer/len(chunk))
			}
			continue
		}
		for _, q := range chunk {
			answer, answered := answers[q.name]
			if !answered {
				answer.err = cmp.Or(err, errOmitted)
			}
			q.takeCommits(answer)
		}
		requests = requests[len(chunk):]
	}
}

// takeCommits keeps what an earlier request in this scrape read, if this one failed.
func (q *groupRequest) takeCommits(answer committed) {
	if answer.commits.IsKnown() {
		q.Commits, q.commitBytes = answer.commits, answer.bytes
	}
	q.commitsErr = answer.err
}

// fetchCommits reads all of each group's commits. It does not wait for those that are part of an open transaction, which
// would fail for a busy Streams application.
func fetchCommits(c *conn.Conn, names []string) (map[string]committed, error) {
	var lowest int16 = 2
	if len(names) > 1 {
		lowest = fetchBatched
	}
	version, err := c.Version(kmsg.OffsetFetch, lowest, fetchBatched)
	if err != nil {
		return nil, err
	}
	request := &kmsg.OffsetFetchRequest{Version: version, Group: names[0], Groups: make([]kmsg.OffsetFetchRequestGroup, len(names))}
	for i, name := range names {
		request.Groups[i].Group = name
	}
	return sendOffsetFetch(c, request)
}
