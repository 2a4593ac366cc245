package kafkatest

import (
	"fmt"
	"math/rand/v2"
	"net"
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

func (p port) addr() string { return fmt.Sprintf("127.0.0.1:%d", p.number) }

func (p port) release() { _ = p.claim.Close() }
