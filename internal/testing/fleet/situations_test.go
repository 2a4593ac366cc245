package fleet

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A situation is one fault, and what may be said of the groups that suffer it.
type situation struct {
	what   string
	groups []string
	from   time.Duration // before this they are healthy
	pages  bool          // otherwise they warn, or with no right cause have no incident at all
	right  []lag.Cause   // all that are true of it
	steady bool          // the first cause must stay, up to the closing event
	says   string        // in a summary of each
	poison string        // the place that a poison_record must name
}

// serve starts testdata/service.py.
func (s *scene) serve(group, client string, from *topic, options ...string) *process {
	return s.serveThrough(strings.Join(s.cluster.Addrs(), ","), group, client, from, options...)
}

func (s *scene) serveThrough(brokers, group, client string, from *topic, options ...string) *process {
	return start(s.t, client, []string{"PYTHONPATH=" + fetched + "python", "PATH=" + os.Getenv("PATH")}, "python3",
		slices.Concat([]string{"testdata/service.py", brokers, group, from.name, client}, options)...)
}

// failing returns the option that makes a service's work fail between two times. The partitions then come back one by
// one, if there is a pause for that.
func (s *scene) failing(from, to time.Duration, pauses ...time.Duration) string {
	file := filepath.Join(s.t.TempDir(), "broken")
	for partition, pause := range slices.Concat([]time.Duration{to - from}, pauses) {
		s.at(from, func() { require.NoError(s.t, os.WriteFile(file, fmt.Append(nil, partition), 0o600)) })
		from += pause
	}
	s.at(from, func() { require.NoError(s.t, os.Remove(file)) })
	return "--switch=" + file
}

var teams = []string{"payments", "search", "mail"}

func (s *scene) database() []situation {
	down := s.failing(databaseDownAt, databaseBackAt, 45*time.Second, 45*time.Second)
	cases := []situation{
		{what: "A database stops, and the service polls on", right: []lag.Cause{lag.CauseAllHung}},
		{what: "The same, and it blocks until it is evicted", right: []lag.Cause{lag.CauseAllHung}},
		{what: "The same, and it crashes again and again", right: []lag.Cause{lag.CauseRebalanceLoop, lag.CauseMembersGone}},
	}
	for i, then := range []string{"pause", "block", "crash"} {
		c := &cases[i]
		c.from, c.pages, c.steady, c.says = databaseDownAt, true, true, "groups stopped within a minute"
		for n := range 5 {
			group := fmt.Sprintf("%s-%s-%c", teams[(5*i+n)%3], then, 'a'+n)
			s.serve(group, group+"-0", s.orders, down, "--then="+then)
			c.groups = append(c.groups, group)
		}
	}
	return cases
}

func (s *scene) badRecords() []situation {
	bug := s.failing(0, mendedAt)
	paused := newTopic(s.t, s.cluster, "refunds", 3, nil).flow(3, 3)
	retried := newTopic(s.t, s.cluster, "invoices", 4, nil).flow(4, 4)
	batched := newTopic(s.t, s.cluster, "exports", 1, nil).flow(2, 1)
	s.serve("pauses", "pauses-0", paused, bug, "--only-bad")
	s.serve("retries", "retries-0", retried, bug, "--only-bad", "--then=block")
	s.serve("retries", "retries-1", retried, bug, "--only-bad", "--then=block")
	s.serve("crashes", "crashes-0", batched, bug, "--only-bad", "--then=crash", "--batch=10")
	s.at(badRecordsAt, func() { paused.spoil(1, 1, 0); retried.spoil(1, 1, 0); batched.spoil(0, 10, 8) })
	for _, group := range []string{"pauses", "retries", "crashes"} {
		s.at(badRecordsAt+4*time.Minute+45*time.Second, func() {
			shown, _ := s.command("peek", group, "--value")
			assert.Contains(s.t, shown, badRecord, "peek %s", group)
		})
	}
	return []situation{
		{what: "A bad record: the consumer pauses that partition", groups: []string{"pauses"}, from: badRecordsAt, pages: true, steady: true,
			right: []lag.Cause{lag.CausePoisonRecord}, poison: `partition 1 of "refunds"`},
		{what: "One of two members retries it in place", groups: []string{"retries"}, from: badRecordsAt, pages: true,
			right: []lag.Cause{lag.CauseMemberHung, lag.CausePoisonRecord}, poison: `partition 1 of "invoices"`},
		{what: "The consumer crashes on it, 8 records after its commit", groups: []string{"crashes"}, from: badRecordsAt, pages: true,
			right: []lag.Cause{lag.CausePoisonRecord, lag.CauseRebalanceLoop, lag.CauseMembersGone}, poison: `partition 0 of "exports"`},
	}
}

