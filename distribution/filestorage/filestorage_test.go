package filestorage

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"
)

func TestAFileWithDamagedPagesIsAnError(t *testing.T) {
	f, folder := NewFactory(), t.TempDir()
	config := f.CreateDefaultConfig().(*filestorage.Config)
	config.Directory = folder
	created, err := f.Create(t.Context(), extension.Settings{ID: component.NewID(f.Type()), TelemetrySettings: component.TelemetrySettings{Logger: zap.NewNop()}}, config)
	require.NoError(t, err)
	open := func() (storage.Client, error) {
		return created.(storage.Extension).GetClient(t.Context(), component.KindReceiver, component.MustNewIDWithName("kafka_lag", "eu/1"), "")
	}

	for _, want := range [][]byte{nil, []byte("value")} {
		client, err := open()
		require.NoError(t, err)
		got, err := client.Get(t.Context(), "key")
		require.NoError(t, err)
		assert.Equal(t, want, got)
		require.NoError(t, client.Set(t.Context(), "key", []byte("value")))
		require.NoError(t, client.Close(t.Context()))
	}

	files, err := filepath.Glob(folder + "/*")
	require.NoError(t, err)
	require.Len(t, files, 1)
	whole, err := os.ReadFile(files[0])
	require.NoError(t, err)
	header := whole[: 2*os.Getpagesize() : 2*os.Getpagesize()]
	for _, damaged := range [][]byte{header, append(header, bytes.Repeat([]byte{0xa5}, len(whole)-len(header))...)} {
		require.NoError(t, os.WriteFile(files[0], damaged, 0o600))
		_, err = open()
		require.ErrorContains(t, err, "crashed")
		after, err := os.ReadFile(files[0])
		require.NoError(t, err)
		assert.Equal(t, damaged, after)
	}
}
