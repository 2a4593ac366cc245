package conn

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Raw frames carry the requests that sarama lacks, Fetch, whose answer sarama would decompress without bound, and
// OffsetFetch, whose answer it would hold several times over.
// They are safe on sarama's socket because a connection has one user at a time, and sarama reads only while it waits
// for an answer of its own. They do not renew a SASL session: if it has expired the broker hangs up, and the caller connects again.

// largestFrame bounds an answer that is read whole.
const largestFrame = 16 << 20

var (
	// ErrMalformed stands for bytes that no broker should send.
	ErrMalformed = errors.New("malformed answer")
	// ErrLargeFrame stands for an answer that was left unread for its size.
	ErrLargeFrame = fmt.Errorf("%w: it is too long", ErrMalformed)
	errTLSRecord  = errors.New("it answered with a TLS alert")
)

// Send writes a request, and returns a reader of its answer from after the correlation id.
func (c *Conn) Send(request kmsg.Request) (*io.LimitedReader, error) {
	c.correlationID++
	if err := c.stream.SetDeadline(time.Time{}); err != nil { // sarama leaves its own behind
		return nil, err
	}
	frame := c.formatter.AppendRequest(nil, request, c.correlationID)
	if frame == nil {
		return nil, errors.New("a name is too long to be sent")
	}
	if _, err := c.stream.Write(frame); err != nil {
		return nil, err
	}
	return OpenFrame(c.stream, c.correlationID)
}

// OpenFrame reads the size and correlation id of an answer, and returns a reader of the rest.
func OpenFrame(r io.Reader, correlationID int32) (*io.LimitedReader, error) {
	var header [8]byte
	n, err := io.ReadFull(r, header[:])
	size, id := int32(binary.BigEndian.Uint32(header[:])), int32(binary.BigEndian.Uint32(header[4:]))
	const tlsAlert, tlsMajor = 21, 3
	switch {
	case err == nil && id == correlationID && size >= 4:
		return &io.LimitedReader{R: r, N: int64(size) - 4}, nil
	case header[0] == tlsAlert && header[1] == tlsMajor:
		return nil, errTLSRecord
	case n == 0:
		return nil, err
	default:
		return nil, fmt.Errorf("%w: it starts with %q", ErrMalformed, header[:n])
	}
}

// roundTrip sends a request at the version that it carries, and decodes the answer.
func roundTrip[R kmsg.Response](c *Conn, request kmsg.Request) (R, error) {
	response := request.ResponseKind().(R)
	frame, err := c.Send(request)
	if err == nil {
		err = DecodeFrame(frame, response)
	}
	return response, err
}

// Negotiate is roundTrip at the highest version between ours that the broker accepts.
func Negotiate[R kmsg.Response](c *Conn, request kmsg.Request, lowest, highest int16) (response R, err error) {
	version, err := c.Version(kmsg.Key(request.Key()), lowest, highest)
	if err != nil {
		return response, err
	}
	request.SetVersion(version)
	return roundTrip[R](c, request)
}

// DecodeFrame reads an answer whole.
func DecodeFrame(frame *io.LimitedReader, response kmsg.Response) error {
	if frame.N > largestFrame {
		return fmt.Errorf("%w: %d bytes", ErrLargeFrame, frame.N)
	}
	body, err := io.ReadAll(frame) // grows with what arrives, not with what was announced
	if err != nil {
		return err
	}
	if frame.N > 0 {
		return io.ErrUnexpectedEOF
	}
	reader := kbin.Reader{Src: body}
	if response.IsFlexible() {
		kmsg.SkipTags(&reader)
	}
	if err := response.ReadFrom(reader.Src); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return nil
}
