package lag

import (
	"cmp"
	"slices"
)

// A FetchedBatches is the batch headers that one read_committed Fetch returned for a partition.
type FetchedBatches struct {
	From    int64 // the offset that was asked for
	Batches []Batch
	Stable  int64 // the last stable offset
	End     int64

	Transactional bool // one of the batches was written in a transaction
}

// A Batch is a run of offsets.
type Batch struct {
	First, Last int64
	Deliverable bool // it holds records, and is neither a transaction marker nor aborted
}

// A markerScan is how far the search for the first deliverable record after one commit has come.
type markerScan struct {
	from    int64 // the commit
	stuckAt int64 // the end of the log when the search last ran into the last stable offset
	next    int64 // nothing from the commit up to here is deliverable
	found   bool  // and this record is
	blocked bool
	pending bool // a Fetch is wanted in this scrape
	idle    int8 // scrapes since a group was last at this commit
}

// A markerScan outlasts a few scrapes in which its group could not be read.
const scanScrapes = 4

func (l *Log) dropUnusedScans() {
	for i := range l.scans {
		l.scans[i].idle++
		l.scans[i].pending = false
	}
	l.scans = slices.DeleteFunc(l.scans, func(f markerScan) bool { return f.idle > scanScrapes })
}

func (l *Log) findScan(from int64) (at int, found bool) {
	return slices.BinarySearchFunc(l.scans, from, func(f markerScan, from int64) int { return cmp.Compare(f.from, from) })
}

// Refine measures a backlog from the first record after From that a consumer could be given, as far as that is known.
func (l *Log) Refine(b Backlog) Backlog {
	b.Oldest, b.Blocked, b.Found = b.From, false, false
	if at, found := l.findScan(b.From); found {
		f := &l.scans[at]
		f.idle = 0
		b.Oldest, b.Blocked, b.Found = f.next, f.blocked, f.found
	}
	b.Unread = max(b.End-b.Oldest, 0)
	return b
}

// Inspect asks for the records after a commit to be looked at, and reports whether that takes a Fetch. A search starts
// only for a suspect commit. Once started, it goes on whenever the log has grown, until it finds a record.
func (l *Log) Inspect(from int64, suspect bool) bool {
	at, found := l.findScan(from)
	if !found {
		if !suspect {
			return false
		}
		l.scans = slices.Insert(l.scans, at, markerScan{from: from, next: from})
	}
	f := &l.scans[at]
	f.pending = !f.found && f.next < l.End && f.stuckAt < l.End
	return f.pending
}

// OnlyMarkersFrom reports whether fetches have shown that no record lies between an offset and the end.
func (l *Log) OnlyMarkersFrom(offset int64) bool {
	if l.Transactional {
		for _, f := range l.scans {
			if f.from <= offset && f.next >= l.End {
				return true
			}
		}
	}
	return false
}

// NextFetch returns the offset to fetch from: that of the smallest lag, which is the likeliest to be only a marker.
func (l *Log) NextFetch() (offset int64, ok bool) {
	for _, f := range l.scans {
		if f.pending && f.next >= offset {
			offset, ok = f.next, true
		}
	}
	return offset, ok
}

// ShowsNoTransactions reports whether batches of the log have been fetched, and none had to do with a transaction.
func (l *Log) ShowsNoTransactions() bool { return l.Sampled && !l.Transactional }

// Learn moves on every search that the batches cover. The first batch comes whole, also what lies before From.
func (l *Log) Learn(s FetchedBatches) {
	l.Sampled = l.Sampled || len(s.Batches) > 0
	l.Transactional = l.Transactional || s.Transactional || s.Stable < s.End
	from := s.From
	if len(s.Batches) > 0 {
		from = min(from, s.Batches[0].First)
	}
	for i := range l.scans {
		if f := &l.scans[i]; f.pending && f.next >= from {
			f.learn(s)
			f.pending = !f.found && f.next < l.End && f.next < s.Stable
		}
	}
}

func (f *markerScan) learn(s FetchedBatches) {
	for _, b := range s.Batches {
		switch {
		case b.Last < f.next || b.First >= s.Stable:
		case b.Deliverable:
			f.next, f.found, f.blocked = max(f.next, b.First), true, false
			return
		default:
			f.next = b.Last + 1
		}
	}
	// A commit beyond the last stable offset belongs to a read_uncommitted consumer, which nothing blocks.
	f.blocked = f.next == s.Stable && s.Stable < s.End
	if f.next >= s.Stable {
		f.stuckAt = s.End
	}
}
