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

// An inquiry is one group on its way through a scrape. Its description and its commits are filled in side by side.
type inquiry struct {
	lag.Group
	name        string
	coordinator string
	listed      bool
	notFound    bool // under any protocol
	asShare     bool // its commits are read as a share group's
	retried     bool

	locateErr, describeErr, commitsErr error
	commitsAsked, commitsAnswered      time.Duration // on the monotonic clock
}

func coordinatorOf(q *inquiry) string { return q.coordinator }

func namesOf(inquiries []*inquiry) []string {
	names := make([]string, len(inquiries))
	for i, q := range inquiries {
		names[i] = q.name
	}
	return names
}

func where(inquiries []*inquiry, keep func(*inquiry) bool) []*inquiry {
	return slices.DeleteFunc(slices.Clone(inquiries), func(q *inquiry) bool { return !keep(q) })
}

// Groups asks the coordinators for the members and commits of the named groups. It follows ListGroups.
func (s *Session) Groups(ctx context.Context, names []string) map[string]lag.Group {
	early := s.early.waitForInquiries()
	inquiries := make([]*inquiry, len(names))
	var unasked []*inquiry
	for i, name := range names {
		group, listed := s.listed[name]
		q := early[name]
		if q == nil || q.coordinator != group.coordinator || group.protocol != "" && q.Protocol != group.protocol {
			q = group.inquiry(name)
			unasked = append(unasked, q)
		}
		inquiries[i], q.listed = q, listed
	}

	s.inquire(ctx, unasked)
	if moved := where(inquiries, func(q *inquiry) bool { return slices.ContainsFunc(q.errors(), mayHaveMoved) }); len(moved) > 0 {
		for _, q := range moved {
			q.coordinator, q.locateErr, q.describeErr, q.commitsErr, q.retried = "", nil, nil, nil, true
		}
		s.pause(ctx)
		s.preferAnother()
		s.inquire(ctx, moved)
	}
	s.confirmTakeovers(ctx, inquiries)
	// While we waited for a slow coordinator the others' commits aged, and all that was produced meanwhile would count as lag.
	const aged = 500 * time.Millisecond
	now := s.client.clock().Monotonic
	s.readCommits(ctx, 0.25, where(inquiries, func(q *inquiry) bool {
		return q.Commits.IsKnown() && now-q.commitsAnswered > aged && q.commitsAnswered-q.commitsAsked < aged/2
	}))

	groups := make(map[string]lag.Group, len(inquiries))
	for _, q := range inquiries {
		q.conclude()
		for _, err := range q.errors() {
			s.record(faultOf(err, q.coordinator, groupSubject(q.name)))
		}
		groups[q.name] = q.Group
	}
	return groups
}

func (s *Session) inquire(ctx context.Context, inquiries []*inquiry) {
	s.locate(ctx, where(inquiries, func(q *inquiry) bool { return q.coordinator == "" }))
	onCoordinators(inquiries, func(address string, inquiries []*inquiry) { s.inquireAt(ctx, address, inquiries) })
}

// inquireAt asks one coordinator for members and commits at once. It reads the commits again if the description shows
// that another request holds them, or that the group may have been deleted in between.
func (s *Session) inquireAt(ctx context.Context, address string, inquiries []*inquiry) {
	for _, q := range inquiries {
		q.asShare = q.Protocol == lag.Share
	}
	var wg sync.WaitGroup
	wg.Go(func() { s.readCommitsAt(ctx, 0.5, address, inquiries) })
	s.describe(ctx, address, where(inquiries, func(q *inquiry) bool { return !q.Description.IsKnown() }))
	wg.Wait()

	again := where(inquiries, func(q *inquiry) bool {
		commits, _ := q.Commits.Get()
		return q.asShare != (q.Protocol == lag.Share) || q.notFound && len(commits) > 0
	})
	for _, q := range again {
		q.asShare, q.Commits = q.Protocol == lag.Share, lag.Maybe[lag.Commits]{}
	}
	s.readCommitsAt(ctx, 0.5, address, again)
}

func (q *inquiry) errors() []error {
	return slices.DeleteFunc([]error{q.locateErr, q.describeErr, q.commitsErr}, func(err error) bool { return err == nil })
}

var errIndescribable = errors.New("it is listed but cannot be described; protocol_version may be too low for its protocol")

// conclude weighs the answers. To OffsetFetch, a group that never committed, a share group and no group at all look alike.
func (q *inquiry) conclude() {
	commits, read := q.Commits.Get()
	switch {
	case errors.Is(errors.Join(q.errors()...), sarama.ErrGroupAuthorizationFailed):
		q.Group = lag.Group{Denied: true}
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
