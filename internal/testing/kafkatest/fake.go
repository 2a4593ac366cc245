package kafkatest

import (
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A Fake is a cluster whose answers a test can watch and bend.
type Fake struct {
	*Cluster
	Kfake *kfake.Cluster

	fake *fakeBrokers
}

// An Exchange is a request from the client under test, and the response that is about to be sent.
type Exchange struct {
	Broker   int32
	Request  kmsg.Request
	Response kmsg.Response
}

// NewFake starts a fake of three brokers, for a test that real Kafka cannot stage. On real Kafka the test is skipped
// with the reason. The options must leave the brokers open to plaintext clients that do not log in.
func NewFake(t testing.TB, reason string, options ...kfake.Opt) *Fake {
	t.Helper()
	if Real() {
		t.Skip("fake cluster only: " + reason)
	}
	b := &fakeBrokers{}
	var err error
	// Kafka's default too: it shows up a client that creates topics by asking about them.
	b.cluster, err = kfake.NewCluster(append(options, kfake.AllowAutoTopicCreation(), kfake.ListenFn(b.listen),
		kfake.BrokerConfigs(map[string]string{"group.consumer.heartbeat.interval.ms": "100"}))...)
	require.NoError(t, err)
	c, err := connect(b, b.cluster.ListenAddrs())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return &Fake{Cluster: c, Kfake: b.cluster, fake: b}
}

// Intercept shows every exchange to a function, in place of the one before; nil shows them to none. The function may
// change the response, or block to delay it. It is called concurrently, and never for this package's own clients.
func (f *Fake) Intercept(intercept func(Exchange)) { f.fake.intercept.Store(&intercept) }

// Connections returns how many connections the client under test has open, and how many it has ever opened.
func (f *Fake) Connections() (open, opened int) {
	for _, g := range f.fake.gates {
		now, ever := g.count()
		open, opened = open+now, opened+ever
	}
	return open, opened
}

// CloseConnections hangs up on the client under test, as a broker does with an idle one.
func (f *Fake) CloseConnections() {
	for _, g := range f.fake.gates {
		g.hangUp(func(c *gateConn) bool { return !c.staging.Load() })
	}
}

// The fake's metadata goes on naming a dead or paused broker as leader, as Kafka's does until it fences the broker.
type fakeBrokers struct {
	cluster   *kfake.Cluster
	gates     []*gate
	intercept atomic.Pointer[func(Exchange)]
}

func (b *fakeBrokers) listen(_, _ string) (net.Listener, error) {
	g, err := newGate(int32(len(b.gates)), b.answer)
	b.gates = append(b.gates, g)
	return g, err
}

func (b *fakeBrokers) answer(x Exchange) {
	if intercept := b.intercept.Load(); intercept != nil && *intercept != nil {
		(*intercept)(x)
	}
}

func (b *fakeBrokers) kill(id int32) error    { return b.gates[id].shut() }
func (b *fakeBrokers) restart(id int32) error { return b.gates[id].open() }
func (b *fakeBrokers) pause(id int32) error   { b.gates[id].setPaused(true); return nil }
func (b *fakeBrokers) resume(id int32) error  { b.gates[id].setPaused(false); return nil }

func (b *fakeBrokers) moveLeader(_ *Cluster, topic string, partition, to int32) error {
	return b.cluster.MoveTopicPartition(topic, partition, to)
}

func (b *fakeBrokers) moveCoordinator(_ *Cluster, group string, from int32) error {
	for b.cluster.CoordinatorFor(group) == from {
		b.cluster.RehashCoordinators()
	}
	return nil
}

func (b *fakeBrokers) close() error {
	b.cluster.Close()
	return nil
}
