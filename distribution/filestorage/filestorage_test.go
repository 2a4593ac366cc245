//go:build unix

package filestorage

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

// A stage is a folder, and a receiver that stores in it through our extension or contrib's.
type stage struct {
	*testing.T
	folder   string
	receiver component.ID
	logger   *zap.Logger
	logs     *observer.ObservedLogs
}

var ours, contribs = NewFactory(), filestorage.NewFactory()

func newStage(t *testing.T) *stage {
	core, logs := observer.New(zap.WarnLevel)
	return &stage{t, t.TempDir(), component.MustNewID("kafka_lag"), zap.New(core), logs}
}

func (s *stage) path() string { return filepath.Join(s.folder, fileName(s.receiver, "")) }

func (s *stage) tryOpen(f extension.Factory) (storage.Client, error) {
	config := f.CreateDefaultConfig().(*filestorage.Config)
	config.Directory = s.folder
	created, err := f.Create(s.Context(), extension.Settings{ID: component.NewID(f.Type()), TelemetrySettings: component.TelemetrySettings{Logger: s.logger}}, config)
	require.NoError(s, err)
	return created.(storage.Extension).GetClient(s.Context(), component.KindReceiver, s.receiver, "")
}

func (s *stage) open(f extension.Factory) storage.Client {
	client, err := s.tryOpen(f)
	require.NoError(s, err)
	return client
}

// fill stores that many zipped values of that size, and returns them and the file.
func (s *stage) fill(f extension.Factory, count, size int) (values, []byte) {
	client, stored, random := s.open(f), values{}, rand.NewChaCha8([32]byte{})
	for i := range 2 * count { // the first of each is overwritten, and lingers in bbolt's free pages
		var value bytes.Buffer
		zipper, text := gzip.NewWriter(&value), make([]byte, size)
		_, _ = random.Read(text)
		_, _ = zipper.Write(text)
		require.NoError(s, zipper.Close())
		key := fmt.Sprint("cluster/", i%count)
		stored[key] = value.Bytes()
		require.NoError(s, client.Set(s.Context(), key, stored[key]))
	}
	require.NoError(s, client.Close(s.Context()))
	return stored, s.content(s.path())
}

func (s *stage) content(path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(s, err)
	return content
}

func (s *stage) get(client storage.Client, key string) []byte {
	value, err := client.Get(s.Context(), key)
	require.NoError(s, err)
	return value
}

func (s *stage) files() (names []string) {
	entries, err := os.ReadDir(s.folder)
	require.NoError(s, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestContribsFilesOpenWholeAndChangeOnlyWhenWritten(t *testing.T) {
	for name, c := range map[string]struct{ count, size int }{"": {1, 10}, "eu/1ü": {2, 50_000}, strings.Repeat("ü", 60): {40, 900}} {
		s := newStage(t)
		s.receiver = component.MustNewIDWithName("kafka_lag", name)
		stored, content := s.fill(contribs, c.count, c.size)
		s.logs.TakeAll() // contrib warns of the long name
		for _, written := range []bool{false, true} {
			client := s.open(ours)
			for key, value := range stored {
				require.Equal(t, value, s.get(client, key))
			}
			require.Equal(t, written, !bytes.Equal(content, s.content(s.path())))
			require.NoError(t, client.Set(t.Context(), "more", []byte("value")))
			require.NoError(t, client.Close(t.Context()))
		}
		assert.Len(t, s.files(), 1)
		assert.Zero(t, s.logs.Len())
	}
}

func TestOtherComponentsGetContribsFile(t *testing.T) {
	s := newStage(t)
	s.receiver = component.MustNewID("file_log")
	_, content := s.fill(ours, 1, 10)
	assert.True(t, isBolt(content))
}

func TestOneCollectorHasTheFileAtATime(t *testing.T) {
	for _, first := range []extension.Factory{ours, contribs} {
		s := newStage(t)
		client := s.open(first)
		for range 2 {
			_, err := s.tryOpen(ours)
			require.ErrorContains(t, err, "another collector has it")
			require.NoError(t, client.Set(t.Context(), "key", []byte("value")))
		}
		require.NoError(t, client.Close(t.Context()))
		client = s.open(ours)
		assert.Equal(t, "value", string(s.get(client, "key")))
		require.NoError(t, client.Delete(t.Context(), "key"))
		assert.Nil(t, s.get(client, "key"))
		require.NoError(t, client.Close(t.Context()))
	}
}

func TestAFileThatWasOnlyReadIsNotLeftBehind(t *testing.T) {
	s := newStage(t)
	client := s.open(ours)
	assert.Nil(t, s.get(client, "key"))
	require.NoError(t, client.Close(t.Context()))
	assert.Empty(t, s.files())
}

func TestAFileThatIsHarmedInUseIsBegunAgainWithOneWarning(t *testing.T) {
	for name, harm := range map[string]func(path string) error{
		"emptied":   func(path string) error { return os.Truncate(path, 0) },
		"cut short": func(path string) error { return os.Truncate(path, 20) },
		"zeroed":    func(path string) error { return os.WriteFile(path, make([]byte, 32768), 0o600) },
		"deleted":   os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			client := s.open(ours)
			require.NoError(t, client.Set(t.Context(), "key", []byte("before")))
			require.NoError(t, harm(s.path()))
			for range 2 {
				require.NoError(t, client.Set(t.Context(), "key", []byte("after")))
			}
			require.NoError(t, client.Close(t.Context()))

			client = s.open(ours)
			assert.Equal(t, "after", string(s.get(client, "key")))
			require.NoError(t, client.Close(t.Context()))
			assert.Equal(t, 1, s.logs.Len())
		})
	}
}

