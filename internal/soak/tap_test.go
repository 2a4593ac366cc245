package soak

import (
	"encoding/binary"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafkatest"
)

// The brokers bind this listener to 127.0.0.1 and advertise it at another loopback address, where the tap stands.
var tapped = kafkatest.Listener{Name: "TAPPED", Protocol: "PLAINTEXT", Host: "127.0.0.2"}

// A tap passes the receiver's connections on unchanged, to see which broker it asks for Metadata.
type tap struct {
	addrs     []string
	listeners []net.Listener
	asked     atomic.Int32
}

func startTap(t *testing.T, addrs []string) *tap {
	p := &tap{addrs: addrs, listeners: make([]net.Listener, len(addrs))}
	for id := range int32(len(addrs)) {
		p.open(t, id)
	}
	return p
}

func (p *tap) open(t *testing.T, id int32) {
	listener, err := net.Listen("tcp", p.addrs[id])
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	p.listeners[id] = listener
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.relay(client, id)
		}
	}()
}

// refuse makes a broker's address refuse connections, as the broker's own does when it is dead.
func (p *tap) refuse(t *testing.T, id int32) { require.NoError(t, p.listeners[id].Close()) }

func (p *tap) relay(client net.Conn, id int32) {
	defer client.Close()
	broker, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: client.LocalAddr().(*net.TCPAddr).Port})
	if err != nil {
		return
	}
	defer broker.Close()
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, broker)
	}()
	requests := io.TeeReader(client, broker)
	for {
		var header struct {
			Size int32
			Key  kmsg.Key
		}
		if binary.Read(requests, binary.BigEndian, &header) != nil {
			return
		}
		if header.Key == kmsg.Metadata {
			p.asked.Store(id)
		}
		if _, err := io.CopyN(io.Discard, requests, int64(header.Size)-2); err != nil {
			return
		}
	}
}
