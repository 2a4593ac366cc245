package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/IBM/sarama"
	"github.com/rcrowley/go-metrics"
	"golang.org/x/net/proxy"
)

var errSilent = errors.New("no answer in time")

// A conn is a connection to a broker. sarama's calls take no context, and only closing the socket interrupts them.
type conn struct {
	broker      *sarama.Broker
	closeSocket context.CancelFunc
}

// connect leaves the node with a connection to hang up, even if it fails.
func (c *Client) connect(ctx context.Context, n *node, address string) error {
	config := c.config // sarama writes to the config of a broker that it opens
	config.MetricRegistry = silentRegistry{metrics.NewRegistry(), &n.recordBytes}
	var dialer proxy.Dialer = &net.Dialer{Timeout: config.Net.DialTimeout, KeepAlive: config.Net.KeepAlive, LocalAddr: config.Net.LocalAddr}
	if config.Net.Proxy.Enable {
		dialer = config.Net.Proxy.Dialer
	}
	life, closeSocket := context.WithCancel(context.Background())
	config.Net.Proxy.Enable, config.Net.Proxy.Dialer = true, boundDialer{life, dialer}

	n.conn = &conn{sarama.NewBroker(address), closeSocket}
	if err := n.conn.broker.Open(&config); err != nil {
		return err
	}
	_, err := call(ctx, c, n.conn, (*sarama.Broker).Connected)
	return err
}

func (c *Client) hangUp(n *node) {
	if old := n.conn; old != nil {
		n.conn = nil
		old.closeSocket()
		c.calls.Go(func() { _ = old.broker.Close() }) // it waits for the call that is under way
	}
}

// call runs a question until it returns, times out or is canceled.
func call[T any](ctx context.Context, c *Client, cn *conn, question func(*sarama.Broker) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, errSilent)
	defer cancel()
	var answer T
	done := make(chan error, 1)
	c.calls.Go(func() {
		var err error
		defer func() {
			if p := recover(); p != nil { // a malformed answer must not take the service down
				err = fmt.Errorf("malformed answer: %v", p)
			}
			done <- err
		}()
		answer, err = question(cn.broker)
	})
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// A boundDialer opens sockets that close when its context ends.
type boundDialer struct {
	life   context.Context
	dialer proxy.Dialer
}

func (d boundDialer) Dial(network, address string) (socket net.Conn, err error) {
	if dialer, ok := d.dialer.(proxy.ContextDialer); ok {
		socket, err = dialer.DialContext(d.life, network, address)
	} else {
		socket, err = d.dialer.Dial(network, address)
	}
	if err == nil {
		context.AfterFunc(d.life, func() { _ = socket.Close() })
	}
	return socket, err
}
