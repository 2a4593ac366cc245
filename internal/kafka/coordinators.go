package kafka

import (
	"context"
	"net"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// onCoordinators works on all the coordinators at once. It leaves out the groups for which none was found.
func onCoordinators(requests []*groupRequest, work func(address string, requests []*groupRequest)) {
	sideBySide(where(requests, func(q *groupRequest) bool { return q.coordinator != "" }), coordinatorOf, work)
}

// locate finds the coordinators of groups that no broker listed, or that two did.
func (s *Session) locate(ctx context.Context, requests []*groupRequest) {
	ctx, cancel := s.phase(ctx, 1.0/3)
	defer cancel()
	for chunk := range slices.Chunk(requests, groupsPerRequest) {
		names := namesOf(chunk)
		found, faults := askAny(ctx, s, func(c *conn.Conn) (map[string]kmsg.FindCoordinatorResponseCoordinator, error) {
			return findCoordinators(c, names)
		})
		for _, q := range chunk {
			coordinator, answered := found[q.name]
			switch {
			case faults != nil:
				q.locateErr = faults[0]
			case !answered:
				q.locateErr = errOmitted
			case coordinator.ErrorCode != 0:
				q.locateErr = errorOf(coordinator.ErrorCode)
			default:
				q.coordinator = net.JoinHostPort(coordinator.Host, strconv.Itoa(int(coordinator.Port)))
			}
		}
	}
}

// confirmTakeovers reads commits again from a coordinator that may have only just taken the group over. For up to a
// tenth of a second, such a coordinator answers with the commit before the last acknowledged one, and no error.
func (s *Session) confirmTakeovers(ctx context.Context, requests []*groupRequest) {
	takenOver := where(requests, func(q *groupRequest) bool {
		previous, askedBefore := s.client.coordinators[q.name]
		return q.Commits.IsKnown() && (q.retried || askedBefore && previous != q.coordinator)
	})
	if len(takenOver) > 0 {
		for _, q := range takenOver {
			q.Commits = lag.Maybe[lag.Commits]{}
		}
		s.pause(ctx)
		s.readCommits(ctx, 1.0/3, takenOver)
	}

	for _, q := range requests {
		s.coordinators[q.name] = ""
		if q.Commits.IsKnown() {
			s.coordinators[q.name] = q.coordinator
		}
	}
}

// findCoordinators goes as a raw frame, because sarama lacks the version that takes many groups.
func findCoordinators(c *conn.Conn, names []string) (map[string]kmsg.FindCoordinatorResponseCoordinator, error) {
	const batched = 4
	found := map[string]kmsg.FindCoordinatorResponseCoordinator{}
	for _, name := range names {
		request := &kmsg.FindCoordinatorRequest{CoordinatorKey: name, CoordinatorKeys: names}
		response, err := conn.Negotiate[*kmsg.FindCoordinatorResponse](c, request, 0, batched)
		if err != nil {
			return nil, err
		}
		if request.Version == batched {
			for _, coordinator := range response.Coordinators {
				found[coordinator.Key] = coordinator
			}
			break
		}
		found[name] = kmsg.FindCoordinatorResponseCoordinator{Host: response.Host, Port: response.Port, ErrorCode: response.ErrorCode}
	}
	return found, nil
}
