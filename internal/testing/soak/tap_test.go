package soak

import (
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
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
	kafkatest.Relay(client, strings.Replace(p.addrs[id], tapped.Host, "127.0.0.1", 1), func(r kafkatest.Request) {
		if request, ok := r.Body.(*kmsg.MetadataRequest); ok && request.Topics == nil { // for all topics
			p.asked.Store(id)
		}
	})
}