func (s *scene) members() []situation {
	const slowsAt = 75 * time.Second
	clicks, views := newTopic(s.t, s.cluster, "clicks", 5, nil).flow(5, 5), newTopic(s.t, s.cluster, "views", 6, nil).flow(6, 6)
	s.serve("slows", "slows-slow", clicks, s.failing(slowsAt, mendedAt), "--then=crawl")
	for n := range 4 {
		s.serve("slows", fmt.Sprint("slows-", n), clicks)
	}
	s.serve("hangs", "hangs-hung", views, s.failing(hangsAt, mendedAt))
	s.serve("hangs", "hangs-0", views)

	lost := (s.cluster.Coordinator(s.t, "cut-off") + 1) % 3
	s.serveThrough(s.links[(lost+1)%3].Addr().String(), "cut-off", "cut-off-0", views)
	s.at(hangsAt, func() { s.links[lost].cut.Store(true) })
	s.at(mendedAt, func() { s.links[lost].cut.Store(false) })
	return []situation{
		{what: "One member of five slows to a quarter", groups: []string{"slows"}, from: slowsAt, pages: true,
			right: []lag.Cause{lag.CauseMemberSlowed}, says: `"slows-slow"`},
		{what: "One member hangs, and the collector is killed meanwhile", groups: []string{"hangs"}, from: hangsAt, pages: true, steady: true,
			right: []lag.Cause{lag.CauseMemberHung}, says: `"hangs-hung"`},
		{what: "A client loses its way to one broker", groups: []string{"cut-off"}, from: hangsAt, pages: true, steady: true,
			right: []lag.Cause{lag.CauseOneBroker}, says: fmt.Sprintf("broker %d leads", lost)},
	}
}

// kafkaFaults restarts each broker in turn. Then one dies, on which three partitions have been made to depend.
func (s *scene) kafkaFaults() []situation {
	const coordinators, refusing = 50, 7 // no other group falls to this one
	t, twoInSync := s.t, map[string]string{"min.insync.replicas": "2"}
	ledger, audit := newTopic(t, s.cluster, "ledger", 3, nil), newTopic(t, s.cluster, "audit", 1, twoInSync)
	audit.producer = newProducer(t, s.cluster, kgo.RequiredAcks(kgo.LeaderAck()), kgo.DisableIdempotentWrite())
	s.cluster.SetTopicConfig(t, lag.OffsetsTopic, "min.insync.replicas", "2")
	s.serve("bystander", "bystander-0", s.orders)
	s.serve("ledger-writer", "ledger-writer-0", s.orders, "--forward=ledger")
	s.serve("ledger-reader", "ledger-reader-0", ledger)
	s.serve("audit-reader", "audit-reader-0", audit.flow(2, 1))
	dying := s.serve("ledger-dies", "ledger-dies-0", ledger)
	var refused []string
	for n := 0; len(refused) < 6; n++ {
		if group := fmt.Sprint("commits-", n); lag.CoordinatorPartition(group, coordinators) == refusing {
			refused = append(refused, group)
		}
	}
	startJava(t, refused[0], kafkatest.ConsoleConsumerTool(), "--bootstrap-server", s.cluster.Addrs()[0], "--topic", s.orders.name, "--group", refused[0])
	for _, group := range refused[1:] {
		s.serve(group, group+"-0", s.orders)
	}

	s.at(rollAt, func() {
		for id := range int32(3) {
			restart := s.cluster.Stop(t, id)
			time.Sleep(30 * time.Second)
			restart()
			t.Logf("%s: broker %d has restarted", s.seen.now(), id)
		}
		s.cluster.Reassign(t, ledger.name, 2, deadBroker)
		s.cluster.Reassign(t, audit.name, 0, 0, deadBroker)
		s.cluster.Reassign(t, lag.OffsetsTopic, refusing, 0, deadBroker)
	})
	var restart func()
	s.at(brokerDiesAt, func() { restart = s.cluster.Kill(t, deadBroker); t.Logf("%s: the broker dies", s.seen.now()) })
	s.at(brokerDiesAt+10*time.Second, dying.kill)
	s.at(brokerDiesAt+5*time.Minute, func() {
		assert.NotEqual(t, lag.OK, s.seen.status("audit-reader"))
		_, status := s.command("wait", "audit-reader", "--timeout=15s")
		assert.NotZero(t, status, "wait passed under min.insync.replicas")
	})
	s.at(brokerBackAt, func() { s.serve("ledger-dies", "ledger-dies-1", ledger); restart() })

	kafka := []lag.Cause{lag.CauseKafka}
	cases := []situation{
		{what: "A broker dies with a partition's only replica: its reader", groups: []string{"ledger-reader"}, right: kafka, steady: true},
		{what: "A service that writes to that partition", groups: []string{"ledger-writer"}, pages: true, right: kafka, says: `meanwhile, on partitions 2 of "ledger"`},
		{what: "A reader of that topic that dies meanwhile", groups: []string{"ledger-dies"}, pages: true, right: []lag.Cause{lag.CauseMembersGone, lag.CauseKafka}, says: "no member is left"},
		{what: "A partition is under `min.insync.replicas`: its reader", groups: []string{"audit-reader"}, right: kafka, steady: true},
		{what: "One of `__consumer_offsets` is: the groups that commit there", groups: refused, right: kafka, steady: true},
		{what: "A healthy group, through all of this and a rolling restart", groups: []string{"bystander"}},
	}
	for i := range cases {
		cases[i].from = brokerDiesAt
	}
	return cases
}
