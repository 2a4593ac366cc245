package fleet

import (
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// A link is the network between a client and one broker.
type link struct {
	net.Listener
	cut atomic.Bool
}

func newLink(t *testing.T) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return &link{Listener: listener}
}

func (l *link) serve(broker string) {
	for {
		client, err := l.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", broker)
		if err != nil {
			_ = client.Close()
			continue
		}
		go l.carry(client, server)
		go l.carry(server, client)
	}
}

func (l *link) carry(to, from net.Conn) {
	defer to.Close()
	for buffer := make([]byte, 1<<16); ; {
		n, err := io.ReadAtLeast(from, buffer, 1)
		if err != nil || l.cut.Load() {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
