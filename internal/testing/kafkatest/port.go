package kafkatest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"syscall"
	"time"
)

// A port is a loopback TCP port that stays ours while nothing listens on it, as when its broker is dead.
// It lies below the range that the system hands out, and other test binaries see the UDP port of the same number taken.
type port struct {
	number int
	claim  net.PacketConn
}

func claimPort() (port, error) {
	var err error
	for range 100 {
		p := port{number: 20000 + rand.IntN(12000)}
		if p.claim, err = net.ListenPacket("udp", p.addr()); err != nil {
			continue
		}
		var trial net.Listener
		if trial, err = net.Listen("tcp", p.addr()); err == nil {
			return p, trial.Close()
		}
		p.release()
	}
	return port{}, fmt.Errorf("no free port: %w", err)
}

// listen waits out a socket that we have just closed: a child process holds a copy of it from its fork to its exec.
func (p port) listen() (net.Listener, error) {
	for deadline := time.Now().Add(5 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		listener, err := net.Listen("tcp", p.addr())
		if !errors.Is(err, syscall.EADDRINUSE) || time.Now().After(deadline) {
			return listener, err
		}
	}
}

func (p port) addr() string { return fmt.Sprintf("127.0.0.1:%d", p.number) }

func (p port) release() { _ = p.claim.Close() }
