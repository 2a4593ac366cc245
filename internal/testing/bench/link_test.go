package bench

import (
	"encoding/binary"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A link is a proxy before each broker. It counts requests, and delays each as distance would.
type link struct {
	listeners []net.Listener
	delay     atomic.Int64

	mu    sync.Mutex
	tally tally
}

// A tally is the traffic of one scrape.
type tally struct {
	first, last time.Time // the first request and the last answer
	requests    int
	waited      [brokers]map[kmsg.Key]time.Duration // for each broker's answers, without the delay
}

func (t tally) took() time.Duration { return t.last.Sub(t.first) }

func newLink(t *testing.T) *link {
	l := &link{}
	for range brokers {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(func() { listener.Close() })
		l.listeners = append(l.listeners, listener)
	}
	return l
}

func (l *link) addrs() (addrs []string) {
	for _, listener := range l.listeners {
		addrs = append(addrs, listener.Addr().String())
	}
	return addrs
}

func (l *link) serve(targets []string) {
	for broker, listener := range l.listeners {
		go func() {
			for {
				client, err := listener.Accept()
				if err != nil {
					return
				}
				go l.relay(client, broker, targets[broker])
			}
		}()
	}
}

// take returns the traffic since the last call.
func (l *link) take() tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.tally
	l.tally = tally{}
	return taken
}

// scraped reports whether there has been more traffic than that between two scrapes, and then none for a while.
func (l *link) scraped(quiet time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tally.requests > 2*brokers && time.Since(l.tally.last) > quiet
}

type request struct {
	frame []byte
	due   time.Time
}

// relay lets the requests of a client that pipelines wait side by side, as they would on a long cable.
func (l *link) relay(client net.Conn, broker int, target string) {
	defer client.Close()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	const inFlight = 1 << 12
	travelling, unanswered := make(chan request, inFlight), make(chan request, inFlight)
	go func() {
		defer close(travelling)
		for frame, err := kafkatest.ReadFrame(client); err == nil; frame, err = kafkatest.ReadFrame(client) {
			travelling <- request{frame, l.asked().Add(time.Duration(l.delay.Load()))}
		}
	}()
	go func() {
		defer server.Close()
		for r := range travelling {
			time.Sleep(time.Until(r.due))
			unanswered <- r
			_, _ = server.Write(r.frame)
		}
	}()
	for frame, err := kafkatest.ReadFrame(server); err == nil; frame, err = kafkatest.ReadFrame(server) {
		l.answered(broker, <-unanswered)
		_, _ = client.Write(frame)
	}
}

func (l *link) asked() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	// The requests between two scrapes are charged to the second, and the wait after them is not.
	const pause = 3 * time.Second
	if l.tally.requests++; l.tally.requests == 1 || l.tally.requests <= 2*brokers && now.Sub(l.tally.last) > pause {
		l.tally.last = now
		l.tally.first = now
	}
	return now
}

func (l *link) answered(broker int, r request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tally.last = time.Now()
	if l.tally.waited[broker] == nil {
		l.tally.waited[broker] = map[kmsg.Key]time.Duration{}
	}
	l.tally.waited[broker][kmsg.Key(binary.BigEndian.Uint16(r.frame[4:]))] += time.Since(r.due)
}
