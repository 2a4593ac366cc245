package kafkatest

import (
	"encoding/binary"
	"errors"
	"io"
	"net"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ReadFrame reads one request or response, with the size that it starts with.
func ReadFrame(r io.Reader) ([]byte, error) {
	frame := make([]byte, 4)
	if _, err := io.ReadFull(r, frame); err != nil {
		return nil, err
	}
	frame = append(frame, make([]byte, binary.BigEndian.Uint32(frame))...)
	_, err := io.ReadFull(r, frame[4:])
	return frame, err
}

// A Request is one frame from a client, as it was sent and decoded.
type Request struct {
	Frame         []byte
	CorrelationID int32
	ClientID      string
	Body          kmsg.Request
}

// Key returns the kind of the request.
func (r Request) Key() kmsg.Key { return kmsg.Key(r.Body.Key()) }

// ReadRequest reads and decodes one request.
func ReadRequest(r io.Reader) (Request, error) {
	frame, err := ReadFrame(r)
	if err != nil {
		return Request{}, err
	}
	header := kbin.Reader{Src: frame[4:]}
	request := Request{Frame: frame, Body: kmsg.RequestForKey(header.Int16())}
	if request.Body == nil {
		return Request{}, errors.New("not a Kafka request")
	}
	request.Body.SetVersion(header.Int16())
	request.CorrelationID = header.Int32()
	if id := header.NullableString(); id != nil {
		request.ClientID = *id
	}
	if request.Body.IsFlexible() {
		kmsg.SkipTags(&header)
	}
	return request, request.Body.ReadFrom(header.Src)
}

// Relay connects a client to a broker until either hangs up. It shows each request to a function first, which may hold it up.
func Relay(client net.Conn, address string, see func(Request)) {
	defer client.Close()
	broker, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer broker.Close()
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, broker)
	}()
	for {
		request, err := ReadRequest(client)
		if err != nil {
			return
		}
		see(request)
		_, _ = broker.Write(request.Frame) // a failure ends the copy too
	}
}