func TestAWriteThatFailsLeavesTheFileWhole(t *testing.T) {
	s := newStage(t)
	_, content := s.fill(ours, 1, 100)
	client := s.open(ours)
	require.NoError(t, os.Mkdir(s.path()+nextSuffix, 0o700))
	require.Error(t, client.Set(t.Context(), "key", []byte("value")))
	assert.Equal(t, content, s.content(s.path()))

	// What a crash in the middle of a write leaves.
	require.NoError(t, os.Remove(s.path()+nextSuffix))
	require.NoError(t, os.WriteFile(s.path()+nextSuffix, make([]byte, 10_000), 0o600))
	require.NoError(t, client.Set(t.Context(), "key", []byte("value")))
	assert.Equal(t, "value", string(s.get(client, "key")))
	require.NoError(t, client.Close(t.Context()))
	assert.Len(t, s.files(), 1)
	assert.Zero(t, s.logs.Len())
}

// damages visits the file with each bit of each page's first bytes flipped, which is where bbolt has its counts and
// offsets; and then cut short, or with a few bits flipped, at random.
func damages(whole []byte, visit func(damaged []byte)) {
	flipped := func(bits ...int) []byte {
		damaged := slices.Clone(whole)
		for _, bit := range bits {
			damaged[bit/8] ^= 1 << (bit % 8)
		}
		return damaged
	}
	for page := 0; page < len(whole); page += os.Getpagesize() {
		if header, _ := readAt[boltPage](whole, uint64(page)); page == 0 || header.ID == uint64(page/os.Getpagesize()) {
			for bit := range 8 * (boltHeaderSize + boltElementSize) {
				visit(flipped(8*page + bit))
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		visit(whole[:1+random.IntN(len(whole)-1)])
		visit(flipped(random.IntN(8*len(whole)), random.IntN(8*len(whole))))
	}
}

func TestAnyDamageCostsAtMostTheValuesAndLittleMemory(t *testing.T) {
	for name, writer := range map[string]extension.Factory{"ours": ours, "contrib's": contribs} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			stored, whole := s.fill(writer, 6, 700)
			setAside := 0
			damages(whole, func(damaged []byte) {
				require.NoError(t, os.WriteFile(s.path(), damaged, 0o600))
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				client := s.open(ours)
				value := s.get(client, "cluster/0")
				runtime.ReadMemStats(&after)
				require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4<<20))

				if warnings := s.logs.TakeAll(); len(warnings) > 0 {
					setAside++
					require.Len(t, warnings, 1)
					require.Nil(t, value)
					require.Equal(t, damaged, s.content(s.path()+damagedSuffix))
				} else if name == "ours" {
					require.Equal(t, stored["cluster/0"], value)
				}
				require.NoError(t, client.Close(t.Context()))
			})
			assert.Greater(t, setAside, 100)
		})
	}
}
