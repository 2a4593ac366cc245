// Package kafka asks a cluster the receiver's questions. It hides sarama, and never joins, commits or produces.
//
// A [Client] keeps a few connections to each broker. A [Session] is one scrape's use of it: every question is batched per
// broker, brokers are asked side by side, and what fails comes back unknown, with a [lag.Fault] that says why.
package kafka

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Settings say how to reach a cluster.
type Settings = conn.Settings

// A Client is the connections to one cluster. It serves one Session at a time.
type Client struct {
	settings Settings
	clock    lag.Clock

	scrapes  int // begun so far
	identity identity
	layout   atomic.Pointer[layout] // from the last Metadata that was answered; nil before the first
	*cluster

	mu        sync.Mutex
	nodes     map[string]*node
	preferred string // the broker that last answered a question that any of them could
}

// A cluster is what is remembered of the cluster that we read, and is void for any other.
type cluster struct {
	listed       map[string]listedGroup // in the last scrape; nil if that did not get so far
	coordinators map[string]string      // where each group's commits were last read; empty if they could not be
	commitBytes  map[string]int         // how much of an answer each group's commits took
	deniedGroups map[string]denial
	retentions   map[string]retention
	rereadAfter  int // the last scrape after which some of those were read again
	sizesAllowed bool
	sizesAfter   int // the scrape from which to ask for the sizes of logs, after a refusal
	rights       topicRights
	tiering      tiering

	transactionsDenied denial
}

func newCluster() *cluster { return &cluster{deniedGroups: map[string]denial{}} }

// NewClient returns a client that connects when it is first asked something.
func NewClient(settings Settings, clock lag.Clock) *Client {
	return &Client{settings: settings, clock: clock, cluster: newCluster(), nodes: map[string]*node{}}
}

// Close drops every connection.
func (c *Client) Close() { c.keepOnly(nil) }

// forget drops all that is known of the cluster, and the connections, which may still lead to it.
func (c *Client) forget() {
	c.Close()
	c.prefer("")
	c.layout.Store(nil)
	c.cluster = newCluster()
}

func (c *Client) node(address string) *node {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.nodes[address] == nil {
		c.nodes[address] = &node{Pool: conn.NewPool()}
	}
	return c.nodes[address]
}

func (c *Client) keepOnly(addresses []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for address, n := range c.nodes {
		if !slices.Contains(addresses, address) {
			n.Close()
			delete(c.nodes, address)
		}
	}
}
