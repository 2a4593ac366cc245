package soak

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

var (
	length = flag.Duration("soak", 0, "how long to soak; under about 7m, not every kind of fault has its turn")
	seed   = flag.Uint64("seed", 1, "the seed of the schedule of faults")
)

const (
	interval    = 3 * time.Second
	delayTarget = 6 * time.Second // for a tolerance of 1 s, finer than scrapes alone can give
	stallAfter  = time.Minute     // above the longest downtime of one broker and a restart

	scrapesToRecover = 2
	// Each partition's history grows with the logarithm of its age, and the Go runtime keeps what its busiest moment took.
	heapAllowanceKiB = 512
)

// A calm is a time in which the cluster is whole.
type calm struct {
	period
	after string // the kind of fault; empty for the first and the last
}

func TestSoak(t *testing.T) {
	if *length == 0 {
		t.Skip("run make soak")
	}
	s := newStage(t)
	receiver := startChild(t, s.tap.addrs)
	began := time.Now()

	var calms []calm
	rest := func(after string, scrapes int) {
		c := calm{period{Began: time.Now()}, after}
		kafkatest.Await(t, func(context.Context) error {
			c.Ended = time.Now()
			if n := len(receiver.within(c.period)); n < scrapes {
				return fmt.Errorf("%d of %d scrapes came", n, scrapes)
			}
			return nil
		})
		calms = append(calms, c)
	}
	defer func() { // also when a fault could not be staged: what was seen until then still counts
		receiver.stop()
		s.stopTraffic()
		ran := period{began, time.Now()}
		t.Logf("seed %d, %s", *seed, ran.Ended.Sub(began).Round(time.Second))
		judgeValues(t, s.ledger, receiver.within(ran), calms)
		judgeRecoveries(t, s.ledger, receiver, calms)
		judgeResources(t, receiver, ran, calms)
	}()

	rest("", 8)
	r := rand.New(rand.NewPCG(*seed, 0))
	var deck []int
	for time.Since(began) < *length {
		if len(deck) == 0 {
			deck = r.Perm(len(faults))
		}
		f := faults[deck[0]]
		deck = deck[1:]
		time.Sleep(time.Duration(r.Int64N(int64(interval)))) // or every fault would start just after a scrape
		t.Log(clock(time.Now()), f.kind)
		f.run(s, r)
		t.Log(clock(time.Now()), "recovered")
		rest(f.kind, scrapesToRecover+1)
	}
	// A second KIP-848 group may need one more connection, so the resources are compared with the groups as they began.
	s.deletePassing()
	s.createPassing(3, kafkatest.Classic)
	rest("", 8)
}

func none(t *testing.T, what string, findings []string) {
	t.Helper()
	t.Logf("%s: %d", what, len(findings))
	for _, finding := range findings[:min(len(findings), 50)] {
		t.Error(finding)
	}
}

