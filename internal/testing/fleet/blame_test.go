package fleet

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

var blame = flag.Bool("blame", false, "run the faults whose causes are counted")

// The consumers' faults come first, and Kafka's own after them, so that those hide nothing.
const (
	databaseDownAt = 90 * time.Second
	badRecordsAt   = 3 * time.Minute
	hangsAt        = 4*time.Minute + 20*time.Second
	databaseBackAt = 8*time.Minute + 30*time.Second
	collectorAt    = 9*time.Minute + 30*time.Second // it is killed, and started on its store
	mendedAt       = 10*time.Minute + 30*time.Second
	rollAt         = 11 * time.Minute
	brokerDiesAt   = 14*time.Minute + 30*time.Second
	brokerBackAt   = brokerDiesAt + 6*time.Minute + 15*time.Second
	blameEndsAt    = brokerBackAt + 3*time.Minute
)

const deadBroker = 2

func TestBlame(t *testing.T) {
	if !*blame {
		t.Skip("run make blame")
	}
	require.NoError(t, os.RemoveAll(records))
	require.NoError(t, os.MkdirAll(records, 0o700))
	s := newScene(t)
	cases := slices.Concat(s.database(), s.badRecords(), s.members(), s.kafkaFaults())
	var rows []row
	for _, c := range cases {
		for _, group := range c.groups {
			rows = append(rows, row{group: group})
		}
	}
	awaitGroups(t, s.cluster, rows)

	status, metrics := freeAddr(t), freeAddr(t)
	restart := startDirect(t, s.cluster.Addrs(), metrics, status)
	s.seen = watch(t, "http://"+status)
	runPrometheus(t, metrics, startAlertmanager(t, s.seen))
	s.at(collectorAt, restart)
	s.at(blameEndsAt, func() {})
	play(s.steps, s.seen.now, func() {})

	table, findings := s.seen.judge(cases)
	t.Log("\n" + table)
	assert.NoError(t, os.WriteFile(records+"table.md", []byte(table), 0o600))
	assert.Empty(t, findings)
}

// A scene is three brokers, and what will be done to them and their clients.
type scene struct {
	t       *testing.T
	cluster *kafkatest.Cluster
	links   []*link // to each broker's listener LINKED
	orders  *topic
	steps   []step
	seen    *witness
}

func newScene(t *testing.T) *scene {
	s := &scene{t: t, links: []*link{newLink(t), newLink(t), newLink(t)}}
	var linked []string
	for _, l := range s.links {
		linked = append(linked, l.Addr().String())
	}
	s.cluster = kafkatest.NewReal(t, kafkatest.Config{
		Brokers: 3, Controllers: 3, Listeners: []kafkatest.Listener{{Name: "LINKED", Protocol: "PLAINTEXT"}}, Proxies: map[string][]string{"LINKED": linked},
		Properties: map[string]string{"offsets.topic.num.partitions": "50", "group.initial.rebalance.delay.ms": "3000"},
	})
	for id, addr := range s.cluster.ListenerAddrs("LINKED") {
		go s.links[id].serve(addr)
	}
	s.orders = newTopic(t, s.cluster, "orders", 3, nil).flow(3, 3)
	return s
}

func (s *scene) at(when time.Duration, do func()) { s.steps = append(s.steps, step{when, do}) }

// command runs kafkalag on the cluster.
func (s *scene) command(args ...string) (output string, status int) {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	printed, err := exec.CommandContext(ctx, root+"_build/kafkalag", append(args, "--bootstrap-server", s.cluster.Addrs()[0])...).CombinedOutput()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		require.NoError(s.t, err)
	}
	s.t.Logf("%s: kafkalag %v exits with %d:\n%.600s", s.seen.now(), args, status, printed)
	return string(printed), status
}
