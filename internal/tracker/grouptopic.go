package tracker

import (
	"math"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A GroupTopic is a group's record of one topic. It stays while the group commits on it, subscribes to it or lists it.
type GroupTopic struct {
	Name string
	LastingTopic
	Partitions []Partition // by index

	ConsumeRate lag.Maybe[float64] // records a second
	CatchUpTime lag.Maybe[time.Duration]

	Expiry            lag.Maybe[lag.Expiry]
	ExpiryOfOwed      lag.Maybe[lag.Expiry] // without the partitions that may be at rest
	RetentionHeadroom lag.Maybe[time.Duration]

	Trend    Trend // of its whole lag, since it last resumed
	Draining bool  // that shrinks, and not just because less is produced
	Produced *Topic

	committed, subscribed, listed bool
	unsubscribedMoves             int // commits that were seen while it was abandoned

	lastExpiry   lag.Maybe[lag.Expiry] // of the scrape before
	sums         sample                // all that was consumed and produced while we watched
	progress     samples               // the sums, at each commit
	delays       samples               // the longest of its partitions' delays, at each commit
	saved        []SavedPartition      // until it is known how many partitions there are
	fastest      lag.Maybe[float64]    // the highest of its partitions' rates, and of those of their last commits
	inTurnsUntil time.Duration         // its partitions have lately been read one after another
}

func (g *Group) observeTopic(t *GroupTopic, now, interval time.Duration) {
	var (
		moved, troubled bool
		delay           time.Duration
	)
	for row := range g.RowsOf(t) {
		moved, troubled, delay = moved || row.Moved, troubled || row.Late || row.Overdue(interval), max(delay, row.Delay)
	}
	if moved {
		next, window := t.sums, g.Entry.Policy.StallAfter
		next.at, next.afterPause = now, len(t.progress) > 0 && now-t.progress[len(t.progress)-1].at >= g.Policy.StallAfter
		t.progress = t.progress.add(next, window)
		t.delays = t.delays.add(sample{at: now, end: int64(delay), afterPause: next.afterPause}, window)
	}
	t.observeTrend(now, interval, g.Policy.StallAfter)
	g.sumPaces(t, now)
	t.lastExpiry = t.Expiry
	if rate, known := t.Produced.ProduceRate.Get(); known && !troubled {
		t.Usual.add(rate, g.Elapsed)
	}

	// One commit may be the last of a member that left, or an offset reset. Several mean a reader that does not subscribe.
	const reader = 3
	if !t.Abandoned {
		t.unsubscribedMoves = 0
	} else if moved {
		t.unsubscribedMoves++
		t.Orphaned = t.unsubscribedMoves >= reader
		t.Abandoned = !t.Orphaned
	}
}

func (t *GroupTopic) observeTrend(now, interval, window time.Duration) {
	t.Trend, t.Draining = Level, false
	if n := len(t.progress); n == 0 || now-t.progress[n-1].at >= window {
		return
	}
	t.Trend = t.progress.recentTrend(interval)
	if consumed, produced, _ := t.progress.since(t.progress.resumed()); t.Trend == Growing && produced-consumed < 2*math.Sqrt(produced+consumed) {
		t.Trend = Level // so few records differ by that much by chance
	}
	// The lag of a consumer that is always five minutes late shrinks too, whenever its traffic does.
	const steadyWithin, steadyFor = 20 * time.Second, 2 * time.Minute
	_, change, seconds := t.delays.since(t.delays.resumed())
	t.Draining = t.Trend == Shrinking && (seconds < steadyFor.Seconds() || time.Duration(change).Abs() > steadyWithin)
}

// add averages over the last half hour, so that the onset of a surge hardly counts.
func (u *Usual) add(rate float64, elapsed time.Duration) {
	if u.Over = min(u.Over+elapsed, max(30*time.Minute, elapsed)); elapsed > 0 {
		u.Rate += (rate - u.Rate) * elapsed.Seconds() / u.Over.Seconds()
	}
}
