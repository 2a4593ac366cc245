package interop

import (
	"context"
	"net"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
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

// mockBroker is a cluster of one with no topics and no groups, which takes any login. The function may change each answer.
func mockBroker(t *testing.T, bend func(kmsg.Request, kmsg.Response)) (address string) {
	t.Helper()
	return serve(t, anyPort, func(conn net.Conn) {
		for {
			request, err := kafkatest.ReadRequest(conn)
			if err != nil {
				return
			}
			response := mockAnswer(request.Body, conn.LocalAddr())
			bend(request.Body, response)
			body := kbin.AppendInt32(nil, request.CorrelationID)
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
