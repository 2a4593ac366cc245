package tracker

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/usual"
)

// A log's timestamps tell how records came before we watched. They are read once, and only when the answer is about
// to matter, so a topic that never pauses costs no lookup.
const (
	pastAfter      = 3 * time.Minute    // of silence
	retired        = 7 * 24 * time.Hour // a topic that was silent for so long at first sight is not expected back
	pastSpan       = 8 * 24 * time.Hour // which takes in the same hour of last week
	shortestPast   = 24 * time.Hour     // that retention must have left: less says nothing of the nights
	pastStep       = LetterWindow
	pastPartitions = 32 // leaving the others out can only make gaps look longer
	pastFailures   = 20 // scrapes in which no lookup was answered
	clockSkew      = 5 * time.Minute
)

// A past walks through a log's timestamps. At each step it asks for the next record, so it leaps over quiet times.
// Times are Unix milliseconds.
type past struct {
	cursors   []cursor // the largest partition first
	at, until int64    // at is 0 until the log's first record is known
	first     int64
	last      int64 // the last record that was found
	width     int   // how many partitions to ask next
	failures  int
	failedIn  int // the scrape

	gaps    usual.History
	offsets lag.Maybe[int64] // the sum at the last step
	counts  []int64          // of the windows that had a record
}

// A cursor is one partition's first record at or after the time that it was last asked for.
type cursor struct {
	index      int32
	asked      int64
	open, lost bool // it waits for an answer; it did not get one
	untrue     bool
	hit        lag.Hit
}

// noRecord is the time of a record that has not come.
const noRecord = math.MaxInt64

// Done reports whether the lookup has been answered.
func (c *cursor) Done() bool { return !c.open }

// Next returns the lookup, once.
func (c *cursor) Next(int) []lag.Lookup {
	if !c.open {
		return nil
	}
	c.open, c.lost = false, true
	return []lag.Lookup{{At: c.asked}}
}

// Learn takes in its answer. Some brokers answer with the first record of the batch that reaches the time.
func (c *cursor) Learn(_ lag.Lookup, answer lag.Maybe[lag.Hit]) {
	hit, found := answer.Get()
	c.lost, c.hit = false, lag.Hit{Offset: hit.Offset, At: max(hit.At, c.asked)}
	if c.untrue = found && hit.At < max(age.EarliestTimestamp, c.asked-time.Hour.Milliseconds()) || !found && c.asked == 0; !found {
		c.hit.At = noRecord
	}
}

// ReadsPast reports whether the log's timestamps have yet to tell what is usual for what goes on now.
func (w *Watch) ReadsPast() bool {
	if w.PastRead || !w.Judged {
		return false
	}
	if w.DeadLetters {
		return w.past != nil || w.Letters() > FewLetters
	}
	return w.Entry.SilentAfter == 0 && !w.Entry.NeverSilent && !w.MayRest && (w.past != nil || w.Gap() >= pastAfter)
}

// PastSearches returns the next lookups in the logs whose past is being read. Run them, and call it again.
func (t *Tracker) PastSearches(compacted func(topic string) bool) (searches Searches) {
	for _, w := range t.watches.current {
		if !w.Readable || !w.ReadsPast() {
			continue
		}
		if w.past == nil && !w.beginPast(compacted(w.Name)) {
			w.endPast(false)
			continue
		}
		for _, c := range w.stepPast(t.scrapes) {
			if searches == nil {
				searches = Searches{}
			}
			searches[lag.Partition{Topic: w.Name, Index: c.index}] = c
		}
	}
	return searches
}

// beginPast reports whether the log may have anything to tell.
func (w *Watch) beginPast(compacted bool) bool {
	p := &past{until: 1000 * cmp.Or(w.Gaps.Since(), w.LastRecord), width: pastPartitions}
	if w.DeadLetters {
		p.until = 1000 * w.FirstSeen
	}
	var records int64
	for _, i := range w.topic.largest(pastPartitions) {
		p.cursors, records = append(p.cursors, cursor{index: i, hit: lag.Hit{At: -1}}), records+w.topic.logs[i].End-w.topic.logs[i].Start
	}
	w.past = p
	return !compacted && records > FewLetters+w.Letters() && p.until > w.pastFrom() && (w.DeadLetters || w.FirstSeen-w.LastRecord < int64(retired/time.Second))
}

func (w *Watch) pastFrom() int64 { return 1000*w.LastRecord - pastSpan.Milliseconds() }

