package kafka

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// groupsPerRequest keeps an answer to a size that a broker builds quickly.
const groupsPerRequest = 2000

// A groupRequest is one group on its way through a scrape. Its description and its commits are filled in side by side.
type groupRequest struct {
	lag.Group
	name        string
	coordinator string
	listed      bool
	notFound    bool // under any protocol
	asShare     bool // its commits are read as a share group's
	retried     bool
	commitBytes int // of an answer that its commits took, or are likely to

	locateErr, describeErr, commitsErr error
	commitsAsked, commitsAnswered      time.Duration // on the monotonic clock
}

func coordinatorOf(q *groupRequest) string { return q.coordinator }

func namesOf(requests []*groupRequest) []string {
	names := make([]string, len(requests))
	for i, q := range requests {
		names[i] = q.name
	}
	return names
}

func where(requests []*groupRequest, keep func(*groupRequest) bool) []*groupRequest {
	return slices.DeleteFunc(slices.Clone(requests), func(q *groupRequest) bool { return !keep(q) })
}

// Groups asks the coordinators for the members and commits of the named groups.
// Without ListGroups before it, it has to look for their coordinators. A group that we may not describe is no fault.
func (s *Session) Groups(ctx context.Context, names []string) map[string]lag.Group {
	early := s.prefetched.waitForGroups()
	requests := make([]*groupRequest, len(names))
	var unasked []*groupRequest
	for i, name := range names {
		group, listed := s.listed[name]
		q := early[name]
		if q == nil || q.coordinator != group.coordinator || group.protocol != "" && q.Protocol != group.protocol {
			q = s.newRequest(name, group)
			unasked = append(unasked, q)
		}
		requests[i], q.listed = q, listed
	}

	s.readGroups(ctx, unasked)
	if moved := where(requests, func(q *groupRequest) bool { return slices.ContainsFunc(q.errors(), mayHaveMoved) }); len(moved) > 0 {
		for _, q := range moved {
			q.coordinator, q.locateErr, q.describeErr, q.commitsErr, q.retried = "", nil, nil, nil, true
		}
		s.pause(ctx)
		s.preferAnother()
		s.readGroups(ctx, moved)
	}
	s.confirmTakeovers(ctx, requests)
	// While we waited for a slow coordinator the others' commits aged, and all that was produced meanwhile would count as lag.
	const aged = 500 * time.Millisecond
	now := s.client.clock().Monotonic
	s.readCommits(ctx, 0.25, where(requests, func(q *groupRequest) bool {
		return q.Commits.IsKnown() && now-q.commitsAnswered > aged && q.commitsAnswered-q.commitsAsked < aged/2
	}))

	groups := make(map[string]lag.Group, len(requests))
	for _, q := range requests {
		if q.conclude(); q.Denied {
			s.client.deniedGroups[q.name], groups[q.name] = s.client.deniedGroups[q.name].renewed(s.scrape), q.Group
			continue
		}
		delete(s.client.deniedGroups, q.name)
		s.commitBytes[q.name] = q.commitBytes
		for _, err := range q.errors() {
			reason := s.record(s.faultOf(err, q.coordinator, lag.GroupSubject(q.name)))
			q.Description, q.Commits = q.Description.Because(reason), q.Commits.Because(reason)
		}
		groups[q.name] = q.Group
	}
	return groups
}

func (s *Session) readGroups(ctx context.Context, requests []*groupRequest) {
	s.locate(ctx, where(requests, func(q *groupRequest) bool { return q.coordinator == "" }))
	onCoordinators(requests, func(address string, requests []*groupRequest) { s.readGroupsAt(ctx, address, requests) })
}

// readGroupsAt asks one coordinator for members and commits at once. It reads the commits again if the description shows
// that another request holds them, or that the group may have been deleted in between.
func (s *Session) readGroupsAt(ctx context.Context, address string, requests []*groupRequest) {
	for _, q := range requests {
		q.asShare = q.Protocol == lag.Share
	}
	var wg sync.WaitGroup
	wg.Go(func() { s.readCommitsAt(ctx, 0.5, address, requests) })
	s.describe(ctx, address, where(requests, func(q *groupRequest) bool { return !q.Description.IsKnown() }))
	wg.Wait()

	again := where(requests, func(q *groupRequest) bool {
		commits, _ := q.Commits.Get()
		return q.asShare != (q.Protocol == lag.Share) || q.notFound && len(commits) > 0
	})
	for _, q := range again {
		q.asShare, q.Commits = q.Protocol == lag.Share, lag.Maybe[lag.Commits]{}
	}
	s.readCommitsAt(ctx, 0.5, address, again)
}

func (q *groupRequest) errors() (all []error) {
	for _, err := range [...]error{q.locateErr, q.describeErr, q.commitsErr} {
		if err != nil {
			all = append(all, err)
		}
	}
	return all
}

var errIndescribable = errors.New("it is listed but cannot be described; protocol_version may be too low for its protocol")

// conclude weighs the answers. To OffsetFetch, a group that never committed, a share group and no group at all look alike.
func (q *groupRequest) conclude() {
	commits, read := q.Commits.Get()
	switch {
	case errors.Is(errors.Join(q.errors()...), sarama.ErrGroupAuthorizationFailed):
		q.Group = lag.Group{Denied: true, Description: lag.UnknownFor[lag.Description](lag.Authorization), Commits: lag.UnknownFor[lag.Commits](lag.Authorization)}
	case !read:
	case q.notFound && !q.listed && len(commits) == 0:
		q.Missing = true
	case q.notFound && !q.listed: // some imitations of Kafka keep only the commits of an idle group
		q.Description = lag.Known(lag.Description{State: "dead"})
	case q.notFound && len(commits) > 0:
		q.describeErr = errIndescribable
	case len(commits) == 0 && !q.Description.IsKnown() && (q.notFound || q.Protocol == ""):
		q.Commits = lag.Maybe[lag.Commits]{}
	}
}
