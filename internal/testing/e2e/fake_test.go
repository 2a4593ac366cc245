package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// startFake is for what one real broker cannot stage in seconds.
func startFake(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	t.Helper()
	fake, err := kfake.NewCluster(options...)
	require.NoError(t, err)
	t.Cleanup(fake.Close)
	return fake
}

func connect(t *testing.T, fake *kfake.Cluster) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...))
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func commitZero(t *testing.T, client *kgo.Client, group, topic string, partitions int32) {
	t.Helper()
	var offsets kadm.Offsets
	for p := range partitions {
		offsets.AddOffset(topic, p, 0, -1)
	}
	require.NoError(t, kadm.NewClient(client).CommitAllOffsets(t.Context(), group, offsets))
}