// largest returns up to n of the partitions that hold records, the fullest first.
func (t *Topic) largest(n int) (indexes []int32) {
	size := func(i int32) int64 { return t.logs[i].End - t.logs[i].Start }
	for i := range int32(len(t.logs)) {
		if t.logs[i].Fresh && size(i) > 0 {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(a, b int32) int { return cmp.Compare(size(b), size(a)) })
	return indexes[:min(n, len(indexes))]
}

// stepPast goes as far as the answers take it, and returns the partitions to ask next.
func (w *Watch) stepPast(scrape int) []*cursor {
	p := w.past
	for i := range p.cursors {
		c := &p.cursors[i]
		if c.lost {
			c.lost, p.failures, p.failedIn = false, p.failures+1, scrape
		}
		if c.untrue || c.hit.At != noRecord && c.hit.At > 1000*w.SeenAt+clockSkew.Milliseconds() || int(c.index) >= len(w.topic.logs) || p.failures > pastFailures*len(p.cursors) {
			w.endPast(false)
			return nil
		}
	}
	if p.failedIn == scrape {
		return nil
	}
	for p.at < p.until {
		var stale []*cursor
		next := int64(noRecord)
		for i := range p.cursors {
			if c := &p.cursors[i]; c.hit.At < p.at {
				stale = append(stale, c)
			} else {
				next = min(next, c.hit.At)
			}
		}
		// One record that follows at once shows that there was no gap. A count takes every partition.
		if len(stale) > 0 && (w.DeadLetters || next-p.at >= time.Minute.Milliseconds() || p.at == 0) {
			stale, p.width = stale[:min(len(stale), p.width)], min(8*p.width, pastPartitions)
			for _, c := range stale {
				c.asked, c.open = p.at, true
			}
			return stale
		}
		switch {
		case p.at == 0 && !w.startPast(next):
			w.endPast(false)
			return nil
		case p.last == 0:
			p.last = p.first
		case w.DeadLetters:
			w.countPast(next)
		default:
			p.addGap(min(next, p.until))
		}
	}
	w.endPast(true)
	return nil
}

// startPast takes in the log's first record, and reports whether compaction and retention have left enough to go by.
func (w *Watch) startPast(first int64) bool {
	p := w.past
	p.first, p.at = first, max(first, w.pastFrom())
	return w.DeadLetters || !slices.ContainsFunc(p.cursors, func(c cursor) bool {
		start := w.topic.logs[c.index].Start
		return c.hit.Offset > start || start > 0 && p.until-first < shortestPast.Milliseconds()
	})
}

// addGap takes in the first record at or after this step. The gap began between the step before and this one: it is
// taken to have lasted as long before this one as after it, if there is room for that.
func (p *past) addGap(next int64) {
	wait := next - p.at
	p.gaps.Add(time.UnixMilli(next), time.Duration(wait+min(wait, p.at-p.last))*time.Millisecond, 0)
	p.last, p.at, p.width = next, next+pastStep.Milliseconds(), 1
}

// countPast notes how many offsets lie between the last record that was found and this step.
func (w *Watch) countPast(next int64) {
	p := w.past
	var offsets, asked, all int64
	for _, c := range p.cursors {
		log := &w.topic.logs[c.index]
		offsets, asked = offsets+lag.KnownIf(c.hit.Offset, c.hit.At != noRecord).Or(log.End), asked+log.End-log.Start
	}
	for i := range w.topic.logs {
		all += w.topic.logs[i].End - w.topic.logs[i].Start
	}
	if before, known := p.offsets.Get(); known {
		count := int64(float64(offsets-before) * float64(all) / float64(max(asked, 1)))
		p.counts = append(p.counts, count)
		w.Volume.note(p.last/1000, count)
	}
	p.offsets, p.last, p.at = lag.Known(offsets), next, min(next, p.until)+pastStep.Milliseconds()
}

// endPast takes in what the log has told, if that can be believed.
func (w *Watch) endPast(believed bool) {
	p := w.past
	w.past, w.PastRead = nil, true
	windows := int((p.until - max(p.first, w.pastFrom())) / pastStep.Milliseconds())
	switch {
	case !w.DeadLetters && believed:
		w.Gaps.Prepend(p.gaps)
		w.Usual = w.Gaps.AllowGap(time.Unix(w.SeenAt, 0), time.Unix(w.LastRecord, 0), loneGap)
	case !w.DeadLetters:
	case believed && windows > 0:
		// The middle one of the windows, of which those that were leapt over had nothing.
		if slices.Sort(p.counts); len(p.counts) > windows/2 {
			w.Volume.Level = p.counts[len(p.counts)-1-windows/2]
		}
	case w.End > w.tallies.own && w.Watched < LetterWindow: // it had records at first sight, and may always get as many as now
		w.Volume.Level = int64(float64(w.Letters()) * float64(LetterWindow) / float64(max(w.Watched, time.Second)))
	}
}
