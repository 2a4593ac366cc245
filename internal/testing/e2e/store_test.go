package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const (
	storeFile   = "receiver_kafka_lag_"
	storeSeries = "kafka_lag_store_up"
)

// Each collector scrapes once, so its lag comes from its first scrape.
func TestAStartOnADamagedStoreScrapesAtOnceInLittleMemory(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)
	run := func(folder string) {
		c := startCollector(t, "direct.yaml", kafka.Addrs(),
			fmt.Sprintf("receivers: {kafka_lag: {initial_delay: 0s, collection_interval: 1h, group_match: %s}}", name), "STORAGE_DIR="+folder)
		page := c.metrics.awaitValue(t, lagSeries, nil, 7)
		require.NoError(t, page.has(storeSeries, nil, 1))
		var peak int
		_, status, _ := strings.Cut(readFile(t, fmt.Sprintf("/proc/%d/status", c.cmd.Process.Pid)), "VmHWM:")
		_, err := fmt.Sscan(status, &peak)
		require.NoError(t, err)
		assert.Less(t, peak, 100<<10, "KiB")
		require.Zero(t, c.stop())
	}
	folder := t.TempDir()
	run(folder)

	random := rand.New(rand.NewPCG(1, 2))
	for _, file := range []string{filepath.Join(folder, storeFile), root + "testdata/stores/file_storage.db"} {
		for i := range 8 {
			damaged := []byte(readFile(t, file))
			if i%2 == 0 {
				damaged = damaged[:random.IntN(len(damaged))]
			} else {
				for page := 0; page+16 < len(damaged); page += 4096 {
					damaged[page+8+random.IntN(8)] ^= 1 << random.IntN(8) // in bbolt, a page's counts
				}
				damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			}
			folder := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(folder, storeFile), damaged, 0o600))
			run(folder)
		}
	}
}

func TestAStoreThatIsHarmedUnderARunningCollectorIsBegunAgain(t *testing.T) {
	t.Parallel()
	name, file := kafkatest.Prefix(), filepath.Join(t.TempDir(), storeFile)
	stageLag(t, name, name, 7)
	c := startCollector(t, "direct.yaml", kafka.Addrs(), watching(name), "STORAGE_DIR="+filepath.Dir(file))
	const gzipMagic = "\x1f\x8b"
	awaitSave := func() {
		kafkatest.Await(t, func(context.Context) error {
			if content, err := os.ReadFile(file); !strings.HasPrefix(string(content), gzipMagic) {
				return errors.Join(errors.New("nothing is saved"), err)
			}
			return nil
		})
	}
	for i, harm := range []func() error{
		func() error { return os.Truncate(file, 0) },
		func() error { return os.WriteFile(file, make([]byte, 32768), 0o600) },
		func() error { return os.Remove(file) },
	} {
		c.metrics.awaitValue(t, lagSeries, nil, float64(7-i))
		awaitSave()
		require.NoError(t, harm())
		awaitSave()
		kafka.Commit(t, name, name, int64(94+i))
	}
	c.metrics.awaitValue(t, storeSeries, nil, 1)
	require.Zero(t, c.stop())
	// A save that was under way replaces a harmed file unnoticed.
	assert.Contains(t, []int{1, 2, 3}, strings.Count(c.output(t), "a new one is begun"))
}

func TestAShippedConfigStartsWhereItCannotStoreAndSaysSo(t *testing.T) {
	t.Parallel()
	name, folder := kafkatest.Prefix(), t.TempDir()
	stageLag(t, name, name, 7)
	reports := func(folder string) *collector {
		c := startCollector(t, "prometheus.yaml", kafka.Addrs(), watching(name), "STORAGE_DIR="+folder)
		c.metrics.awaitValue(t, lagSeries, nil, 7)
		return c
	}
	first := reports(folder)
	first.metrics.awaitValue(t, storeSeries, nil, 1)

	for why, folder := range map[string]string{"another collector has the file": folder, "not even root can write": "/proc"} {
		c := reports(folder)
		assert.NoError(t, c.metrics.awaitValue(t, storeSeries, nil, 0).has("kafka_lag_severity", nil, 1), why)
		assert.Zero(t, c.stop(), why)
		assert.Equal(t, 1, strings.Count(c.output(t), "without the store"), why)
	}
	require.Zero(t, first.stop())
	assert.NotContains(t, first.output(t), "without the store")
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, files, 1)
}
