package usual

import (
	"encoding/binary"
	"iter"
	"slices"
	"sort"
)

// A wait is the longest of those that ended in one slot. Times are Unix seconds.
type wait struct {
	end, length uint32
	covers      uint32 // how much of the time at work they account for
	signs       Signs
}

func (w wait) start() int64 { return int64(w.end) - int64(w.length) }

func (w wait) alike(other wait) bool {
	return 3*other.length > 2*w.length && 3*w.length > 2*other.length
}

// reach is for how long after its end a wait still stands for what is usual.
func (w wait) reach() int64 { return min(int64(w.length)/2, linger) }

// waits are in order of their ends. A periodic consumer has a thousand, so they are packed, to a third of their size.
type waits []block

// A block is some waits in a row. Each is four varints: how its fields differ from those of the one before.
type block struct {
	packed  string
	count   int32
	lastEnd uint32
}

const blockSize = 24

func pack(all []wait) waits {
	ws := slices.Grow(waits(nil), (len(all)+blockSize-1)/blockSize)
	for some := range slices.Chunk(all, blockSize) {
		var (
			room [16 * blockSize]byte
			last wait
		)
		packed := room[:0]
		for _, w := range some {
			for _, change := range [...]uint32{w.end - last.end - slot, w.length - last.length, w.covers - last.covers, uint32(w.signs - last.signs)} {
				packed = binary.AppendVarint(packed, int64(int32(change)))
			}
			last = w
		}
		ws = append(ws, block{string(packed), int32(len(some)), last.end})
	}
	return ws
}

// from visits the waits that ended at or after a time.
func (ws waits) from(at int64) iter.Seq[wait] {
	return func(yield func(wait) bool) {
		var room [16 * blockSize]byte
		for _, b := range ws[sort.Search(len(ws), func(i int) bool { return int64(ws[i].lastEnd) >= at }):] {
			for w, rest := (wait{}), append(room[:0], b.packed...); len(rest) > 0; {
				var change [4]uint32
				for i := range change {
					value, n := binary.Varint(rest)
					change[i], rest = uint32(value), rest[n:]
				}
				w = wait{w.end + slot + change[0], w.length + change[1], w.covers + change[2], w.signs + Signs(change[3])}
				if int64(w.end) >= at && !yield(w) {
					return
				}
			}
		}
	}
}

func (ws waits) all() []wait { return slices.AppendSeq(make([]wait, 0, ws.count()+1), ws.from(0)) }

func (ws waits) count() (n int) {
	for _, b := range ws {
		n += int(b.count)
	}
	return n
}

// firstFrom returns the first wait that ended at or after a time, or the zero wait.
func (ws waits) firstFrom(at int64) wait {
	for w := range ws.from(at) {
		return w
	}
	return wait{}
}

// last returns the newest wait, or the zero wait.
func (ws waits) last() (last wait) {
	for last = range ws[max(len(ws)-1, 0):].from(0) {
	}
	return last
}

// with adds a wait, after the newest or in its place.
func (ws waits) with(w wait, replace bool) waits {
	at := max(len(ws)-1, 0)
	newest := ws[at:].all()
	if replace {
		newest = newest[:len(newest)-1]
	}
	return append(ws[:at], pack(append(newest, w))...)
}

// since drops the waits that ended before a time.
func (ws waits) since(at int64) waits {
	for len(ws) > 0 && int64(ws.firstFrom(0).end) < at {
		ws = slices.Replace(ws, 0, 1, pack(slices.Collect(ws[:1].from(at)))...)
	}
	return ws
}
