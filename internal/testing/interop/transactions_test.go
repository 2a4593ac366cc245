package interop

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestTheBlockingTransactionAmong50IsTheOneThatKafkasToolFinds(t *testing.T) {
	t.Parallel()
	if !kafkatest.AtLeast(3, 0) {
		t.Skip("transactions can be listed from Kafka 3.0")
	}
	s, p := sharedSite(t), kafkatest.Prefix()
	const user, ended = "transactions", 20
	topic, group := p+"payments", p+"ledger"
	s.CreateTopic(t, topic, 0)
	for i := range 50 {
		if x := s.Begin(t, topic, 0, kafkatest.Records{Count: 1}); i < ended {
			x.Commit(t)
		}
	}
	s.Join(t, kafkatest.Classic, group, topic).Commit(t, topic, 2*ended)

	tool := func(args ...string) string {
		return kafkatest.Java(t, append([]string{"org.apache.kafka.tools.TransactionsCommand", "--bootstrap-server", s.Addrs()[0]}, args...)...)
	}
	producer := regexp.MustCompile(fmt.Sprintf(`(?m)^(\d+)\s.*\s%d\s*$`, 2*ended)).FindStringSubmatch(tool("describe-producers", "--topic", topic, "--partition", "0"))
	require.NotNil(t, producer)
	id := regexp.MustCompile(`(?m)^(\S+)\s+\d+\s+` + producer[1] + `\s+Ongoing`).FindStringSubmatch(tool("list"))
	require.NotNil(t, id)

	// incident returns the log once the group has paged, and some scrapes more.
	incident := func(t *testing.T) string {
		r := start(t, nil, s.as(user), "group_match: ^"+p, every("1s"), "stall_after: 2s")
		kafkatest.Await(t, func(context.Context) error {
			if !strings.Contains(r.said(), "has an incident") {
				return fmt.Errorf("it has said only %q", r.said())
			}
			return nil
		})
		for r.read = len(r.all()); r.read < 10; {
			r.next(t)
		}
		for _, got := range r.all() {
			require.Subset(t, []string{"timeout"}, got.errors())
		}
		return r.said()
	}
	literal := func() *kadm.ACLBuilder { return kadm.NewACLs().ResourcePatternType(kadm.ACLPatternLiteral) }

	t.Run("with Describe alone", func(t *testing.T) {
		s.allow(t, user, 2, literal().Topics(topic).Groups(group).Operations(kadm.OpDescribe))
		require.NotContains(t, incident(t), id[1])
		require.Empty(t, s.denials(t, user))
	})
	t.Run("with Read", func(t *testing.T) {
		s.allow(t, user, 3, literal().Topics(topic).Operations(kadm.OpRead))
		require.Contains(t, incident(t), "behind a producer's open transaction")
		require.Len(t, s.denials(t, user), 1, "no request tells of this right without one")
	})
	t.Run("with Describe on transactional ids", func(t *testing.T) {
		s.grant(t, strings.Replace(blocks(t, "sh")[4], "User:kafka-lag", "User:"+user, 1))
		s.awaitACLs(t, user, 4)
		require.Regexp(t, fmt.Sprintf(`producer %q, open since \S+ UTC with a timeout of 10m`, id[1]), incident(t))
		require.Len(t, s.denials(t, user), 1)
	})
}
