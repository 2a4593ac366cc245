package kafkatest

import (
	"encoding/binary"
	"net"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// A gate is the listener of one fake broker. It can die, come back and hang, which kfake's brokers cannot.
type gate struct {
	broker    int32
	port      port
	intercept func(Exchange)
	accepted  chan net.Conn
	closed    chan struct{}
	closeOnce sync.Once

	mu       sync.Mutex
	listener net.Listener // nil while the broker is dead
	conns    []*gateConn
	paused   bool
	resumed  *sync.Cond
}

func newGate(broker int32, intercept func(Exchange)) (*gate, error) {
	p, err := claimPort()
	if err != nil {
		return nil, err
	}
	g := &gate{broker: broker, port: p, intercept: intercept, accepted: make(chan net.Conn), closed: make(chan struct{})}
	g.resumed = sync.NewCond(&g.mu)
	return g, g.open()
}

func (g *gate) open() error {
	listener, err := g.port.listen()
	if err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.listener = listener
	go g.serve(listener)
	return nil
}

func (g *gate) serve(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		c := &gateConn{Conn: conn, gate: g}
		g.mu.Lock()
		g.conns = append(g.conns, c)
		if g.listener != listener {
			_ = c.Close()
		}
		g.mu.Unlock()
		select {
		case g.accepted <- c:
		case <-g.closed:
		}
	}
}

func (g *gate) shut() error {
	g.mu.Lock()
	listener := g.listener
	g.listener = nil
	g.mu.Unlock()
	if listener == nil {
		return nil
	}
	defer g.hangUp(func(*gateConn) bool { return true })
	return listener.Close()
}

func (g *gate) hangUp(on func(*gateConn) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, c := range g.conns {
		if on(c) {
			_ = c.Close()
		}
	}
}

func (g *gate) count() (open, opened int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, c := range g.conns {
		if !c.staging.Load() {
			opened++
			if !c.closed.Load() {
				open++
			}
		}
	}
	return open, opened
}

func (g *gate) setPaused(paused bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.paused = paused
	g.resumed.Broadcast()
}

// hold reports whether a request may pass. While the gate is paused, this package's clients wait. The requests of the
// client under test are dropped, so that the connection is still read and leaves nothing behind when that client gives up.
func (g *gate) hold(staging bool) (pass bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.paused && staging {
		g.resumed.Wait()
	}
	return !g.paused
}

func (g *gate) Accept() (net.Conn, error) {
	select {
	case c := <-g.accepted:
		return c, nil
	case <-g.closed:
		return nil, net.ErrClosed
	}
}

func (g *gate) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: g.port.number} }

func (g *gate) Close() (err error) {
	g.closeOnce.Do(func() {
		close(g.closed)
		err = g.shut()
		g.setPaused(false)
		g.port.release()
	})
	return err
}

// A gateConn hands kfake one request frame at a time, and takes each response frame in one Write.
type gateConn struct {
	net.Conn
	gate            *gate
	staging, closed atomic.Bool
	unread          []byte
	requests        sync.Map // by correlation id
}

func (c *gateConn) Close() error {
	c.closed.Store(true)
	return c.Conn.Close()
}

func (c *gateConn) Read(p []byte) (int, error) {
	for len(c.unread) == 0 {
		request, err := ReadRequest(c.Conn)
		if err != nil {
			return 0, err
		}
		if strings.HasPrefix(request.ClientID, stagingID) {
			c.staging.Store(true)
		} else {
			c.requests.Store(request.CorrelationID, request.Body)
		}
		if c.gate.hold(c.staging.Load()) {
			c.unread = request.Frame
		}
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *gateConn) Write(frame []byte) (int, error) {
	stored, tested := c.requests.LoadAndDelete(int32(binary.BigEndian.Uint32(frame[4:])))
	if !tested {
		return c.Conn.Write(frame)
	}
	request := stored.(kmsg.Request)
	response, header := request.ResponseKind(), 8
	if response.IsFlexible() && response.Key() != kmsg.ApiVersions.Int16() {
		header++ // an empty list of tags
	}
	if response.ReadFrom(frame[header:]) != nil { // a refused ApiVersions is answered in version 0
		return c.Conn.Write(frame)
	}
	c.gate.intercept(Exchange{c.gate.broker, request, response})
	changed := response.AppendTo(frame[:header:header])
	binary.BigEndian.PutUint32(changed, uint32(len(changed)-4))
	_, err := c.Conn.Write(changed)
	return len(frame), err
}
