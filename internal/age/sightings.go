package age

import (
	"slices"
	"sort"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A sighting is one value of a partition's end offset.
type sighting struct {
	end         int64
	first, last time.Duration // on the monotonic clock: the end was here by first, and still here at last
	wall        int64         // the wall clock at first, in Unix milliseconds
}

// sightings are in order of offset and of time.
type sightings []sighting

func (s sightings) add(o lag.Offsets) sightings {
	s = s[:s.after(o.End)] // what was seen between two scrapes may have been truncated since
	if n := len(s); n > 0 && s[n-1].end == o.End {
		s[n-1].last = o.Asked
	} else {
		s = append(withRoom(s), sighting{end: o.End, first: o.Answered.Monotonic, last: o.Asked, wall: o.Answered.Wall.UnixMilli()})
	}
	if len(s) > 1 && s[1].end <= o.Start {
		s = slices.Delete(s, 0, s.after(o.Start)-1)
	}
	return s
}

// after returns the index of the first sighting that includes the record at offset.
func (s sightings) after(offset int64) int {
	n := len(s)
	for i := n; i > max(n-3, 0); i-- { // most questions are about the latest records
		if s[i-1].end <= offset {
			return i
		}
	}
	return sort.Search(n, func(i int) bool { return s[i].end > offset })
}

// A window is when a record arrived, in Unix milliseconds. It uses the wall clock as that stood when the record was
// first seen, so a later step of the clock does not change the record's age.
type window struct {
	now      int64
	from, to point
	watched  bool // otherwise the record was there before we looked, and from is the epoch
}

func (s sightings) window(offset int64, now time.Duration) window {
	i := s.after(offset)
	wall := func(steady time.Duration) int64 { return s[i].wall + (steady - s[i].first).Milliseconds() }
	w := window{now: wall(now), to: before(s[i].end, s[i].wall), watched: i > 0}
	if w.watched {
		w.from = before(s[i-1].end, wall(s[i-1].last))
	}
	return w
}

// unreadResolution is the age of a window over its greatest width, for records that some group has yet to read.
// Records that all groups have read matter only after a rewind, and get windows as wide as they are old.
const unreadResolution = 16

// thin merges neighbouring windows as they age, so that their number grows with the logarithm of the history's age.
// It leaves alone the windows that hold one of the sorted offsets.
func (s sightings) thin(now time.Duration, offsets []int64) sightings {
	if len(s) < 3 {
		return s
	}
	kept := s[:1]
	for i := 1; i < len(s)-1; i++ {
		previous, next := kept[len(kept)-1], s[i+1]
		widest := now - next.first
		if len(offsets) > 0 && offsets[0] < next.end {
			widest /= unreadResolution
		}
		if next.first-previous.last > widest || anyWithin(offsets, previous.end, next.end) {
			kept = append(kept, s[i])
		}
	}
	return append(kept, s[len(s)-1])
}

// anyWithin reports whether one of the sorted offsets is at least from and below to.
func anyWithin(offsets []int64, from, to int64) bool {
	i, _ := slices.BinarySearch(offsets, from)
	return i < len(offsets) && offsets[i] < to
}
