package kafkatest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

func TestStagingOutlastsFaults(t *testing.T) {
	c, name := kafkatest.New(t), kafkatest.Prefix()+"orders"
	c.CreateTopic(t, name, 2)
	c.Produce(t, name, 0, kafkatest.Records{Count: 120_000, Compress: true})
	c.Begin(t, name, 0, kafkatest.Records{Count: 2}).Abort(t)
	member := c.Join(t, kafkatest.Classic, name, name)
	member.Commit(t, name, 7)
	member.Leave(t)

	c.Pause(t, 1)()
	c.Kill(t, 2)()
	c.MoveLeader(t, name, 0, 1)
	c.MoveCoordinator(t, name)
	require.EqualValues(t, 120_003, c.End(t, name, 0))
	c.AwaitCommit(t, name, name, 0, 7)
	if kafkatest.Real() {
		table := kafkatest.Java(t, kafkatest.ConsumerGroupsTool(), "--bootstrap-server", c.Addrs()[0], "--describe", "--group", name)
		require.Regexp(t, `\s7\s+120003\s+119996\s`, table)
	}
}

func TestShareMemberAccepts(t *testing.T) {
	c, name := kafkatest.New(t), kafkatest.Prefix()+"jobs"
	c.CreateTopic(t, name, 0)
	c.Produce(t, name, 0, kafkatest.Records{Count: 100})
	c.Join(t, kafkatest.Share, name, name).Accept(t, 30)

	described, err := c.Admin().DescribeShareGroupOffsets(t.Context(), name)
	require.NoError(t, err)
	require.EqualValues(t, 70, described[name].Offsets[name][0].Lag)
}
