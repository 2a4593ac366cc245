package receiver

import (
	"fmt"
	"maps"
	"net"
	"strings"
	"sync"
)

// endpoints knows where the receivers of one collector will serve, which no one config can tell. The zero value knows of none.
type endpoints struct {
	mu     sync.Mutex
	owners map[owner]string
}

// An owner is a block in the config of a receiver.
type owner struct{ id, block string }

// claim refuses an endpoint that overlaps another.
func (e *endpoints) claim(id, block, endpoint string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for other, taken := range e.owners {
		switch {
		case other == owner{id, block} || !overlap(endpoint, taken):
		case other.id == id:
			return fmt.Errorf("%s.endpoint: %s is also where %s would serve: give each a port of its own, or keep only http, which has /metrics too", block, endpoint, other.block)
		default:
			return fmt.Errorf("%s.endpoint: %s would serve at %s, and %s at %s: give each receiver a port of its own", block, other.id, taken, id, endpoint)
		}
	}
	if e.owners == nil {
		e.owners = map[owner]string{}
	}
	e.owners[owner{id, block}] = endpoint
	return nil
}

// release forgets a receiver, as before a reload.
func (e *endpoints) release(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.owners, func(o owner, _ string) bool { return o.id == id })
}

func overlap(a, b string) bool {
	hostA, portA, errA := net.SplitHostPort(a)
	hostB, portB, errB := net.SplitHostPort(b)
	if errA != nil || errB != nil { // a socket's path
		return a == b
	}
	everywhere := func(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }
	numeric := func(host string) string { return strings.Replace(strings.ToLower(host), "localhost", "127.0.0.1", 1) }
	return portA == portB && portA != "0" && (everywhere(hostA) || everywhere(hostB) || numeric(hostA) == numeric(hostB))
}
