package tracker

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/usual"
)

const (
	// enoughRhythm is for how long records must have come before a silence can be told from the end of a trial.
	enoughRhythm = 30 * time.Minute
	// loneGap is the shortest gap that is expected again at its hour after a single day.
	loneGap = 2 * time.Hour
	// usualFor is for how many seconds an allowance is used, before it is worked out again.
	usualFor = 5 * 60
)

// An end is where a partition's end was last seen.
type end struct {
	offset lag.Natural[int64]
	fresh  bool // in the last scrape
}

// follow ties the record to a topic that was just found. All the records of one that was just made are new.
func (w *Watch) follow(topic *Topic, made bool) {
	w.topic, w.ends, w.past, w.made = topic, nil, nil, w.topic != nil || made && w.FirstSeen == 0
}

// Gap is for how long no record has come.
func (w *Watch) Gap() time.Duration {
	return time.Duration(max(w.SeenAt-w.LastRecord, 0)) * time.Second
}

// Rhythm is the time from the first record that is known to the last.
func (w *Watch) Rhythm() time.Duration {
	return time.Duration(w.LastRecord-cmp.Or(w.Gaps.Since(), w.LastRecord)) * time.Second
}

// HasRhythm reports whether enough gaps are known to tell what is usual.
func (w *Watch) HasRhythm() bool { return w.Rhythm() >= enoughRhythm && !w.Usual.Guessed }

// LogsThatEndAPause returns the logs that have grown after an unusual gap, and may have got only transaction markers or
// aborted records. Fetch from them before [Tracker.Observe].
func (t *Tracker) LogsThatEndAPause() (logs lag.Logs) {
	for _, w := range t.watches.current {
		expected := w.HasRhythm() && !w.MayRest && !w.Entry.NeverSilent || w.Entry.SilentAfter > 0
		if !w.Judged || w.DeadLetters || !expected || w.Gap() < max(min(w.Usual.Usual, cmp.Or(w.Entry.SilentAfter/2, w.Usual.Usual)), promptWait) {
			continue
		}
		for i := range min(len(w.ends), len(w.topic.logs)) {
			log := &w.topic.logs[i].Log
			if from := w.ends[i].offset.Or(log.End); log.Fresh && from < log.End && from >= log.Start && !log.ShowsNoTransactions() && log.Inspect(from, true) {
				if logs == nil {
					logs = lag.Logs{}
				}
				logs[lag.Partition{Topic: w.Name, Index: int32(i)}] = log
			}
		}
	}
	return logs
}

func (t *Tracker) observeWatches(now lag.Moment) {
	for _, w := range t.watches.current {
		w.observe(now, t.settings.Interval)
	}
	for _, w := range t.watches.current {
		if w.DeadLetters && w.Readable {
			w.tally(now.Monotonic)
		}
	}
}

func (w *Watch) observe(now lag.Moment, interval time.Duration) {
	const longGap = 3 // intervals
	passed := now.Monotonic - w.seenAt.Or(now.Monotonic)
	unwatched := !w.seenAt.IsKnown() || passed > longGap*interval
	sum, moved, read := w.seeEnds(unwatched)
	whole := read == len(w.topic.logs)
	if w.Readable = read > 0 && (whole || w.seenAt.IsKnown()); !w.Readable {
		w.Elapsed, w.Added, w.moving, w.grace = 0, 0, false, min(w.grace+interval, NoHistory)
		return
	}
	if w.Elapsed = min(passed, longGap*interval); !whole || w.topic.Impaired {
		w.grace = min(w.grace+max(w.Elapsed, interval), NoHistory)
	} else if !unwatched {
		w.grace = max(w.grace-w.Elapsed, 0)
	}
	wall := now.Wall.Unix()
	switch first := !w.seenAt.IsKnown(); {
	case first && (w.FirstSeen == 0 || sum != w.End), moved && unwatched:
		w.Gaps.Away()
		w.LastRecord, w.Exact = wall, false
	case moved:
		w.endGap(now.Wall)
	}
	// What came before we looked goes by its timestamp, unless we know that to be too early.
	idle, timed := w.topic.newestAge.Get()
	if at := wall - int64(idle/time.Second); !w.Exact && timed && at >= w.Gaps.Until() {
		w.LastRecord, w.Exact, w.usualAt = min(at, w.LastRecord), true, 0
	}
	w.PastRead = w.PastRead || w.FirstSeen == 0 && sum == 0
	if w.FirstSeen = cmp.Or(w.FirstSeen, wall); whole {
		w.End = sum
	}
	w.seenAt, w.SeenAt, w.Watched, w.moving, w.Doubtful = lag.Known(now.Monotonic), wall, w.Watched+w.Elapsed, moved, w.grace > 0
	if wall-w.usualAt >= usualFor {
		w.Usual, w.usualAt = w.Gaps.AllowGap(now.Wall, time.Unix(w.LastRecord, 0), loneGap), wall
	}
}

// seeEnds takes in the partitions' ends. It returns their sum, whether one has got a record, and how many were read.
func (w *Watch) seeEnds(unwatched bool) (sum int64, moved bool, read int) {
	logs, young := w.topic.logs, w.made && w.topic.newestAge.Or(LetterWindow) < LetterWindow
	added := len(w.ends) > 0 // a partition that is added later begins empty
	w.ends = slices.Grow(w.ends, max(len(logs)-len(w.ends), 0))
	for len(w.ends) < len(logs) {
		w.ends = append(w.ends, end{lag.NaturalOf(lag.KnownIf[int64](0, added || young)), true})
	}
	w.Added, w.made = 0, false
	for i := range logs {
		log, e := &logs[i], &w.ends[i]
		if !log.Fresh {
			e.fresh = false
			continue
		}
		if from := e.offset.Or(log.End); from < log.End {
			if moved = moved || !log.OnlyMarkersFrom(from); e.fresh && (!unwatched || young) {
				w.Added += log.End - from
			}
		}
		*e, sum, read = end{lag.KnownNatural(log.End), true}, sum+log.End, read+1
	}
	return sum, moved, read
}

// endGap takes in records that have come since the last scrape.
func (w *Watch) endGap(now time.Time) {
	var (
		gap   time.Duration
		signs usual.Signs
	)
	if !w.moving { // otherwise it was too short to be seen
		gap = now.Sub(time.Unix(w.LastRecord, 0))
	}
	if w.Alarmed {
		signs = usual.Alarm
	}
	if gap > time.Minute {
		w.usualAt = 0
	}
	if !w.DeadLetters {
		w.Gaps.Add(now, gap, signs)
	}
	w.LastRecord, w.Exact = now.Unix(), true
}
