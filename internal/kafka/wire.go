package kafka

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

// wireBuffer holds the longest string that the protocol allows.
const wireBuffer = 32 << 10

// A wire reads an answer as it arrives, through one buffer. After its first error it yields zeros.
type wire struct {
	r              io.Reader
	buffer, unread []byte // the second is part of the first
	err            error

	flexible bool // lengths are varints, and structures end in tagged fields
}

var zeros [wireBuffer]byte

func newWire(r io.Reader) *wire { return &wire{r: r, buffer: make([]byte, wireBuffer)} }

func (w *wire) stop(err error) {
	if w.unread = nil; w.err == nil {
		w.err = err
	}
}

// peek returns the next n bytes, which are valid until the next call.
func (w *wire) peek(n int) []byte {
	if n < 0 {
		w.stop(conn.ErrMalformed)
		return nil
	}
	for len(w.unread) < n {
		if !w.fill() {
			return zeros[:n]
		}
	}
	return w.unread[:n]
}

// fill adds to what is unread, and reports whether it could.
func (w *wire) fill() bool {
	if w.err == nil {
		kept := copy(w.buffer, w.unread)
		n, err := io.ReadAtLeast(w.r, w.buffer[kept:], 1)
		if w.unread = w.buffer[:kept+n]; err != nil {
			w.stop(err)
		}
	}
	return w.err == nil
}

func (w *wire) take(n int) []byte {
	b := w.peek(n)
	w.unread = w.unread[min(len(b), len(w.unread)):]
	return b
}

func (w *wire) skip(n int) {
	if n < 0 {
		w.stop(conn.ErrMalformed)
		return
	}
	for n > len(w.unread) {
		if n, w.unread = n-len(w.unread), nil; !w.fill() {
			return
		}
	}
	w.unread = w.unread[n:]
}

func (w *wire) int16() int16 { return int16(binary.BigEndian.Uint16(w.take(2))) }
func (w *wire) int32() int32 { return int32(binary.BigEndian.Uint32(w.take(4))) }
func (w *wire) int64() int64 { return int64(binary.BigEndian.Uint64(w.take(8))) }

// uvarint reads one that fits 31 bits, as every length does.
func (w *wire) uvarint() int {
	n, size := binary.Uvarint(w.unread)
	for ; size == 0; n, size = binary.Uvarint(w.unread) {
		if !w.fill() {
			return 0
		}
	}
	if size < 0 || n > math.MaxInt32 {
		w.stop(conn.ErrMalformed)
		return 0
	}
	w.unread = w.unread[size:]
	return int(n)
}

// arrayLength and stringLength take null for empty.
func (w *wire) arrayLength() int {
	if w.flexible {
		return max(w.uvarint()-1, 0)
	}
	return max(int(w.int32()), 0)
}

func (w *wire) stringLength() int {
	if !w.flexible {
		return max(int(w.int16()), 0)
	}
	n := w.uvarint() - 1
	if n > math.MaxInt16 {
		w.stop(conn.ErrMalformed)
		return 0
	}
	return max(n, 0)
}

func (w *wire) skipTags() {
	if w.flexible {
		for n := w.uvarint(); n > 0 && w.err == nil; n-- {
			w.uvarint()
			w.skip(w.uvarint())
		}
	}
}

// finish reads to the end of the answer, so that the connection stays in step.
func (w *wire) finish() error {
	if w.err == nil {
		_, w.err = io.Copy(io.Discard, w.r)
	}
	return w.err
}
