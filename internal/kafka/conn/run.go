package conn

import (
	"context"
	"fmt"
)

// Run runs a question until it returns or the context ends. After any error but ErrUnsupported the
// connection is out of step and must be closed.
func Run[T any](ctx context.Context, c *Conn, question func(*Conn) (T, error)) (T, error) {
	type result struct {
		answer T
		err    error
	}
	done := make(chan result)
	go func() {
		var r result
		defer func() {
			if p := recover(); p != nil { // a decoder, on bytes that no broker should send
				r.err = fmt.Errorf("%w: %v", ErrMalformed, p)
			}
			select {
			case done <- r:
			case <-ctx.Done():
				c.Close() // again, since sarama may have been opened after the first time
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
