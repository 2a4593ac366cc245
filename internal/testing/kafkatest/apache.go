package kafkatest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
)

const (
	clusterID    = "a2Fma2EtbGFnLXRlc3RzIQ"
	offsetsTopic = "__consumer_offsets"
)

// A Config describes a real cluster. Staging always goes through a plaintext listener, so a cluster with an
// authorizer needs User:ANONYMOUS among its super.users.
type Config struct {
	ID          string            // the cluster's: 16 bytes in base64; under ZooKeeper it is random
	Brokers     int               // by default 1
	Controllers int               // how many of the first brokers are controllers too; by default 1
	Properties  map[string]string // added to every broker's, or in their place
	Listeners   []Listener
	Proxies     map[string][]string // by listener name and broker id: addresses to advertise in the place of its own
	JVMFlags    []string
}

// A Listener is one more port on every broker.
type Listener struct {
	Name     string
	Protocol string // PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL
	Host     string // the name under which it is advertised; by default 127.0.0.1
}

// RealOnly skips a test unless it runs on Apache Kafka.
func RealOnly(t testing.TB, reason string) {
	t.Helper()
	if !Real() {
		t.Skip("real Kafka only: " + reason)
	}
}

// NewReal starts a real cluster for one test, or skips the test when KAFKATEST_VERSION is not set.
func NewReal(t testing.TB, config Config) *Cluster {
	t.Helper()
	RealOnly(t, "it needs a cluster of its own")
	c, err := Start(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

// Start starts Apache Kafka in the release that KAFKATEST_VERSION names, and waits until it can take commits.
func Start(config Config) (*Cluster, error) {
	config.Brokers, config.Controllers = cmp.Or(config.Brokers, 1), cmp.Or(config.Controllers, 1)
	config.ID = cmp.Or(config.ID, clusterID)
	dir, err := os.MkdirTemp("", "kafkatest")
	if err != nil {
		return nil, err
	}
	a := &apache{config: config, dir: dir, ports: map[string][]port{}, processes: make([]*Process, config.Brokers)}
	if err := a.start(); err != nil {
		return nil, errors.Join(err, a.close())
	}
	c, err := connect(a, a.addrs(plaintext))
	if err != nil {
		return nil, errors.Join(err, a.close())
	}
	var crash error
	err = await(func(ctx context.Context) error {
		if crash = a.crash(); crash != nil {
			return nil
		}
		return c.whole(ctx)
	})
	if err = cmp.Or(crash, err); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// ListenerAddrs returns the addresses of one of the [Config]'s listeners, by broker id.
func (c *Cluster) ListenerAddrs(name string) []string {
	a := c.brokers.(*apache)
	return a.addrs(a.config.Listeners[slices.IndexFunc(a.config.Listeners, func(l Listener) bool { return l.Name == name })])
}

// ControllerAddr returns the address of a real cluster's first KRaft controller.
func (c *Cluster) ControllerAddr() string { return c.brokers.(*apache).addrs(controller)[0] }

var (
	plaintext  = Listener{Name: "PLAINTEXT", Protocol: "PLAINTEXT"}
	controller = Listener{Name: "CONTROLLER", Protocol: "PLAINTEXT"}
)

type apache struct {
	config    Config
	dir       string
	ports     map[string][]port // by listener and broker
	processes []*Process
	zooKeeper *Process
	lastKill  time.Time
}

func (a *apache) listeners() []Listener {
	return append([]Listener{plaintext, controller}, a.config.Listeners...)
}

func (a *apache) addrs(l Listener) []string {
	var addrs []string
	for _, p := range a.ports[l.Name] {
		addrs = append(addrs, fmt.Sprintf("%s:%d", cmp.Or(l.Host, "127.0.0.1"), p.number))
	}
	return addrs
}

func (a *apache) path(id int, name string) string {
	return filepath.Join(a.dir, strconv.Itoa(id), name)
}

func (a *apache) start() error {
	for _, l := range a.listeners() {
		for range a.config.Brokers {
			p, err := claimPort()
			if err != nil {
				return err
			}
			a.ports[l.Name] = append(a.ports[l.Name], p)
		}
	}
	if needsZooKeeper() {
		a.config.Controllers = 0
		if err := a.startZooKeeper(); err != nil {
			return err
		}
	}
	for id := range a.config.Brokers {
		if err := a.format(id); err != nil {
			return err
		}
		if err := a.restart(int32(id)); err != nil {
			return err
		}
	}
	return nil
}

func (a *apache) format(id int) error {
	file := a.path(id, "server.properties")
	if err := errors.Join(os.MkdirAll(a.path(id, "data"), 0o700), writeProperties(file, a.properties(id))); err != nil {
		return err
	}
	if needsZooKeeper() {
		return nil
	}
	if id >= a.config.Controllers { // this file is all that a plain broker needs, and it saves starting a JVM
		return writeProperties(a.path(id, "data/meta.properties"),
			map[string]string{"version": "1", "cluster.id": a.config.ID, "node.id": strconv.Itoa(id)})
	}
	tool, err := startJava(slices.Concat(a.config.JVMFlags, []string{"kafka.tools.StorageTool", "format", "--cluster-id", a.config.ID, "--config", file})...)
	if err != nil {
		return err
	}
	return tool.wait()
}

// crash returns the last words of a broker that has exited.
func (a *apache) crash() error {
	for id, p := range a.processes {
		select {
		case <-p.exited:
			return errors.Join(fmt.Errorf("broker %d has exited", id), p.wait())
		default:
		}
	}
	return nil
}

func (a *apache) kill(id int32) error {
	a.processes[id].Kill()
	a.lastKill = time.Now()
	return nil
}

func (a *apache) stop(id int32) error {
	err := a.processes[id].Signal(syscall.SIGTERM)
	_ = a.processes[id].wait() // its status is that of the signal
	return err
}

func (a *apache) restart(id int32) (err error) {
	if needsZooKeeper() {
		a.awaitSessionExpiry()
	}
	a.processes[id], err = startJava(slices.Concat(a.config.JVMFlags, []string{"kafka.Kafka", a.path(int(id), "server.properties")})...)
	return err
}

func (a *apache) pause(id int32) error  { return a.processes[id].Signal(syscall.SIGSTOP) }
func (a *apache) resume(id int32) error { return a.processes[id].Signal(syscall.SIGCONT) }

// moveLeader makes the broker the first replica; [Cluster.whole] then has it elected.
func (a *apache) moveLeader(c *Cluster, topic string, partition, to int32) error {
	return c.reassign(topic, partition, func(replicas []int32) []int32 {
		others := slices.DeleteFunc(slices.Clone(replicas), func(id int32) bool { return id == to })
		return append([]int32{to}, others...)[:len(replicas)]
	})
}

func (c *Cluster) reassign(topic string, partition int32, change func(replicas []int32) []int32) error {
	return await(func(ctx context.Context) error {
		p, err := c.partition(ctx, topic, partition)
		if err != nil {
			return err
		}
		replicas := change(p.Replicas)
		if slices.Equal(p.Replicas, replicas) {
			return nil
		}
		moves, err := c.Admin().AlterPartitionAssignments(ctx, kadm.AlterPartitionAssignmentsReq{topic: {partition: replicas}})
		return cmp.Or(err, moves.Error(), fmt.Errorf("%s/%d is still on %v", topic, partition, p.Replicas))
	})
}

// A group's coordinator is the leader of the partition that Java's hash of its name picks.
func (a *apache) moveCoordinator(c *Cluster, group string, from int32) error {
	var hash uint32
	for _, unit := range utf16.Encode([]rune(group)) {
		hash = 31*hash + uint32(unit)
	}
	brokers := int32(a.config.Brokers)
	return a.moveLeader(c, offsetsTopic, max(int32(hash), -int32(hash), 0)%(2*brokers), (from+1)%brokers)
}

func (a *apache) close() error {
	for _, p := range append(a.processes, a.zooKeeper) {
		if p != nil {
			p.Kill()
		}
	}
	for _, ports := range a.ports {
		for _, p := range ports {
			p.release()
		}
	}
	return os.RemoveAll(a.dir)
}
