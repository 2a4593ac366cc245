package sim

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A tally is what healthy groups of one style raised.
type tally struct {
	days, pages, warnings int
	scrapes, warned       int
}

func watchHealthy(seed int, s style, storage bool) *watch {
	return startWatching(newWorkload(rand.New(rand.NewPCG(uint64(seed), 6)), s, 0.002), storage)
}

func playHealthy(t *testing.T, storage bool) map[style]*tally {
	tallies := map[style]*tally{}
	for seed, played := 0, 0; played < *days; seed++ {
		s := styles[seed%len(styles)]
		w := watchHealthy(seed, s, storage)
		if tallies[s] == nil {
			tallies[s] = &tally{}
		}
		sum, length, warned, paged := tallies[s], 1+int(4*w.period/day), false, false
		for until := w.Now.Monotonic + time.Duration(length)*day; w.Now.Monotonic < until; {
			g := w.next()
			if g.Severity == lag.Known(lag.Page) && storage && !paged {
				paged = true
				t.Errorf("seed %d, %s, period %v, delay %v, %.3g records/s, at %v: %s", seed, s, w.period, w.delay, w.rate, w.Now.Monotonic, g.Incident.Summary)
			}
			warns := g.Severity == lag.Known(lag.Warning)
			if sum.scrapes++; warns {
				if sum.warned++; !warned {
					sum.warnings++
				}
			}
			warned = warns || warned && !g.Severity.IsKnown()
		}
		sum.days, sum.pages, played = sum.days+length, sum.pages+int(w.pages[w.name].count), played+length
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
					t.Logf("%-24s %4d days, %3d pages, %4d warnings, in %.1f%% of scrapes", s, sum.days, sum.pages, sum.warnings, 100*float64(sum.warned)/float64(sum.scrapes))
				}
			}
			assert.Zero(t, tallies[prompt].pages+tallies[prompt].warnings)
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

// bound is how long a page may take: two periods, a third of the window and a minute, or what it takes to tell a slow reader.
func (w *workload) bound(slow bool) time.Duration {
	if slow {
		return 15 * time.Minute
	}
	period := w.period * 21 / 20 // with its jitter
	if w.step > 0 {
		period += time.Duration(float64(w.step)/w.rate) * time.Second
	}
	window := max(StallAfter, 2*period)
	if w.style == retry {
		window = max(window, (period+w.delay)*5/4+time.Minute)
	}
	return window*4/3 + time.Minute
}

func TestEveryFaultPagesInTimeAndWithItsCause(t *testing.T) {
	type outcome struct{ right, unknown, wrong int }
	var (
		outcomes = map[lag.Cause]*outcome{}
		all      outcome
		faults   int
	)
	for seed := 0; faults < 6**days; seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 7))
		injection, w := injections[seed%len(injections)], newWorkload(r, styles[r.IntN(len(styles))], 2)
		for !injection.fits(w) || w.bound(false) > 10*time.Hour {
			w = newWorkload(r, styles[r.IntN(len(styles))], 2)
		}
		w.dusk, w.dawn = 0, 0 // nothing waits for a consumer at night, so its fault would not show
		watch := startWatching(w, true)
		for settled := w.Now.Monotonic + 2*w.bound(false) + w.between(5*time.Minute, time.Hour); w.Now.Monotonic < settled || w.group.Rebalancing || watch.receiver == nil; {
			watch.next()
		}
		about := fmt.Sprintf("seed %d, %s in %q, period %v, delay %v, step %d, %.3g records/s", seed, injection.cause, w.style, w.period, w.delay, w.step, w.rate)
		require.Zero(t, watch.pages[w.name].count, about)

		injection.inject(w)
		began, awayBefore := w.Now.Monotonic, watch.away
		g := watch.next()
		allowed := func() time.Duration {
			bound := w.bound(injection.slow) + 2*(watch.away-awayBefore)
			if w.transaction { // it first reads and commits what came before
				bound += w.period + w.delay
			}
			return bound
		}
		for g.Severity != lag.Known(lag.Page) && w.Now.Monotonic-began <= allowed() {
			g = watch.next()
		}
		if faults++; !assert.LessOrEqual(t, w.Now.Monotonic-began, allowed(), "%s: habit %v, %v", about, g.Habit, g.Incident) {
			continue
		}

		if outcomes[injection.cause] == nil {
			outcomes[injection.cause] = &outcome{}
		}
		if cause := g.Incident.Cause; cause != injection.cause && cause != lag.CauseUnknown {
			t.Logf("%s: %s", about, g.Incident.Summary)
		}
		for _, o := range []*outcome{outcomes[injection.cause], &all} {
			switch g.Incident.Cause {
			case lag.CauseUnknown:
				o.unknown++
			case injection.cause:
				o.right++
			default:
				o.wrong++
			}
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(outcomes)) {
		t.Logf("%-17s %+v", cause, *outcomes[cause])
	}
	diagnosable := faults - outcomes[lag.CauseUnknown].unknown
	assert.GreaterOrEqual(t, all.right*100, 95*diagnosable)
	assert.Less(t, all.wrong*100, faults)
}
