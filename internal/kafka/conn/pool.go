package conn

import (
	"slices"
	"sync"
)

// A Lane is one of the connections to a broker. Kafka answers the requests of a connection one after another, so
// questions that go out together need a lane each. A lane is opened when it is first used.
type Lane string

// A Pool holds the idle connections to one broker, one for each lane.
type Pool struct {
	mu   sync.Mutex
	idle map[Lane]*Conn // nil once the pool is closed
}

// NewPool returns a pool with no connections.
func NewPool() *Pool { return &Pool{idle: map[Lane]*Conn{}} }

// Take hands over a lane's connection, or nil if it has none to spare.
func (p *Pool) Take(l Lane) *Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.idle[l]
	delete(p.idle, l)
	return c
}

// Has reports whether a lane has an idle connection.
func (p *Pool) Has(l Lane) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.idle[l] != nil
}

// Keep takes a connection back.
func (p *Pool) Keep(l Lane, c *Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle == nil || p.idle[l] != nil {
		c.Close()
		return
	}
	p.idle[l], c.used = c, true
}

// Disconnect closes a lane.
func (p *Pool) Disconnect(l Lane) {
	if c := p.Take(l); c != nil {
		c.Close()
	}
}

// CloseUnused closes the lanes that have not been used since the last call, unless they are lasting.
func (p *Pool) CloseUnused(lasting []Lane) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l, c := range p.idle {
		if !c.used && !slices.Contains(lasting, l) {
			c.Close()
			delete(p.idle, l)
		}
		c.used = false
	}
}

// Close closes every lane, and those that are handed back later.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		c.Close()
	}
	p.idle = nil
}
