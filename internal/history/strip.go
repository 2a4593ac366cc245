package history

import (
	"encoding/binary"
	"iter"
	"slices"
)

// A strip is a queue of codes that takes room only for what changes. An entry is a byte with a bit for each measure
// that has changed, and then those changes as varints. A byte with its top bit set stands for up to 128 entries with none.
type strip struct {
	packed       []byte
	before, last codes // the entry before the first, and the last
	length       int32
	endsInRun    bool
}

const run = 0x80

func (s *strip) push(c codes) {
	var buffer [1 + measures*binary.MaxVarintLen32]byte
	entry := buffer[:1]
	for m := range c {
		if c[m] != s.last[m] {
			entry[0] |= 1 << m
			entry = binary.AppendVarint(entry, int64(c[m])-int64(s.last[m]))
		}
	}
	same := entry[0] == 0
	if s.length++; same && s.endsInRun && s.packed[len(s.packed)-1] != 0xff {
		s.packed[len(s.packed)-1]++
		return
	}
	if same {
		entry[0] = run
	}
	if size := len(s.packed) + len(entry); size > cap(s.packed) || size < cap(s.packed)/4-8 { // append would leave up to half unused
		s.packed = append(slices.Grow([]byte(nil), size+size/16), s.packed...)
	}
	s.packed, s.last, s.endsInRun = append(s.packed, entry...), c, same
}

// keep drops all but the last entries.
func (s *strip) keep(length int) {
	for ; int(s.length) > length; s.length-- {
		if s.packed[0] > run {
			s.packed[0]--
			continue
		}
		_, size := s.before.apply(s.packed)
		s.packed = slices.Delete(s.packed, 0, size)
		s.endsInRun = s.endsInRun && len(s.packed) > 0
	}
}

// apply reads the first entry or run, and returns how many entries and bytes that is. No bytes means that it is cut short.
func (c *codes) apply(packed []byte) (entries, size int) {
	if packed[0] >= run {
		return int(packed[0]-run) + 1, 1
	}
	size = 1
	for m := range c {
		if packed[0]&(1<<m) != 0 {
			change, n := binary.Varint(packed[size:])
			if n <= 0 {
				return 0, 0
			}
			c[m], size = c[m]+int32(change), size+n
		}
	}
	return 1, size
}

// all visits the entries, oldest first.
func (s *strip) all() iter.Seq[codes] {
	return func(yield func(codes) bool) {
		for c, rest := s.before, s.packed; len(rest) > 0; {
			entries, size := c.apply(rest)
			if rest = rest[size:]; size == 0 {
				return
			}
			for range entries {
				if !yield(c) {
					return
				}
			}
		}
	}
}
