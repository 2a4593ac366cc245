package interop

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const anyPort = "127.0.0.1:0"

// serve handles each connection to an address until the test ends, and returns the address.
func serve(t *testing.T, address string, handle func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	require.NoError(t, err)
	var wg sync.WaitGroup
	wg.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(t.Context(), func() { _ = conn.Close() })
			wg.Go(func() {
				defer conn.Close()
				handle(conn)
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		wg.Wait()
	})
	return listener.Addr().String()
}

// closedAddress returns a loopback port that was free a moment ago.
func closedAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", anyPort)
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

// A frame is one request, as it was sent and decoded.
type frame struct {
	bytes         []byte
	correlationID int32
	clientID      string
	request       kmsg.Request
}

func readFrame(r io.Reader) (frame, error) {
	size := make([]byte, 4)
	if _, err := io.ReadFull(r, size); err != nil {
		return frame{}, err
	}
	body := make([]byte, binary.BigEndian.Uint32(size))
	if _, err := io.ReadFull(r, body); err != nil {
		return frame{}, err
	}
	reader := kbin.Reader{Src: body}
	f := frame{bytes: slices.Concat(size, body), request: kmsg.RequestForKey(reader.Int16())}
	f.request.SetVersion(reader.Int16())
	f.correlationID, f.clientID = reader.Int32(), reader.String()
	if f.request.IsFlexible() {
		kmsg.SkipTags(&reader)
	}
	return f, f.request.ReadFrom(reader.Src)
}

// relay passes on what comes to one address to another. It shows each request to a function first, which may hold it up.
func relay(t *testing.T, from, to string, see func(frame)) {
	t.Helper()
	serve(t, from, func(client net.Conn) {
		broker, err := net.Dial("tcp", to)
		if err != nil {
			return
		}
		defer broker.Close()
		go func() {
			_, _ = io.Copy(client, broker)
			_ = client.Close()
		}()
		for {
			f, err := readFrame(client)
			if err != nil {
				return
			}
			see(f)
			_, _ = broker.Write(f.bytes) // a failure ends the copy too
		}
	})
}

// mockBroker is a cluster of one with no topics and no groups, which takes any login. The function may change each answer.
func mockBroker(t *testing.T, bend func(kmsg.Request, kmsg.Response)) (address string) {
	t.Helper()
	return serve(t, anyPort, func(conn net.Conn) {
		for {
			f, err := readFrame(conn)
			if err != nil {
				return
			}
			response := mockAnswer(f.request, conn.LocalAddr())
			bend(f.request, response)
			body := kbin.AppendInt32(nil, f.correlationID)
			if response.IsFlexible() {
				body = append(body, 0)
			}
			_, _ = conn.Write(kbin.AppendBytes(nil, response.AppendTo(body))) // a failure ends the next read too
		}
	})
}

func mockAnswer(request kmsg.Request, self net.Addr) kmsg.Response {
	response := request.ResponseKind()
	switch response := response.(type) {
	case *kmsg.ApiVersionsResponse:
		for key := range int16(kmsg.MaxKey) {
			if known := kmsg.RequestForKey(key); known != nil {
				response.ApiKeys = append(response.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: key, MaxVersion: known.MaxVersion()})
			}
		}
	case *kmsg.MetadataResponse:
		response.Brokers = []kmsg.MetadataResponseBroker{advertised(self.String())}
	}
	return response
}

func advertised(address string) kmsg.MetadataResponseBroker {
	host, port, _ := net.SplitHostPort(address)
	number, _ := strconv.Atoi(port)
	return kmsg.MetadataResponseBroker{Host: host, Port: int32(number)}
}
