package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestADamagedStoreFileIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	name, folder := kafkatest.Prefix(), t.TempDir()
	stageLag(t, name, name, 7)
	run := func() string {
		c := startCollector(t, "prometheus.yaml", kafka.Addrs(), watching(name), "STORAGE_DIR="+folder)
		c.metrics.awaitValue(t, lagSeries, nil, 7)
		assert.Zero(t, c.stop())
		return c.output(t)
	}
	run()
	files, err := filepath.Glob(folder + "/*")
	require.NoError(t, err)
	require.Len(t, files, 1)
	whole, err := os.ReadFile(files[0])
	require.NoError(t, err)

	page := os.Getpagesize()
	for how, damaged := range map[string][]byte{
		"cut inside its first page":  whole[:100],
		"cut after its header":       whole[:2*page],
		"overwritten":                bytes.Repeat([]byte{0xa5}, len(whole)),
		"overwritten but its header": append(whole[:2*page:2*page], bytes.Repeat([]byte{0xa5}, len(whole)-2*page)...),
	} {
		require.NoError(t, os.WriteFile(files[0], damaged, 0o600))
		assert.Equal(t, 1, strings.Count(run(), "without the store"), how)
		after, err := os.ReadFile(files[0])
		require.NoError(t, err)
		assert.True(t, bytes.Equal(damaged, after), "a file that was %s has been changed", how)
	}
}
