package tracker

import (
	"math"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/usual"
)

// A GroupTopic is a group's record of one topic. It stays while the group commits on it, subscribes to it or lists it.
type GroupTopic struct {
	Name string
	LastingTopic
	Partitions []Partition // by index
	Produced   *Topic

	// As of this scrape.
	Stall                   usual.Allowance // for the stall that is under way, or one that would begin now
	StallAfter, DelayTarget time.Duration   // what the user wrote, or else what follows from the habit

	OverdueAfter time.Duration // a working group would have committed by then

	ConsumeRate lag.Maybe[float64] // records a second
	CatchUpTime lag.Maybe[time.Duration]

	Expiry            lag.Maybe[lag.Expiry]
	ExpiryOfOwed      lag.Maybe[lag.Expiry] // without the partitions that may be at rest
	RetentionHeadroom lag.Maybe[time.Duration]

	Trend    Trend // of its whole lag, since it last resumed
	Draining bool  // that shrinks, and not just because less is produced

	committed, subscribed, listed bool
	unsubscribedMoves             int8 // commits that were seen while no member subscribed

	id          lag.TopicID
	cycle       cycle
	cycleAt     time.Duration
	cycleStall  time.Duration
	lastExpiry  lag.Natural[time.Duration] // the Expiry of the scrape before
	sums        sample                     // all that was consumed and produced while we watched
	changes     packedSamples              // a list for each partition
	progress    packedSamples              // the sums, at each commit
	delays      packedSamples              // the longest of its partitions' delays, in milliseconds, at each commit
	saved       []SavedPartition           // until it is known how many partitions there are
	fastest     lag.Maybe[float64]         // the highest of its partitions' rates, and of those of their last commits
	queuedUntil time.Duration              // its partitions have lately been read one after another
}

// Left reports whether the members have stopped subscribing to the topic.
func (t *GroupTopic) Left() bool { return t.Abandoned || t.Strayed }

// observeRows adds the paces of the topic's rows to those of the topics before.
func (g *Group) observeRows(t *GroupTopic, paces []pace, at lag.Moment) []pace {
	packed := g.scratch.packed[:0]
	for i := range t.Partitions {
		row := Row{&t.Partitions[i], g, t}
		changes := row.changes(&g.scratch.changes)
		if !row.ignored {
			changes = row.observe(at, changes)
			paces = append(paces, row.paceOf(changes, at.Monotonic))
		}
		row.changesAt, packed = uint32(len(packed))+1, packed.with(changes)
	}
	t.changes.set(packed)
	g.scratch.packed = packed
	return paces
}

// observeTopic takes the paces of the group's rows from this topic on, and returns those of the later topics.
func (g *Group) observeTopic(t *GroupTopic, paces []pace, now time.Duration) []pace {
	var (
		moved, troubled bool
		delay           time.Duration
	)
	for row := range g.RowsOf(t) {
		moved, troubled, delay = moved || row.Moved, troubled || row.Late || row.Overdue(), max(delay, row.Delay)
	}
	progress, delays := t.progress.unpack(&g.scratch.progress), t.delays.unpack(&g.scratch.delays)
	if moved {
		next, window := t.sums, g.Policy.StallAfter
		next.at, next.afterPause = now, t.isPause(progress, now, window)
		progress, delays = progress.add(next, window), delays.add(sample{at: now, end: delay.Milliseconds(), afterPause: next.afterPause}, window)
		t.progress.set(g.scratch.packed[:0].with(progress))
		t.delays.set(g.scratch.packed[:0].with(delays))
	}
	t.observeTrend(progress, delays, now, g.Interval)
	paces = g.observePaces(t, paces, progress, now)
	t.lastExpiry = lag.NaturalOf(lag.KnownIf(t.Expiry.Or(lag.Expiry{}).In, t.Expiry.IsKnown()))
	if rate, known := t.Produced.ProduceRate.Get(); known && !troubled {
		t.Traffic.add(rate, g.Elapsed)
	}

	// One commit may be the last of a member that left, or an offset reset. Several mean a reader that does not subscribe.
	const reader = 3
	if !t.Left() {
		t.unsubscribedMoves = 0
	} else if moved {
		t.unsubscribedMoves++
		if t.unsubscribedMoves >= reader {
			t.Orphaned, t.Abandoned, t.Strayed = true, false, false
		}
	}
	return paces
}

// isPause reports whether far more time has passed since the last commit than between two of a run, or two checkpoints.
// No trend is measured across a pause, however usual it is.
func (t *GroupTopic) isPause(progress samples, now, window time.Duration) bool {
	n := len(progress)
	if n == 0 {
		return false
	}
	last := progress[n-1].at
	return now-last >= min(t.StallAfter, max(window, 2*t.Habit.Beat, 2*(last-progress[max(n-2, 0)].at)))
}

func (t *GroupTopic) observeTrend(progress, delays samples, now, interval time.Duration) {
	t.Trend, t.Draining = Level, false
	if n := len(progress); n == 0 || now-progress[n-1].at >= t.StallAfter {
		return
	}
	t.Trend = progress.recentTrend(interval)
	if consumed, produced, _ := progress.since(progress.resumed()); t.Trend == Growing && produced-consumed < 2*math.Sqrt(produced+consumed) {
		t.Trend = Level // so few records differ by that much by chance
	}
	// The lag of a consumer that is always five minutes late shrinks too, whenever its traffic does.
	const steadyWithin, steadyFor = 20 * time.Second, 2 * time.Minute
	_, change, seconds := delays.since(delays.resumed())
	t.Draining = t.Trend == Shrinking && (seconds < steadyFor.Seconds() || math.Abs(change) > float64(steadyWithin.Milliseconds()))
}

// add averages over the last half hour, so that the onset of a surge hardly counts.
func (u *Traffic) add(rate float64, elapsed time.Duration) {
	if u.Over = min(u.Over+elapsed, max(30*time.Minute, elapsed)); elapsed > 0 {
		u.Rate += (rate - u.Rate) * elapsed.Seconds() / u.Over.Seconds()
	}
}
