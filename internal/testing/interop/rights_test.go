package interop

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func (s *site) allow(t *testing.T, user string, total int, acls ...*kadm.ACLBuilder) {
	t.Helper()
	for _, acl := range acls {
		_, err := s.Admin().CreateACLs(t.Context(), acl.Allow("User:"+user))
		require.NoError(t, err)
	}
	s.awaitACLs(t, user, total)
}

func describeCluster() *kadm.ACLBuilder {
	return kadm.NewACLs().Clusters().ResourcePatternType(kadm.ACLPatternLiteral).Operations(kadm.OpDescribe)
}

// With Describe on the cluster, Kafka lists every group.
func TestGroupsOfOtherTeamsArePassedOverQuietly(t *testing.T) {
	t.Parallel()
	s, p := sharedSite(t), kafkatest.Prefix()
	const user = "team"
	ours, theirs, topic := p+"ours", p+"theirs", p+"orders"
	s.CreateTopic(t, topic, 0)
	s.Produce(t, topic, 0, kafkatest.Records{Count: 100})
	s.Commit(t, ours, topic, 40)
	s.Commit(t, theirs, topic, 10)
	s.allow(t, user, 3, describeCluster(), kadm.NewACLs().Topics(topic).Groups(ours).ResourcePatternType(kadm.ACLPatternLiteral).Operations(kadm.OpDescribe))

	r := start(t, nil, s.as(user), "group_match: ^"+p, every("1s"))
	for range 5 {
		got := r.awaitSeries(t, scrape{"groups": 1, "lag " + ours + " " + topic + " 0": 60})
		require.NotContains(t, got.String(), theirs)
	}
	for _, got := range r.all() {
		require.Subset(t, []string{"timeout"}, got.errors())
	}
	require.LessOrEqual(t, len(s.denials(t, user)), 2, "for its members and its commits, once")

	named := start(t, nil, s.as(user), "group_match: ^"+p, "groups: [{name: "+theirs+"}]", every("1s"))
	for range 2 {
		named.await(t, func(got scrape) bool { return got["errors authorization"] == 1 })
	}
	require.Contains(t, named.said(), "grant Describe on the group")
}

func TestHeadroomBySizeTakesDescribeOnTheCluster(t *testing.T) {
	t.Parallel()
	s, p := sharedSite(t), kafkatest.Prefix()
	const user = "sizer"
	name := p + "sized"
	s.CreateTopicWith(t, name, map[string]string{"retention.ms": "86400000", "retention.bytes": "1000000000"}, []int32{0})
	s.Commit(t, name, name, 0)
	s.allow(t, user, 3, kadm.NewACLs().Topics(name).ResourcePatternType(kadm.ACLPatternLiteral).Operations(kadm.OpDescribe, kadm.OpDescribeConfigs),
		kadm.NewACLs().Groups(name).ResourcePatternType(kadm.ACLPatternLiteral).Operations(kadm.OpDescribe))

	r := start(t, nil, s.as(user), every("1s"))
	for range 6 {
		require.Empty(t, r.awaitSeries(t, scrape{"groups": 1}).only("retention_headroom"))
	}
	require.Len(t, s.denials(t, user), 1, "no request tells of this right without one")

	s.allow(t, user, 4, describeCluster())
	start(t, nil, s.as(user), "group_match: ^"+p, every("1s")).awaitSeries(t, scrape{"retention_headroom " + name + " " + name: 86400})
}

func TestAControllersPortIsNamed(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	if !kafkatest.AtLeast(3, 0) {
		t.Skip("it runs under ZooKeeper")
	}
	r := start(t, nil, brokers(s.ControllerAddr()), once)
	require.Equal(t, []string{"unreachable"}, r.next(t).errors())
	r.requireWarning(t, "unreachable", "this port is a KRaft controller's, not a broker's", "")
	require.Contains(t, r.said(), "controller.listener.names")
}

func TestItIsNotUpWhileOnlyTheBootstrapAddressAnswers(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	selection, _ := stageLag(t, s.Cluster)
	got := start(t, nil, brokers(s.bound(astrayListener)), selection, once).next(t)
	require.True(t, got.has(scrape{"up": 0}), got)
	require.Equal(t, []string{"unreachable"}, got.errors())
}
