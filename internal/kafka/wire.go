package kafka

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

// wireBuffer holds the longest string that the protocol allows.
const wireBuffer = 32 << 10

// A wire reads an answer as it arrives, through one buffer. After its first error it yields zeros.
type wire struct {
	r   *bufio.Reader
	err error
}

var zeros [wireBuffer]byte

func newWire(r io.Reader) *wire { return &wire{r: bufio.NewReaderSize(r, wireBuffer)} }

func (w *wire) stop(err error) {
	if w.err == nil {
		w.err = err
	}
}

// peek returns the next n bytes, which are valid until the next call.
func (w *wire) peek(n int) []byte {
	if n < 0 {
		w.stop(conn.ErrMalformed)
		return nil
	}
	if w.err == nil {
		b, err := w.r.Peek(n)
		if err == nil {
			return b
		}
		w.err = err
	}
	return zeros[:n]
}

func (w *wire) take(n int) []byte {
	b := w.peek(n)
	w.skip(n)
	return b
}

func (w *wire) skip(n int) {
	if w.err == nil {
		_, w.err = w.r.Discard(n)
	}
}

func (w *wire) int16() int16 { return int16(binary.BigEndian.Uint16(w.take(2))) }
func (w *wire) int32() int32 { return int32(binary.BigEndian.Uint32(w.take(4))) }
func (w *wire) int64() int64 { return int64(binary.BigEndian.Uint64(w.take(8))) }

// finish reads to the end of the answer, so that the connection stays in step.
func (w *wire) finish() error {
	if w.err == nil {
		_, w.err = io.Copy(io.Discard, w.r)
	}
	return w.err
}
