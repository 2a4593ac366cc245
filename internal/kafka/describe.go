package kafka

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A described is the answer about one group. The error sarama.ErrGroupIDNotFound means "not under this protocol".
type described struct {
	lag.Description
	err error
}

// describe sends a protocol's own request, which denies the existence of other protocols' groups.
func describe(c *conn.Conn, protocol lag.Protocol, names []string, l *layout) (map[string]described, error) {
	switch protocol {
	case lag.Consumer:
		return describeConsumer(c, names, l.topicNames)
	case lag.Streams:
		return describeStreams(c, names)
	case lag.Share:
		return describeShare(c, names)
	default:
		return describeClassic(c, names)
	}
}

// Classic comes last, because some brokers describe any group as a classic one with no members.
var protocols = []lag.Protocol{lag.Consumer, lag.Streams, lag.Share, lag.Classic}

// describe tries the protocol that a group was listed under, and then the others: a group can change its protocol.
func (s *Session) describe(ctx context.Context, address string, requests []*groupRequest) {
	ctx, cancel := s.phase(ctx, 0.4)
	defer cancel()
	for _, q := range requests {
		q.notFound = true
	}
	var wg sync.WaitGroup
	for listed, requests := range groupBy(requests, func(q *groupRequest) lag.Protocol { return q.Protocol }) {
		to := route{address, conn.Lane(listed)}
		wg.Go(func() {
			for _, asListed := range []bool{true, false} {
				for _, protocol := range protocols {
					open := where(requests, func(q *groupRequest) bool { return q.notFound && (protocol == listed) == asListed })
					for chunk := range slices.Chunk(open, groupsPerRequest) {
						s.describeAs(ctx, to, protocol, chunk)
					}
				}
			}
		})
	}
	wg.Wait()
}

func (s *Session) describeAs(ctx context.Context, to route, protocol lag.Protocol, requests []*groupRequest) {
	names, l := namesOf(requests), s.layout()
	answers, err := ask(ctx, s, to, func(c *conn.Conn) (map[string]described, error) { return describe(c, protocol, names, l) })
	if half := len(requests) / 2; half > 0 && errors.Is(err, errTooLarge) {
		s.describeAs(ctx, to, protocol, requests[:half])
		s.describeAs(ctx, to, protocol, requests[half:])
		return
	}
	for _, q := range requests {
		answer, answered := answers[q.name]
		if !answered {
			answer.err = cmp.Or(err, errOmitted)
		}
		switch {
		case errors.Is(answer.err, conn.ErrUnsupported), errors.Is(answer.err, sarama.ErrUnsupportedVersion),
			errors.Is(answer.err, sarama.ErrGroupIDNotFound), answer.err == nil && answer.State == "dead":
		case answer.err != nil:
			q.notFound, q.describeErr = false, answer.err
		default:
			q.notFound, q.Protocol, q.Description = false, protocol, lag.Known(answer.Description)
		}
	}
}

// ownerOf cuts what a client may fill with 32 KiB, and every output would repeat for each partition that it owns.
func ownerOf(clientID, clientHost string) lag.Owner {
	return lag.Owner{ClientID: lag.Text(clientID), ClientHost: lag.Text(clientHost)}
}

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

// stateOf turns PreparingRebalance into preparing_rebalance.
func stateOf(name string) lag.State {
	if name == "" {
		return lag.UnknownState
	}
	if rest := name[1:]; rest == strings.ToLower(rest) {
		return lag.State(strings.ToLower(name))
	}
	return lag.State(strings.ToLower(wordBoundary.ReplaceAllString(name, "${1}_${2}")))
}
