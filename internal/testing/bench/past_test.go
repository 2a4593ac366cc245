package bench

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	contrib "github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/extensiontest"
	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/kafkalagreceiver/kafkalagreceiver/distribution/filestorage"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/saved"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/sim"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/usual"
)

// threeWeeks returns what the receiver has learned by now of a periodic group and a prompt one, on one topic whose
// traffic keeps changing.
func threeWeeks() (state engine.State) {
	c, receiver, graphs := replay.NewCluster(time.Now().Add(-usual.Kept)), sim.NewReceiver(sim.Defaults(), interval), history.New(interval)
	p, r := lag.Partition{Topic: "topic"}, rand.New(rand.NewPCG(1, 0))
	for scrape := range int(usual.Kept / interval) {
		c.Now = c.Now.Add(interval)
		log := c.Log(p)
		log.Append(10+r.Int64N(20), c.Now)
		if c.Group("prompt").Commit(p, log.End-r.Int64N(6)); scrape%scrapesPerPeriod == 0 {
			c.Group("periodic").Commit(p, log.End)
		}
		graphs.Add(receiver.Scrape(c), c.Now, func(string) bool { return true })
	}
	if err := json.Unmarshal(receiver.Save(), &state); err != nil {
		panic(err)
	}
	state.History = graphs.Save(c.Now)
	for i := range state.Groups {
		state.Groups[i].History = graphs.SaveGroup(state.Groups[i].Name, c.Now)
	}
	return state
}

// past gives those weeks to every group and topic of the fleet.
func (f *fleet) past() engine.State {
	lived := threeWeeks()
	state := engine.State{SavedAt: lived.SavedAt, History: lived.History}
	for group := range f.groups {
		g := lived.Groups[1]
		if isPeriodic(group) {
			g = lived.Groups[0]
		}
		read := g.Topics[0]
		g.Name, g.Topics, read.ID, read.Partitions = groupName(group), nil, nil, nil
		for _, read.Name = range f.topicsOf(group) {
			g.Topics = append(g.Topics, read)
		}
		state.Groups = append(state.Groups, g)
	}
	topic := lived.Topics[0]
	for _, topic.Name = range topicNames(0, f.blocks) {
		state.Topics = append(state.Topics, topic)
	}
	return state
}

// storeOf returns a folder for file_storage that holds a cluster's state.
func storeOf(t *testing.T, cluster string, state engine.State) (folder string) {
	factory, folder := filestorage.NewFactory(), t.TempDir()
	config := factory.CreateDefaultConfig().(*contrib.Config)
	config.Directory = folder
	extension, err := factory.Create(t.Context(), extensiontest.NewNopSettings(factory.Type()), config)
	require.NoError(t, err)
	client, err := extension.(storage.Extension).GetClient(t.Context(), component.KindReceiver, component.NewID(metadata.Type), "")
	require.NoError(t, err)
	encoded, err := saved.Encode(state)
	require.NoError(t, err)
	require.NoError(t, client.Batch(t.Context(), storage.SetOperation("cluster/"+cluster, encoded), storage.SetOperation("last_cluster", []byte(cluster))))
	require.NoError(t, client.Close(t.Context()))
	return folder
}

// withPast returns our collector with a store of those weeks.
func (f *fleet) withPast(env ...string) build {
	brokers, err := f.admin.BrokerMetadata(f.Context())
	require.NoError(f, err)
	return build{ours.checkout, storeOf(f.T, brokers.Cluster, f.past()), env}
}
