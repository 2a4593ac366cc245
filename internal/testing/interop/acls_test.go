package interop

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// grant runs one of the manual's commands, with its words split by a shell.
func (s *site) grant(t *testing.T, command string) {
	t.Helper()
	arguments, ok := strings.CutPrefix(command, "kafka-acls.sh ")
	require.True(t, ok, command)
	shell := exec.Command("sh", "-c", `printf '%s\n' `+arguments)
	shell.Env = []string{"BROKER=" + s.Addrs()[0], "ADMIN_PROPERTIES=" + os.DevNull}
	words, err := shell.Output()
	require.NoError(t, err)
	tool := "kafka.admin.AclCommand"
	if kafkatest.AtLeast(4, 0) {
		tool = "org.apache.kafka.tools.AclCommand"
	}
	kafkatest.Java(t, append([]string{tool}, strings.Split(strings.TrimSpace(string(words)), "\n")...)...)
}

// awaitACLs waits until the broker has that many for a user. The controller has them a moment before.
func (s *site) awaitACLs(t *testing.T, user string, count int) {
	t.Helper()
	filter := kadm.NewACLs().AnyResource().ResourcePatternType(kadm.ACLPatternAny).Allow("User:" + user).AllowHosts().Operations()
	kafkatest.Await(t, func(ctx context.Context) error {
		found, err := s.Admin().DescribeACLs(ctx, filter)
		if err == nil && len(found[0].Described) != count {
			return fmt.Errorf("%s has the ACLs %v", user, found)
		}
		return err
	})
}

// denials returns what the authorizer has logged as denied to a user.
func (s *site) denials(t *testing.T, user string) []string {
	t.Helper()
	log, err := os.ReadFile(filepath.Join(s.dir, "authorizer.log"))
	require.NoError(t, err)
	return slices.DeleteFunc(strings.Split(string(log), "\n"), func(line string) bool {
		// An old broker logs its own attempt at a short cut, before it lists the groups that the user may describe.
		shortCut := !kafkatest.AtLeast(3, 0) && strings.Contains(line, "Cluster:LITERAL:kafka-cluster for request = ListGroups")
		return shortCut || !strings.Contains(line, "User:"+user+" is Denied")
	})
}

func (s *site) as(user string) string {
	return brokers(s.address(plainListener)) + "\n" + password("PLAIN", user, secret)
}

func TestDocumentedACLsAreEnough(t *testing.T) {
	t.Parallel()
	s, p := sharedSite(t), kafkatest.Prefix()
	const user = "kafka-lag"
	commands := blocks(t, "sh")
	require.Len(t, commands, 5)

	orders, marked, hourAgo := p+"orders", p+"marked", time.Now().Add(-time.Hour)
	s.CreateTopicWith(t, orders, map[string]string{"retention.ms": "86400000"}, []int32{0})
	s.Produce(t, orders, 0, kafkatest.Records{Count: 100, At: hourAgo})
	billing := s.Join(t, kafkatest.Classic, p+"billing", orders)
	billing.Commit(t, orders, 40)
	s.CreateTopic(t, marked, 0)
	s.Begin(t, marked, 0, kafkatest.Records{Count: 10}).Commit(t)
	s.Commit(t, p+"reader", marked, 10)
	billed, marker := p+"billing "+orders, "lag "+p+"reader "+marked+" 0"
	wanted := scrape{
		"lag " + billed + " 0": 60, "members " + p + "billing": 1, "status " + billed + " 0 stalled": 1,
		"owner " + billed + " 0 " + billing.ClientID + " /127.0.0.1": 1, "state " + p + "absent missing unknown": 1,
	}
	if kafkatest.AtLeast(4, 2) {
		s.Join(t, kafkatest.Consumer, p+"modern", orders).Commit(t, orders, 90)
		s.Join(t, kafkatest.Share, p+"queue", orders).Accept(t, 30)
		wanted["members "+p+"modern"], wanted["lag "+p+"modern "+orders+" 0"] = 1, 10
		wanted["members "+p+"queue"], wanted["lag "+p+"queue "+orders+" 0"] = 1, 70
	}

	s.grant(t, commands[0])
	s.awaitACLs(t, user, 2)
	r := start(t, nil, s.as(user), fmt.Sprintf("group_match: ^%s\ngroups: [{name: %[1]sabsent}]", p), every("1s"), "stall_after: 2s")
	// The marker is old enough to be inspected once it counts as a stall, and a Fetch would be denied.
	wanted[marker], wanted["status "+p+"reader "+marked+" 0 stopped"] = 1, 1
	described := r.awaitSeries(t, wanted)
	require.InDelta(t, time.Since(hourAgo).Seconds(), described["time_lag "+billed+" 0"], 60)
	require.Empty(t, described.only("retention_headroom"))

	s.grant(t, commands[1])
	delete(wanted, "status "+p+"reader "+marked+" 0 stopped")
	wanted[marker] = 0
	require.Empty(t, r.awaitSeries(t, wanted).only("retention_headroom"))

	s.grant(t, commands[2])
	s.awaitACLs(t, user, 4)
	configured := r.await(t, func(s scrape) bool { return s.has(wanted) && s["retention_headroom "+billed] > 0 })
	require.InDelta(t, (24*time.Hour - time.Since(hourAgo)).Seconds(), configured["retention_headroom "+billed], 60)

	s.grant(t, commands[3])
	s.awaitACLs(t, user, 5)
	s.CreateTopicWith(t, p+"sized", map[string]string{"retention.ms": "86400000", "retention.bytes": "1000000000"}, []int32{0})
	s.Commit(t, p+"archive", p+"sized", 0)
	r.awaitSeries(t, scrape{"retention_headroom " + p + "archive " + p + "sized": 86400})

	for _, s := range r.all() {
		require.Subset(t, []string{"timeout"}, s.errors())
	}
	require.Empty(t, s.denials(t, user))
}

