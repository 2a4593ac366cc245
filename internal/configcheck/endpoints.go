package configcheck

import (
	"fmt"
	"net"
	"strings"
	"sync"
)

// Endpoints knows where the receivers of one collector will serve, which no one config can tell. The zero value knows of none.
type Endpoints struct {
	mu     sync.Mutex
	owners map[string]string // by the receiver's id
}

// Claim refuses an endpoint that overlaps another receiver's.
func (e *Endpoints) Claim(id, endpoint string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for other, taken := range e.owners {
		if other != id && overlap(endpoint, taken) {
			return fmt.Errorf("http.endpoint: %s would serve at %s, and %s at %s: give each receiver a port of its own", other, taken, id, endpoint)
		}
	}
	if e.owners == nil {
		e.owners = map[string]string{}
	}
	e.owners[id] = endpoint
	return nil
}

// Release forgets a receiver, as before a reload.
func (e *Endpoints) Release(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.owners, id)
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
