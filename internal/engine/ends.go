package engine

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A healthy group stands among the records that came since the last scrape. If scrapes are further apart than the
// tolerance, timing those takes a lookup in each partition, which makes the broker decompress a batch or use its remote
// readers. Reading the ends once more before the next scrape tells as much, for next to nothing.

// EndsDue says when to read the ends once more, on the monotonic clock, and how long before the next scrape's reading
// that is. It is not ok if that would not help.
func (e *Engine) EndsDue() (at, ahead time.Duration, ok bool) {
	narrow := lag.Tolerance(e.settings.Selection.Default.DelayTarget, 0) * 9 / 10 // scrapes are not quite regular
	ahead = min(narrow, e.settings.Interval/2)
	at, ok = e.tracker.FirstAsked().Get()
	return at + e.settings.Interval - ahead, ahead, ok && e.settings.Needs.TimeLags && e.settings.Interval > narrow
}

// Partitions returns those whose ends to read between scrapes.
func (e *Engine) Partitions() []lag.Partition { return e.tracker.Partitions() }

// SeeEnds takes in those ends. No scrape may be running.
func (e *Engine) SeeEnds(ends map[lag.Partition]lag.Offsets) { e.tracker.SeeEnds(ends) }
