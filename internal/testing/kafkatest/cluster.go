// Package kafkatest gives tests a Kafka cluster on loopback, and the means to stage situations and faults in it.
//
// [New] returns an in-process fake (kfake), or real Apache Kafka when KAFKATEST_VERSION names a release, so that a case
// is written once for both. Every staging call returns when its effect can be seen, and fails the test otherwise.
//
// On real Kafka the tests of a package share one cluster. Such a package calls [Main], starts its names with a
// [Prefix], and does not mark a test parallel if it kills or pauses a broker.
package kafkatest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// Every client of this package has an id that starts with this, which tells it from the client under test.
const stagingID = "kafkatest"

// A Cluster is a running Kafka. Its brokers have the ids 0, 1, 2 and so on.
type Cluster struct {
	brokers brokers
	addrs   []string
	client  *kgo.Client

	mu   sync.Mutex
	down map[int32]bool // killed or paused
}

// brokers is what the fake and real Kafka do differently.
type brokers interface {
	kill(id int32) error
	restart(id int32) error
	pause(id int32) error
	resume(id int32) error
	moveLeader(c *Cluster, topic string, partition, to int32) error
	moveCoordinator(c *Cluster, group string, from int32) error
	close() error
}

func connect(b brokers, addrs []string) (*Cluster, error) {
	c := &Cluster{brokers: b, addrs: addrs, down: map[int32]bool{}}
	// Later versions name topics by id, which the client would look up in a cache that outlives a recreated topic.
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.Produce.Int16(), 12)
	versions.SetMaxKeyVersion(kmsg.OffsetCommit.Int16(), 9)
	versions.SetMaxKeyVersion(kmsg.OffsetFetch.Int16(), 9)
	var err error
	c.client, err = kgo.NewClient(append(c.ClientOptions(), kgo.MaxVersions(versions))...)
	return c, err
}

// Version returns the Kafka release under test, such as 4.4.0, or "" for the fake.
func Version() string { return os.Getenv("KAFKATEST_VERSION") }

// Real reports whether the tests run on Apache Kafka.
func Real() bool { return Version() != "" }

// AtLeast reports whether the Kafka under test has the features of a release. The fake has them all.
func AtLeast(major, minor int) bool {
	have := []int{0, 0}
	_, err := fmt.Sscanf(Version(), "%d.%d", &have[0], &have[1])
	return err != nil || slices.Compare(have, []int{major, minor}) >= 0
}

var shared struct {
	once    sync.Once
	cluster *Cluster
	err     error
}

// New returns a cluster of three brokers: a fake of the test's own, or the real one that the package shares.
func New(t testing.TB) *Cluster {
	t.Helper()
	if !Real() {
		return NewFake(t, "").Cluster
	}
	shared.once.Do(func() { shared.cluster, shared.err = Start(Config{Brokers: 3}) })
	require.NoError(t, shared.err)
	return shared.cluster
}

// Main runs a package's tests and then stops the cluster that they shared. Call it from TestMain.
func Main(m *testing.M) {
	code := m.Run()
	if shared.cluster != nil {
		if err := shared.cluster.Close(); err != nil {
			fmt.Fprintln(os.Stderr, "stopping Kafka:", err)
			code = 1
		}
	}
	os.Exit(code)
}

var serial atomic.Int64

// Prefix returns a start for topic and group names that no other call returns. It is also a regexp that matches itself.
func Prefix() string { return fmt.Sprintf("t%d-", serial.Add(1)) }

// Addrs returns the brokers' plaintext addresses, by id.
func (c *Cluster) Addrs() []string { return slices.Clone(c.addrs) }

// ClientOptions returns the options for one more franz-go client. It notices changes in the cluster quickly.
func (c *Cluster) ClientOptions() []kgo.Opt {
	return []kgo.Opt{
		kgo.SeedBrokers(c.addrs...),
		kgo.ClientID(stagingID),
		kgo.DisableClientMetrics(),
		kgo.MetadataMinAge(10 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 50 * time.Millisecond }),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
	}
}

// Admin returns a client for what this package does not stage.
func (c *Cluster) Admin() *kadm.Client { return kadm.NewClient(c.client) }

// Close stops a cluster that [Start] returned, and deletes its files.
func (c *Cluster) Close() error {
	c.client.Close()
	return c.brokers.close()
}

// live returns the brokers that are neither killed nor paused, to be asked one by one.
func (c *Cluster) live() []*kgo.Broker {
	c.mu.Lock()
	defer c.mu.Unlock()
	var live []*kgo.Broker
	for id := range int32(len(c.addrs)) {
		if !c.down[id] {
			live = append(live, c.broker(id))
		}
	}
	return live
}

// broker goes by address, so it works whether or not the client's metadata has the broker.
func (c *Cluster) broker(id int32) *kgo.Broker { return c.client.SeedBrokers()[id] }

// Patience is how long anything may take to happen. It is sized for JVMs that start on a busy machine.
const Patience = 2 * time.Minute

// Await calls try until it returns nil, and fails the test with its last error when [Patience] runs out.
func Await(t testing.TB, try func(context.Context) error) {
	t.Helper()
	require.NoError(t, await(try))
}

func await(try func(context.Context) error) error {
	deadline := time.Now().Add(Patience)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		ctx, cancel := context.WithTimeout(context.Background(), Patience/4)
		err := try(ctx)
		cancel()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}
