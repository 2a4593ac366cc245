package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A route is where a question goes.
type route struct {
	address string
	lane    conn.Lane
}

// ask puts one question to one broker. Its error is a lag.Fault, errTooLarge or conn.ErrUnsupported. A question that
// runs out of time is left to finish on its own, so it must hand over its results by returning them, and touch nothing
// that is shared.
func ask[T any](ctx context.Context, s *Session, to route, question func(*conn.Conn) (T, error)) (answer T, err error) {
	address := to.address
	if fault, down := s.isDown(address); down {
		return answer, fault
	}

	n, began := s.client.node(address), time.Now()
	// A broker is not to blame if another answered first, or if the phase was nearly over.
	waitedLong := func() bool {
		return errors.Is(ctx.Err(), context.DeadlineExceeded) && time.Since(began) >= s.timeout/10
	}
	for ctx.Err() == nil {
		c := n.Take(to.lane)
		kept := c != nil
		if !kept {
			if c, err = s.client.settings.Dial(ctx, address); err != nil {
				return answer, s.failed(address, err, ctx.Err() == nil || waitedLong())
			}
		}
		if answer, err = conn.Run(ctx, c, question); err == nil || errors.Is(err, conn.ErrUnsupported) {
			n.Keep(to.lane, c)
			s.mu.Lock()
			s.heard[address] = true
			s.mu.Unlock()
			return answer, err
		}
		c.Close()
		if fault, explained := errors.AsType[lag.Fault](err); explained { // it is another cluster's broker
			return answer, s.failed(address, fault, true)
		}
		if conn.TooLarge(err) {
			return answer, errTooLarge
		}
		// A kept connection may have been closed for idleness or an expired login. All our requests are reads.
		if !kept && ctx.Err() == nil {
			return answer, s.failed(address, s.client.requestFault(err), false)
		}
	}
	return answer, s.failed(address, s.client.settings.SilenceFault(), waitedLong())
}

// failed names the broker in an error, and can give up on it for the rest of the scrape. All lanes then tell the same cause.
func (s *Session) failed(address string, err error, giveUp bool) lag.Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, down := s.down[address]; down {
		return first
	}
	fault := s.faultOf(err, address, lag.Subject{})
	fault.Broker = address
	if giveUp {
		s.down[address] = fault
		if stop := s.prefetched.stops[address]; stop != nil {
			stop()
		}
	}
	return fault
}

func (s *Session) isDown(address string) (fault lag.Fault, down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fault, down = s.down[address]
	return fault, down
}