func judgeValues(t *testing.T, l *ledger, scrapes []scrape, calms []calm) {
	var failing, inOutages, lagsInFaults int
	var took []time.Duration
	for _, s := range scrapes {
		took = append(took, s.Ended.Sub(s.Began).Round(time.Millisecond))
		if len(s.Errors) > 0 {
			failing++
		}
		if slices.ContainsFunc(l.outages, func(o period) bool { return s.Ended.After(o.Began) && s.Began.Before(o.Ended) }) {
			inOutages++
		}
		if !slices.ContainsFunc(calms, func(c calm) bool { return s.Ended.After(c.Began) && s.Began.Before(c.Ended) }) {
			lagsInFaults += check(l, []scrape{s}).lags
		}
	}
	n := check(l, scrapes)
	require.NotEmpty(t, scrapes)
	slices.Sort(took)
	t.Logf("scrapes: %d, of which %d reported errors and %d found no broker running; median %s, longest %s",
		len(scrapes), failing, inOutages, took[len(took)/2], took[len(took)-1])
	t.Logf("lags: %d, of which %d during faults, %d with one possible value, %d past aborted records", n.lags, lagsInFaults, n.exactLags, n.markersSkipped)
	t.Logf("time lags: %d, of which %d unsettled and out of tolerance", n.timeLags, n.unsettled)
	t.Logf("sums: %d", n.sums)
	t.Logf("statuses: %d, of which %d rightly stuck", n.statuses, n.stuck)
	t.Logf("under a short retention: %d rightly data_lost, %d of a group that keeps up", n.losses, n.keptUp)
	none(t, "losses not reported", n.missedLosses)
	none(t, "wrong values", n.wrong)
	none(t, "healthy consumers called stuck", n.falselyStuck)
	none(t, "stuck consumers not called so", n.missedStalls)

	// A receiver that says nothing, or a ledger that allows everything, has no wrong values either.
	assert.GreaterOrEqual(t, len(scrapes), int(*length/interval)*95/100, "scrapes")
	assert.Greater(t, n.lags, 20*(len(scrapes)-inOutages), "lags, of 31 or more in a full scrape")
	assert.Greater(t, lagsInFaults, n.lags/5, "lags during faults")
	assert.Greater(t, n.exactLags, n.lags/4, "lags with one possible value")
	assert.Greater(t, n.timeLags-n.unsettled, n.lags*9/10, "time lags within tolerance")
	assert.Greater(t, n.stuck, len(scrapes), "statuses rightly stuck")
	assert.Positive(t, n.keptUp, "statuses of a group that keeps up with a short retention")
	assert.Positive(t, n.markersSkipped, "lags past aborted records")
}

func judgeRecoveries(t *testing.T, l *ledger, receiver *child, calms []calm) {
	var slow []string
	kinds, took := map[string]int{}, map[int]int{}
	for _, c := range calms {
		lastGap := 0
		for i, s := range receiver.within(c.period) {
			if gaps := l.gaps(s); len(gaps) > 0 {
				if lastGap = i + 1; lastGap >= scrapesToRecover {
					slow = append(slow, fmt.Sprintf("%s is number %d after %q, and lacks: %v", s, lastGap, c.after, gaps))
				}
			}
		}
		if c.after != "" {
			kinds[c.after]++
			took[lastGap+1]++
		}
	}
	for _, f := range faults {
		t.Logf("%s: %d", f.kind, kinds[f.kind])
		assert.Positive(t, kinds[f.kind], f.kind)
	}
	t.Logf("recoveries, by scrapes to full data: %v", took)
	none(t, "scrapes still short of full data", slow)
}

func judgeResources(t *testing.T, receiver *child, ran period, calms []calm) {
	if len(calms) == 0 {
		return
	}
	// The median of three scrapes leaves out a goroutine that was about to return, or a connection about to be reopened.
	settled := func(c calm) resources {
		scrapes := receiver.within(c.period)
		return ranked(scrapes[len(scrapes)-3:], 1)
	}
	all := receiver.within(ran)
	start, end := settled(calms[0]), settled(calms[len(calms)-1])
	t.Logf("held at the start %+v, halfway %+v, at the end %+v, at most %+v",
		start, settled(calms[len(calms)/2]), end, ranked(all, len(all)-1))
	assert.Positive(t, start.Sockets, "sockets were not counted")
	assert.LessOrEqual(t, end.Goroutines, start.Goroutines, "goroutines")
	assert.LessOrEqual(t, end.Sockets, start.Sockets, "sockets")
	assert.LessOrEqual(t, end.HeapKiB, start.HeapKiB+heapAllowanceKiB, "heap")
}

// ranked returns each resource's value at a rank, counted from the least.
func ranked(scrapes []scrape, rank int) resources {
	pick := func(values []int) int { return slices.Sorted(slices.Values(values))[rank] }
	var goroutines, sockets, heap []int
	for _, s := range scrapes {
		goroutines, sockets, heap = append(goroutines, s.Held.Goroutines), append(sockets, s.Held.Sockets), append(heap, s.Held.HeapKiB)
	}
	return resources{pick(goroutines), pick(sockets), pick(heap)}
}
