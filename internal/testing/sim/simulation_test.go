package sim

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

var days = flag.Int("days", 10, "how many consumer-days each simulation plays; a day's number is its seed")

// fallingBehindFor is how long KafkaConsumerFallingBehind waits.
const fallingBehindFor = 10 * time.Minute

func stuck(status lag.Status) bool {
	return slices.Contains([]lag.Status{lag.Unsubscribed, lag.Uncommitted, lag.Stopped, lag.Blocked, lag.Stalled}, status)
}

// play runs a service for a day, and calls back after each scrape with the time at which that was due.
// Scrapes read Kafka up to a second late. One in a hundred begins a failure, a tenth of which last up to five minutes.
func (s *service) play(selection lag.Selection, scraped func(due time.Duration, partitions []lag.PartitionLag)) {
	receiver := NewReceiver(selection, Interval)
	var (
		fault   *bool
		failing int
	)
	for ; s.Now.Monotonic < day; s.Now = s.Now.Add(time.Second) {
		s.tick()
		due := s.Now
		if due.Monotonic%Interval != 0 {
			continue
		}
		if failing == 0 && due.Monotonic > 0 && s.r.IntN(100) == 0 {
			fault, failing = []*bool{&s.Down, &s.group.Unreachable, &s.shares[0].log.Leaderless}[s.r.IntN(3)], 1
			if s.r.IntN(10) == 0 {
				failing += s.r.IntN(20)
			}
			*fault = true
		}
		s.Now = due.Add(s.between(0, time.Second))
		report := receiver.Scrape(s.Cluster)
		s.Now = due
		if failing > 0 {
			failing--
			*fault = failing > 0
		}
		scraped(due.Monotonic, report.Groups[0].Topics[0].Partitions.Slice())
	}
}

func TestConsumersThatKeepUpRaiseNoAlert(t *testing.T) {
	var (
		statuses              = map[lag.Status]int{}
		flickers, flickerDays int
		scrapes, flickering   int
		longest, worstError   time.Duration
	)
	for seed := range *days {
		s := newService(rand.New(rand.NewPCG(uint64(seed), 1)))
		var since lag.Maybe[time.Duration]
		before := flickers
		s.play(Defaults(), func(due time.Duration, partitions []lag.PartitionLag) {
			var falling, unknown bool
			for i, p := range partitions {
				statuses[p.Status]++
				if stuck(p.Status) {
					t.Fatalf("day %d, at %v: partition %d is %s", seed, due, i, p.Status)
				}
				falling, unknown = falling || p.Status == lag.FallingBehind, unknown || p.Status == lag.Unknown
				if timeLag, timed := p.TimeLag.Get(); timed && timeLag > 0 {
					backlog, _ := p.Backlog.Get()
					log := s.shares[i].log
					worstError = max(worstError, (timeLag - (due - log.Batches[log.Index(backlog.Oldest)].Arrived)).Abs())
				}
			}
			scrapes++
			// The alert is by group, and Prometheus may miss a failed scrape, so one does not end a run.
			if !falling {
				if !unknown {
					since = lag.Maybe[time.Duration]{}
				}
				return
			}
			flickering++
			if !since.IsKnown() {
				since = lag.Known(due)
				flickers++
			}
			began, _ := since.Get()
			longest = max(longest, due-began+Interval)
			require.Less(t, longest, fallingBehindFor, "day %d, at %v", seed, due)
		})
		if flickers > before {
			flickerDays++
		}
	}
	assert.LessOrEqual(t, worstError, lag.Tolerance(DelayTarget, 0)+time.Second, "the tolerance, and the second by which a scrape may be late")
	assert.Positive(t, statuses[lag.Unknown])
	t.Logf("%d consumer-days, %d scrapes; statuses: %v", *days, scrapes, statuses)
	t.Logf("falling_behind: %d times on %d days, in %d scrapes; longest %v", flickers, flickerDays, flickering, longest)
}

func TestEveryStallIsFoundInTime(t *testing.T) {
	var (
		found, midBacklog, pastBound, inTurn int
		slowest                              time.Duration // of those with no failed scrape
	)
	for seed := range *days {
		s := newService(rand.New(rand.NewPCG(uint64(seed), 2)))
		failed := make([][]time.Duration, len(s.shares)) // the scrapes that could not read each partition
		victim, calmUntil := -1, time.Duration(0)
		var workedOffAt time.Duration // the consumer last committed in the middle of a backlog, which restarts the stall clock
		written := Defaults()         // or stalls that come every half hour, and end at once, would become usual
		written.Default.LearnWindow = false
		s.play(written, func(due time.Duration, partitions []lag.PartitionLag) {
			for i, p := range partitions {
				if p.Status == lag.Unknown {
					failed[i] = append(failed[i], due)
				}
				if i != victim && p.TimeLag.Or(0) > DelayTarget && due-s.shares[i].committedAt <= Interval {
					workedOffAt = due
				}
			}
			if victim < 0 {
				if due >= calmUntil && s.r.IntN(100) == 0 {
					victim = s.r.IntN(len(s.shares))
					s.shares[victim].frozen = true
					if s.r.IntN(3) == 0 {
						s.group.Members = nil
					}
				}
				return
			}

			p, status := s.shares[victim], partitions[victim].Status
			firstUnread, unread := p.log.FirstRecord(p.commit)
			if !unread {
				require.False(t, stuck(status), "day %d, at %v: there is nothing to read", seed, due)
				return
			}
			allowed := func(since time.Duration) time.Duration {
				first, _ := slices.BinarySearch(failed[victim], since)
				return StallAfter + time.Duration(2+len(failed[victim])-first)*Interval
			}
			// A record that waited while the commit was still moving was not yet part of a stall.
			began := max(firstUnread, p.committedAt)
			itsTurn := max(began, workedOffAt)
			require.LessOrEqual(t, due-itsTurn, allowed(itsTurn), "day %d, at %v: %s", seed, due, status)
			if !stuck(status) {
				return
			}
			require.GreaterOrEqual(t, due-began, StallAfter-Interval, "day %d, at %v: found too soon", seed, due)
			if found++; due-began > allowed(began) {
				inTurn++
			}
			if allowed(began) == StallAfter+2*Interval {
				slowest = max(slowest, due-began)
			}
			if began > firstUnread {
				midBacklog++
				if due-firstUnread > allowed(firstUnread) {
					pastBound++
				}
			}
			s.join()
			p.frozen, victim, calmUntil = false, -1, due+10*time.Minute
		})
	}
	assert.Greater(t, found, *days)
	t.Logf("%d consumer-days, %d stalls, all found; slowest with no failed scrape %v", *days, found, slowest)
	t.Logf("%d were found later, since the consumer was working off another partition's backlog", inTurn)
	t.Logf("%d began with a commit that left records unread; counted from those records, %d were past the bound", midBacklog, pastBound)
}
