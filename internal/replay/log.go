package replay

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Log is one partition. It holds batches, not records, so a backlog of millions costs nothing.
type Log struct {
	Start, End int64
	Leaderless bool

	Batches []Batch
	newest  int64            // timestamp
	open    lag.Maybe[int64] // where the open transaction began
}

// A Batch is records that arrived together.
type Batch struct {
	lag.Batch
	Arrived time.Duration
	newest  int64 // the newest timestamp in this batch or before it
	spans   int32 // for so many milliseconds more, over which its records are evenly spread

	transactional bool
}

// Append adds records that are stamped with the wall clock.
func (l *Log) Append(n int64, now lag.Moment) { l.append(n, now, true) }

func (l *Log) append(n int64, now lag.Moment, deliverable bool) {
	if n == 0 {
		return
	}
	if len(l.Batches) == 0 {
		l.newest = 0
	}
	l.newest = max(l.newest, now.Wall.UnixMilli())
	b := Batch{lag.Batch{First: l.End, Last: l.End + n - 1, Deliverable: deliverable}, now.Monotonic, l.newest, 0, l.open.IsKnown() || !deliverable}
	l.Batches, l.End = append(l.Batches, b), l.End+n
}

// Begin opens a transaction, which takes in all that is appended until Finish.
func (l *Log) Begin() { l.open = lag.Known(l.End) }

// Finish commits or aborts the open transaction, and writes its marker.
func (l *Log) Finish(commit bool, now lag.Moment) {
	for i := l.Index(l.Stable()); i < len(l.Batches); i++ {
		l.Batches[i].Deliverable = commit
	}
	l.open = lag.Maybe[int64]{}
	l.append(1, now, false)
}

// Stable returns the last stable offset.
func (l *Log) Stable() int64 {
	if first, open := l.open.Get(); open {
		return first
	}
	return l.End
}

// DeleteBefore moves the log start, as retention does.
func (l *Log) DeleteBefore(offset int64) {
	l.Start, l.Batches = offset, slices.Delete(l.Batches, 0, l.Index(offset))
}

// EndAt returns where the end stood at a time.
func (l *Log) EndAt(at time.Duration) int64 {
	if i := sort.Search(len(l.Batches), func(i int) bool { return l.Batches[i].Arrived > at }); i < len(l.Batches) {
		return l.Batches[i].First
	}
	return l.End
}

// FirstRecord returns when the first record that a consumer at the offset would be given arrived, if there is one.
func (l *Log) FirstRecord(offset int64) (arrived time.Duration, ok bool) {
	for _, b := range l.Batches[l.Index(offset):] {
		if b.Deliverable {
			return b.Arrived, true
		}
	}
	return 0, false
}

// Index returns which batch holds the offset, or follows it.
func (l *Log) Index(offset int64) int {
	return sort.Search(len(l.Batches), func(i int) bool { return l.Batches[i].Last >= offset })
}

func (l *Log) probe(p lag.Lookup) lag.Maybe[lag.Hit] {
	if p.Newest && len(l.Batches) > 0 {
		p.At = l.Batches[len(l.Batches)-1].last()
	}
	i := sort.Search(len(l.Batches), func(i int) bool { return l.Batches[i].last() >= p.At })
	if i == len(l.Batches) {
		return lag.Maybe[lag.Hit]{}
	}
	b := &l.Batches[i]
	hit := lag.Hit{Offset: b.First, At: max(b.newest, p.At)}
	if hit.At > b.newest {
		hit.Offset += int64(math.Ceil(float64(b.Last-b.First) * float64(hit.At-b.newest) / float64(b.spans)))
	}
	hit.Offset = max(hit.Offset, l.Start)
	return lag.Known(hit)
}

func (b *Batch) last() int64 { return b.newest + int64(b.spans) }

// batchesPerFetch is small so that a long aborted transaction takes several.
const batchesPerFetch = 4

func (l *Log) fetch(from int64) lag.FetchedBatches {
	s := lag.FetchedBatches{From: from, Stable: l.Stable(), End: l.End}
	for _, b := range l.Batches[l.Index(from):] {
		if b.First >= s.Stable || len(s.Batches) == batchesPerFetch {
			break
		}
		s.Batches, s.Transactional = append(s.Batches, b.Batch), s.Transactional || b.transactional
	}
	return s
}

// Thin merges batches as they age, so that their number grows with the logarithm of the log's age. The age of an
// unread record stays right to within 1%. Batches that came before the engine watched keep their pauses and their
// rate for as long as it may ask for the topic's rhythm.
func (l *Log) Thin(now, watchedFrom time.Duration, readTo int64) {
	const (
		rhythmFor  = 16 * 24 * time.Hour
		pause, run = 5 * time.Minute, 30 * time.Minute
	)
	kept := l.Batches[:0]
	for _, b := range l.Batches {
		widest := (now - b.Arrived) / 100
		if b.Last < readTo {
			widest = (now - b.Arrived) / 4
		}
		n := len(kept) - 1
		switch {
		case n < 0 || b.Arrived-kept[n].Arrived >= widest:
			kept = append(kept, b)
		case kept[n].Arrived > watchedFrom || now-b.Arrived > rhythmFor:
			kept[n].Last = b.Last
		case b.newest-kept[n].last() <= pause.Milliseconds() && b.last()-kept[n].newest <= run.Milliseconds():
			kept[n].Last, kept[n].spans = b.Last, int32(b.last()-kept[n].newest)
		default:
			kept = append(kept, b)
		}
	}
	l.Batches = kept
}
