package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A route is where a question goes.
type route struct {
	address string
	lane    lane
}

// ask puts one question to one broker. Its error is a lag.Fault or errUnsupported. A question that runs out of time is
// left to finish on its own, so it must hand over its results by returning them, and touch nothing that is shared.
func ask[T any](ctx context.Context, s *Session, to route, question func(*conn) (T, error)) (answer T, err error) {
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
		c := n.take(to.lane)
		kept := c != nil
		if !kept {
			if c, err = s.client.connect(ctx, address); err != nil {
				return answer, s.failed(address, err, ctx.Err() == nil || waitedLong())
			}
		}
		if answer, err = interruptibly(ctx, c, question); err == nil || errors.Is(err, errUnsupported) {
			n.keep(to.lane, c)
			s.mu.Lock()
			s.heard[address] = true
			s.mu.Unlock()
			return answer, err
		}
		c.close()
		// A kept connection may have been closed for idleness or an expired login. All our requests are reads.
		if !kept && ctx.Err() == nil {
			return answer, s.failed(address, s.client.requestFault(err), false)
		}
	}
	return answer, s.failed(address, silenceFault(), waitedLong())
}

// failed names the broker in an error, and can give up on it for the rest of the scrape. All lanes then tell the same cause.
func (s *Session) failed(address string, err error, giveUp bool) lag.Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, down := s.down[address]; down {
		return first
	}
	fault := faultOf(err, address, "")
	fault.Broker = address
	if giveUp {
		s.down[address] = fault
		if stop := s.early.stops[address]; stop != nil {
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

// interruptibly runs a question until it returns or the context ends. After any error but errUnsupported the
// connection is out of step and must be closed.
func interruptibly[T any](ctx context.Context, c *conn, question func(*conn) (T, error)) (T, error) {
	type result struct {
		answer T
		err    error
	}
	done := make(chan result)
	go func() {
		var r result
		defer func() {
			if p := recover(); p != nil { // a decoder, on bytes that no broker should send
				r.err = fmt.Errorf("%w: %v", errMalformed, p)
			}
			select {
			case done <- r:
			case <-ctx.Done():
				c.close() // again, since sarama may have been opened after the first time
			}
		}()
		r.answer, r.err = question(c)
	}()
	select {
	case r := <-done:
		return r.answer, r.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