func TestDescribeOnSomeGroupsAndTopicsGivesTheirData(t *testing.T) {
	t.Parallel()
	s, p := sharedSite(t), kafkatest.Prefix()
	const user = "partial"
	open, closed := p+"open", p+"closed"
	for _, topic := range []string{open, closed} {
		s.CreateTopic(t, topic, 0)
		s.Produce(t, topic, 0, kafkatest.Records{Count: 100})
		s.Commit(t, p+"denied", topic, 10)
	}
	created, err := s.Admin().CreateACLs(t.Context(),
		kadm.NewACLs().Allow("User:"+user).Topics(open).Groups(p+"allowed").ResourcePatternType(kadm.ACLPatternPrefixed).Operations(kadm.OpDescribe))
	require.NoError(t, err)
	require.Len(t, created, 2)
	s.awaitACLs(t, user, 2)
	join := func(t *testing.T, protocol kafkatest.Protocol, topics ...string) (group, selection string) {
		group = p + "allowed" + kafkatest.Prefix()
		member := s.Join(t, protocol, group, topics...)
		for _, topic := range topics {
			member.Commit(t, topic, 40)
		}
		return group, fmt.Sprintf("group_match: ^(%s|%sdenied)", group, p)
	}

	t.Run("classic group", func(t *testing.T) {
		group, selection := join(t, kafkatest.Classic, open, closed)
		got := start(t, nil, s.as(user), selection, once).next(t)
		got.requireSeries(t, scrape{"groups": 1, "members " + group: 1})
		require.Equal(t, scrape{"lag " + group + " " + open + " 0": 60}, got.only("lag "))
	})
	t.Run("named group that is denied", func(t *testing.T) {
		group, selection := join(t, kafkatest.Classic, open, closed)
		r := start(t, nil, s.as(user), selection, "groups: [{name: "+p+"denied}]", once)
		got := r.next(t)
		require.Equal(t, []string{"authorization"}, got.errors())
		require.Equal(t, scrape{"lag " + group + " " + open + " 0": 60}, got.only("lag "))
		require.Equal(t, scrape{"state " + p + "denied unknown unknown": 1}, got.only("state "+p+"denied"))
		require.Contains(t, r.said(), "grant Describe on the group")
		require.Contains(t, strings.Join(s.denials(t, user), "\n"), p+"denied")
	})
	t.Run("listed topic that is denied", func(t *testing.T) {
		group, selection := join(t, kafkatest.Classic, open, closed)
		r := start(t, nil, s.as(user), selection, fmt.Sprintf("groups: [{name: %s, topics: [%s]}]", group, closed), once)
		got := r.next(t)
		require.Equal(t, []string{"authorization"}, got.errors())
		require.Equal(t, scrape{"lag " + group + " " + open + " 0": 60}, got.only("lag "))
		require.Contains(t, r.said(), "grant Describe on the topic")
	})
	t.Run("KIP-848 group on the allowed topic", func(t *testing.T) {
		group, selection := join(t, kafkatest.Consumer, open)
		got := start(t, nil, s.as(user), selection, once).next(t)
		got.requireSeries(t, scrape{"groups": 1, "members " + group: 1, "lag " + group + " " + open + " 0": 60})
	})
	// Kafka will not describe such a group at all, but gives its commits on the allowed topic.
	t.Run("KIP-848 group on both topics", func(t *testing.T) {
		group, selection := join(t, kafkatest.Consumer, open, closed)
		r := start(t, nil, s.as(user), selection, once)
		got := r.next(t)
		require.Equal(t, []string{"authorization"}, got.errors())
		require.Equal(t, scrape{"lag " + group + " " + open + " 0": 60}, got.only("lag "))
		require.Empty(t, got.only("members"))
		require.Contains(t, r.said(), "on all topics that the group reads")
	})
}
