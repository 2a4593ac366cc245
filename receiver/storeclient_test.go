package receiver

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	contrib "github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/extension"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/distribution/filestorage"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/sim"
)

// A released collector wrote the sample, in bbolt. Its group committed every 3 seconds, and then left at offset 100.
func TestAReleasedCollectorsFileOpensWithItsPageAndItsHabit(t *testing.T) {
	sample, err := os.ReadFile("../testdata/stores/file_storage.db")
	require.NoError(t, err)
	for shard := range 2 { // every shard's file had this name
		factory := filestorage.NewFactory()
		config := factory.CreateDefaultConfig().(*contrib.Config)
		config.Directory = t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(config.Directory, "receiver_kafka_lag_"), sample, 0o600))
		created, err := factory.Create(t.Context(), extension.Settings{ID: component.NewID(factory.Type()), TelemetrySettings: componenttest.NewNopTelemetrySettings()}, config)
		require.NoError(t, err)
		client := storeClient{logger: zap.NewNop(), extension: created.(storage.Extension), receiver: component.NewID(metadata.Type), shard: shard}
		require.NoError(t, client.open(t.Context()))
		loaded, err := client.load(t.Context(), "a2Fma2EtbGFnLXRlc3RzIQ")
		require.NoError(t, err)
		require.NoError(t, client.close(t.Context()))

		c, orders := sim.NewCluster(), lag.Partition{Topic: "orders"}
		c.Now.Wall = loaded.state.SavedAt.Add(time.Minute)
		c.Log(orders).Append(110, c.Now)
		c.Group("billing").Commit(orders, 100)
		saved, err := json.Marshal(loaded.state)
		require.NoError(t, err)
		billing := sim.ResumeReceiver(sim.Defaults(), sim.Interval, saved).Scrape(c).Groups[0]

		require.Equal(t, lag.Known(3*time.Second), billing.Habit.Period)
		require.Equal(t, lag.Known(lag.Page), billing.Severity)
		require.Equal(t, lag.CauseMembersGone, billing.Incident.Cause)
		require.Equal(t, time.Date(2026, 12, 31, 5, 41, 6, 0, time.UTC), billing.Incident.Since)
	}
}
