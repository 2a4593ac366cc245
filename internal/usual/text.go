package usual

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
)

// IsZero reports whether the history knows nothing.
func (h History) IsZero() bool { return len(h.shifts) == 0 }

// MarshalText writes varints in base64: the last long wait's end and the number of shifts; for each shift the time
// since the one before and its length; and for each wait the time since the end of the one before, its length, the
// time that it covers and its signs. This is part of the stored format.
func (h History) MarshalText() ([]byte, error) {
	packed := make([]byte, 0, 8*(1+len(h.shifts)+h.waits.count()))
	put := func(values ...uint32) {
		for _, v := range values {
			packed = binary.AppendUvarint(packed, uint64(v))
		}
	}
	put(h.waitEnd, uint32(len(h.shifts)))
	var shifts, ended uint32
	for _, s := range h.shifts {
		put(s.from-shifts, s.to-s.from)
		shifts = s.to
	}
	for w := range h.waits.from(0) {
		put(w.end-ended, w.length, w.covers, uint32(w.signs))
		ended = w.end
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

var errDamaged = errors.New("a history of waits is cut short or out of order")

// UnmarshalText reads what MarshalText wrote.
func (h *History) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	// next reads a number and adds it to another.
	next := func(base uint32) uint32 {
		v, n := binary.Uvarint(packed)
		if packed = packed[max(n, 0):]; n <= 0 || v > uint64(^base) {
			err = errDamaged
		}
		return base + uint32(v)
	}
	*h = History{waitEnd: next(0)}
	var s shift
	for n := next(0); n > 0 && err == nil; n-- {
		s.from = next(s.to)
		s.to = next(s.from)
		h.shifts = append(h.shifts, s)
	}
	read := make([]wait, 0, len(packed)/6)
	for w := (wait{}); len(packed) > 0 && err == nil; read = append(read, w) {
		if w = (wait{next(w.end), next(0), next(0), Signs(next(0))}); w.end > h.waitEnd || h.waitEnd > s.to || len(h.shifts) == 0 {
			err = errDamaged
		}
	}
	h.waits = pack(read)
	return err
}
