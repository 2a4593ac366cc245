package sim

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// These simulations have what no recording has: restarts of the receiver, deploys that rebalance, and the styles of
// mirrors, sinks and consumers that start at the end. The receiver meets each group at any point of its period.

// A tally is what healthy groups of one style raised.
type tally struct {
	groups, days    int
	early, later    int64 // pages while the group's pattern was new, and afterwards
	scrapes, warned int   // afterwards
}

func watchHealthy(seed int, s style, storage bool) *watch {
	return startWatching(newWorkload(rand.New(rand.NewPCG(uint64(seed), 6)), s, 0.002), storage)
}

// pause is the longest that a record waits for the healthy group, as its owner would put it.
func (w *workload) pause() time.Duration {
	return w.period + w.delay + time.Duration(float64(w.step)/w.rate)*time.Second
}

// newFor is how long an owner would give a monitor to get to know the group.
func (w *workload) newFor() time.Duration { return time.Hour + 4*min(w.pause(), day) }

func playHealthy(t *testing.T, storage bool) map[style]*tally {
	tallies := map[style]*tally{}
	for seed, played := 0, 0; played < *days; seed++ {
		s := styles[seed%len(styles)]
		w := watchHealthy(seed, s, storage)
		if tallies[s] == nil {
			tallies[s] = &tally{}
		}
		sum, length, began := tallies[s], 1+int((w.newFor()+w.period)/day), w.Now.Monotonic
		for w.Now.Monotonic < began+w.newFor() {
			w.next()
		}
		early := w.pages[w.name].count
		for w.Now.Monotonic < began+time.Duration(length)*day {
			before := w.pages[w.name].count
			g := w.next()
			if sum.scrapes++; g.Severity == lag.Known(lag.Warning) {
				sum.warned++
			}
			if w.pages[w.name].count > before && storage {
				t.Errorf("seed %d, %s, period %v, delay %v, %.3g records/s, after %v: %s", seed, s, w.period, w.delay, w.rate, w.Now.Monotonic-began, g.Incident.Summary)
			}
		}
		assert.True(t, early <= 2 || !storage, "seed %d, %s: %d pages while it was new", seed, s, early)
		sum.groups, sum.days, played = sum.groups+1, sum.days+length, played+length
		sum.early, sum.later = sum.early+early, sum.later+w.pages[w.name].count-early
	}
	return tallies
}

func TestHealthyGroupsOfEveryHabitAreNotPaged(t *testing.T) {
	for _, storage := range []bool{true, false} {
		t.Run(fmt.Sprint("storage=", storage), func(t *testing.T) {
			t.Parallel()
			tallies := playHealthy(t, storage)
			for _, s := range styles {
				if sum := tallies[s]; sum != nil {
					t.Logf("%-24s %3d groups, %4d days: %3d pages while new, %3d afterwards, warned for %.1f%%",
						s, sum.groups, sum.days, sum.early, sum.later, 100*float64(sum.warned)/float64(sum.scrapes))
				}
			}
			assert.Zero(t, tallies[prompt].early+tallies[prompt].later+int64(tallies[prompt].warned))
		})
	}
}

// With a few records an hour, chance can look like a backlog that drains, or like a client that rests before the end.
func TestAConsumerThatWaitsOnAQuietTopicIsNotPagedWhileItsHabitIsLearned(t *testing.T) {
	t.Parallel()
	for _, seed := range []int{327, 408, 471, 3189, 4440, 5808, 22026} {
		w := watchHealthy(seed, retry, true)
		require.Less(t, w.rate, 0.01, "seed %d no longer draws a quiet topic", seed)
		for w.Now.Monotonic < 2*time.Hour {
			w.next()
		}
		assert.Zero(t, w.pages[w.name].count, "seed %d", seed)
	}
}

// An injection is a fault with the cause that the receiver should name.
type injection struct {
	cause  lag.Cause
	slow   bool // the group goes on committing
	fits   func(*workload) bool
	inject func(*workload)
}

func hasMembers(w *workload) bool { return w.members > 0 && w.style != job }
func isQuick(w *workload) bool {
	return w.style != job && w.step == 0 && w.period+w.delay <= 2*time.Minute
}

