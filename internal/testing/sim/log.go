package sim

import (
	"slices"
	"sort"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Log is one partition. It holds batches, not records, so a backlog of millions costs nothing.
type Log struct {
	Start, End int64
	Leaderless bool

	batches []batch
	open    lag.Maybe[int64] // where the open transaction began
}

type batch struct {
	lag.Batch
	arrived time.Duration
	newest  int64 // the newest timestamp in this batch or before it

	transactional bool
}

// Append adds records that are stamped with the wall clock.
func (l *Log) Append(n int64, now lag.Moment) { l.append(n, now, true) }

func (l *Log) append(n int64, now lag.Moment, deliverable bool) {
	if n == 0 {
		return
	}
	b := batch{lag.Batch{First: l.End, Last: l.End + n - 1, Deliverable: deliverable}, now.Monotonic, now.Wall.UnixMilli(), l.open.IsKnown() || !deliverable}
	if len(l.batches) > 0 {
		b.newest = max(b.newest, l.batches[len(l.batches)-1].newest)
	}
	l.batches, l.End = append(l.batches, b), l.End+n
}

// Begin opens a transaction, which takes in all that is appended until Finish.
func (l *Log) Begin() { l.open = lag.Known(l.End) }

// Finish commits or aborts the open transaction, and writes its marker.
func (l *Log) Finish(commit bool, now lag.Moment) {
	for i := l.index(l.Stable()); i < len(l.batches); i++ {
		l.batches[i].Deliverable = commit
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
	l.Start, l.batches = offset, slices.Delete(l.batches, 0, l.index(offset))
}

// EndAt returns where the end stood at a time.
func (l *Log) EndAt(at time.Duration) int64 {
	if i := sort.Search(len(l.batches), func(i int) bool { return l.batches[i].arrived > at }); i < len(l.batches) {
		return l.batches[i].First
	}
	return l.End
}

// FirstRecord returns when the first record that a consumer at the offset would be given arrived, if there is one.
func (l *Log) FirstRecord(offset int64) (arrived time.Duration, ok bool) {
	for _, b := range l.batches[l.index(offset):] {
		if b.Deliverable {
			return b.arrived, true
		}
	}
	return 0, false
}

func (l *Log) index(offset int64) int {
	return sort.Search(len(l.batches), func(i int) bool { return l.batches[i].Last >= offset })
}

func (l *Log) probe(p lag.Lookup) lag.Maybe[lag.Hit] {
	if p.Newest && len(l.batches) > 0 {
		p.At = l.batches[len(l.batches)-1].newest
	}
	i := sort.Search(len(l.batches), func(i int) bool { return l.batches[i].newest >= p.At })
	if i == len(l.batches) {
		return lag.Maybe[lag.Hit]{}
	}
	return lag.Known(lag.Hit{Offset: max(l.batches[i].First, l.Start), At: l.batches[i].newest})
}

// batchesPerFetch is small so that a long aborted transaction takes several.
const batchesPerFetch = 4

func (l *Log) fetch(from int64) lag.FetchedBatches {
	s := lag.FetchedBatches{From: from, Stable: l.Stable(), End: l.End}
	for _, b := range l.batches[l.index(from):] {
		if b.First >= s.Stable || len(s.Batches) == batchesPerFetch {
			break
		}
		s.Batches, s.Transactional = append(s.Batches, b.Batch), s.Transactional || b.transactional
	}
	return s
}
