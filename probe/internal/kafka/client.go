// Package kafka asks the brokers the probe's questions, on connections of its own. Unlike a sarama.Client it can be
// made while Kafka is down, and every question ends at a timeout or with its context.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// closeWait bounds Close. Only code that cannot be interrupted takes that long: a token provider, a KDC or a proxy.
const closeWait = time.Second

// A Client reads the offsets of one group.
type Client struct {
	seeds   []string
	group   string
	config  sarama.Config
	timeout time.Duration

	stale atomic.Bool    // a question has failed since the routes were read
	calls sync.WaitGroup // goroutines that are inside sarama

	mu    sync.Mutex
	nodes map[string]*node // by address

	routes Routes // only Locate uses it
}

// A node is a broker's address. Whoever holds its turn may use its connection.
type node struct {
	turn chan struct{}
	conn *conn

	recordBytes atomic.Int64 // in its last answer to a Fetch
}

// NewClient checks a copy of the config. It does not connect.
func NewClient(seeds []string, group string, config *sarama.Config, timeout time.Duration) (*Client, error) {
	c := &Client{seeds: slices.Clone(seeds), group: group, config: *config, timeout: timeout, nodes: map[string]*node{}}
	if err := c.config.Validate(); err != nil {
		return nil, err
	}
	if c.config.Net.Proxy.Enable && c.config.Net.Proxy.Dialer == nil {
		return nil, sarama.ConfigurationError("Net.Proxy.Dialer must be set when Net.Proxy is enabled")
	}
	c.config.Net.SASL.TokenProvider = discreetTokens{config.Net.SASL.TokenProvider}
	return c, nil
}

// Close hangs up. No question may be under way.
func (c *Client) Close() {
	c.keepOnly(nil)
	done := make(chan struct{})
	go func() {
		c.calls.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(closeWait):
	}
}

// keepOnly hangs up on the idle brokers at other addresses.
func (c *Client) keepOnly(addresses []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for address, n := range c.nodes {
		if slices.Contains(addresses, address) {
			continue
		}
		select {
		case n.turn <- struct{}{}:
			c.hangUp(n)
			<-n.turn
		default:
		}
	}
}

func (c *Client) node(address string) *node {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.nodes[address] == nil {
		c.nodes[address] = &node{turn: make(chan struct{}, 1)}
	}
	return c.nodes[address]
}

// ask puts one question to a broker.
func ask[T any](ctx context.Context, c *Client, address string, question func(*sarama.Broker) (T, error)) (answer T, err error) {
	n := c.node(address)
	select {
	case n.turn <- struct{}{}:
		defer func() { <-n.turn }()
	case <-ctx.Done():
		return answer, ctx.Err()
	}
	for {
		reused := n.conn != nil
		if !reused {
			err = c.connect(ctx, n, address)
		}
		if reused || err == nil {
			if answer, err = call(ctx, c, n.conn, question); err == nil {
				return answer, nil
			}
		}
		c.hangUp(n) // after any error sarama may be out of step with the broker
		// Brokers close idle connections, so an old one gets a second try.
		if !reused || ctx.Err() != nil || errors.Is(err, errSilent) || errors.Is(err, errThrottled) {
			return answer, fmt.Errorf("broker %s: %w", address, c.withoutSecrets(err))
		}
	}
}