var injections = []injection{
	{lag.CauseMembersGone, false, func(w *workload) bool { return w.members > 0 }, func(w *workload) { w.dead = true; w.deploy() }},
	{lag.CauseRebalanceLoop, false, hasMembers, func(w *workload) { w.looping = true }},
	{lag.CausePoisonRecord, false, func(w *workload) bool { return w.style != job && w.style != mirrored }, func(w *workload) {
		w.frozen = func(p int) bool { return p == 0 }
	}},
	{lag.CauseMemberHung, false, func(w *workload) bool { return hasMembers(w) && w.members > 1 }, func(w *workload) {
		w.frozen = func(p int) bool { return p%w.members == 0 }
	}},
	{lag.CauseAllHung, false, func(w *workload) bool { return w.members > 0 }, func(w *workload) { w.frozen = func(int) bool { return true } }},
	{lag.CauseOpenTransaction, false, func(w *workload) bool { return hasMembers(w) && w.step == 0 && w.style != lastOffset }, func(w *workload) {
		w.transaction = true
		w.parts[0].log.Begin()
	}},
	{lag.CauseTrafficSurge, true, isQuick, func(w *workload) { w.surge = 3 * w.speed / w.rate }},
	{lag.CauseConsumerSlowed, true, isQuick, func(w *workload) { w.slowed = 1.0 / 3 }},
	{lag.CauseHotPartition, true, isQuick, func(w *workload) { w.hot = true }},
	// Nothing in Kafka shows why a group that never had members has stopped.
	{lag.CauseUnknown, false, func(w *workload) bool { return w.members == 0 }, func(w *workload) { w.dead = true }},
}

// bound is how soon its owner would want to hear of a fault: once three commits are missing, and 5 minutes more.
func (w *workload) bound(slow bool) time.Duration {
	if slow {
		return 15 * time.Minute
	}
	return 3*w.pause() + 5*time.Minute
}

// Every other fault comes while the group is new to the receiver. A warning will then do, but severity 0 will not.
func TestEveryFaultIsToldInTime(t *testing.T) {
	var paged, warned [2]int // when the group was known, and new
	for seed := range 6 * *days {
		r := rand.New(rand.NewPCG(uint64(seed), 7))
		injection, w, isNew := injections[seed%len(injections)], newWorkload(r, styles[r.IntN(len(styles))], 2), seed/len(injections)%2
		for !injection.fits(w) || w.pause() > 3*time.Hour {
			w = newWorkload(r, styles[r.IntN(len(styles))], 2)
		}
		w.dusk, w.dawn = 0, 0 // nothing waits for a consumer at night, so its fault would not show
		watch := startWatching(w, true)
		faultAt := w.Now.Monotonic + w.between(0, w.newFor()) + time.Duration(1-isNew)*w.newFor()
		for watch.next(); w.Now.Monotonic < faultAt || w.group.Rebalancing || watch.receiver == nil; {
			watch.next()
		}
		about := fmt.Sprintf("seed %d, %s in %q, period %v, delay %v, step %d, %.3g records/s", seed, injection.cause, w.style, w.period, w.delay, w.step, w.rate)
		injection.inject(w)
		began, awayBefore := w.Now.Monotonic, watch.away
		g := watch.next()
		for g.Severity != lag.Known(lag.Page) && w.Now.Monotonic-began <= w.bound(injection.slow)+2*(watch.away-awayBefore) {
			g = watch.next()
		}
		switch {
		case g.Severity == lag.Known(lag.Page):
			paged[isNew]++
			assert.True(t, g.Incident.Cause != lag.CausePoisonRecord || injection.cause == lag.CausePoisonRecord, "%s: %s", about, g.Incident.Summary)
		case g.Severity == lag.Known(lag.Warning) && isNew == 1:
			warned[isNew]++
		default:
			t.Errorf("%s, new %d: after %v, %v: %s", about, isNew, w.Now.Monotonic-began, g.Incident, verdict.Outlook(g))
		}
	}
	t.Logf("known groups: %d paged in time. New ones: %d paged in time, and %d warned", paged[0], paged[1], warned[1])
}
