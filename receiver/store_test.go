package receiver_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"maps"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/receiver"
)

// A disk is a storage extension, the client that it gives, and a host that has it.
type disk struct {
	component.StartFunc
	component.ShutdownFunc
	storage.Client

	mu     sync.Mutex
	values map[string][]byte
	full   bool
	open   func() error
}

var diskID = component.MustNewID("disk")

func (d *disk) GetExtensions() map[component.ID]component.Component {
	return map[component.ID]component.Component{diskID: d}
}

func (d *disk) GetClient(context.Context, component.Kind, component.ID, string) (storage.Client, error) {
	return d, d.open()
}

func (d *disk) Close(context.Context) error { return nil }

func (d *disk) Batch(_ context.Context, operations ...*storage.Operation) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, op := range operations {
		switch {
		case op.Type == storage.Get:
			op.Value = d.values[op.Key]
		case d.full:
			return syscall.ENOSPC
		default:
			d.values[op.Key] = op.Value
		}
	}
	return nil
}

// stateKey returns the key of the one cluster that was saved.
func (d *disk) stateKey() string { return "cluster/" + string(d.values["last_cluster"]) }

// pagedStage has a prompt consumer, at the default settings, that has just been paged for.
func pagedStage(t *testing.T) (*stage, *disk) {
	s, d := newStage(t), &disk{values: map[string][]byte{}, open: func() error { return nil }}
	s.host, s.settings.Storage = d, &diskID
	s.settings.Selection.Default.LearnTarget, s.settings.Selection.Default.LearnWindow = true, true
	s.topic("orders", 0)
	m := s.join("billing", "orders")
	s.everyInterval(time.Minute+interval, func() {
		s.flow("orders", 0, 10, interval)
		m.commit(10*s.seconds() - 5)
		s.scrape().has("severity", values{"billing": 0})
	})
	m.Leave(t)
	s.everyInterval(stallAfter*3/2, func() { s.scrape() })
	s.last.has("incident", values{"billing/stuck/2/members_gone": 1})
	return s, d
}

func (s *stage) warnings() []string {
	var messages []string
	for _, entry := range s.logs.FilterLevelExact(zap.WarnLevel).All() {
		messages = append(messages, entry.Message)
	}
	return messages
}

func TestAPageIsSavedInTheScrapeThatOpensIt(t *testing.T) {
	s, _ := pagedStage(t)
	restarted := s.anotherReceiver() // the first was never shut down, as if it had been killed
	r := restarted.after(5 * time.Minute)
	r.has("incident", values{"billing/stuck/2/members_gone": 1})
	r.has("commit_period", s.last.live["commit_period"])
	require.Empty(t, restarted.warnings(), "the incident does not open again")
}

func zipped(t *testing.T, text string) []byte {
	var value bytes.Buffer
	zipper := gzip.NewWriter(&value)
	_, err := zipper.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, zipper.Close())
	return value.Bytes()
}

func TestAStoreThatCannotBeUsedIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(d *disk, value []byte) []byte
		says  string
	}{
		"a flipped bit": {func(_ *disk, v []byte) []byte { v[len(v)/2] ^= 1; return v }, "damaged"},
		"cut short":     {func(_ *disk, v []byte) []byte { return v[:len(v)-3] }, "damaged"},
		"other JSON":    {func(*disk, []byte) []byte { return zipped(t, `{"version": 1, "groups": 7}`) }, "damaged"},
		"newer":         {func(*disk, []byte) []byte { return zipped(t, `{"version": 2, "groups": 7}`) }, "newer release"},
		"locked":        {func(d *disk, v []byte) []byte { d.open = func() error { return syscall.EWOULDBLOCK }; return v }, "another collector"},
		"a panic":       {func(d *disk, v []byte) []byte { d.open = func() error { panic("bad page") }; return v }, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			s, d := pagedStage(t)
			d.values[d.stateKey()] = c.spoil(d, slices.Clone(d.values[d.stateKey()]))
			before := maps.Clone(d.values)

			restarted := s.anotherReceiver()
			restarted.everyInterval(10*time.Minute, func() {
				r := restarted.scrape()
				r.has("lag", values{"billing/orders/0": 5})
				r.lacks("incident")
			})
			require.NoError(t, restarted.scraper.Shutdown(t.Context()))
			require.Len(t, restarted.warnings(), 1)
			require.Contains(t, restarted.logs.FilterLevelExact(zap.WarnLevel).All()[0].ContextMap()["error"], c.says)
			require.Equal(t, before, d.values)
		})
	}
}

func TestAnotherClustersStoreIsKept(t *testing.T) {
	s, d := pagedStage(t)
	theirs := d.values[d.stateKey()]
	d.values = map[string][]byte{"cluster/other": theirs, "last_cluster": []byte("other")}

	restarted := s.anotherReceiver()
	restarted.after(interval).lacks("incident")
	restarted.after(interval)
	require.Len(t, restarted.warnings(), 1)
	require.Contains(t, restarted.warnings()[0], "another cluster")
	require.Equal(t, theirs, d.values["cluster/other"])
	require.Len(t, d.values, 3)
}

func TestAFullDiskCostsNoScrape(t *testing.T) {
	s, d := pagedStage(t)
	d.full = true
	restarted := s.anotherReceiver()
	restarted.after(interval).has("severity", values{"billing": 2})
	s.commit("billing", "orders", 750)
	restarted.everyInterval(2*time.Minute, func() { restarted.scrape() })
	restarted.last.has("severity", values{"billing": 0})
	require.Len(t, restarted.warnings(), 1)
	require.Contains(t, restarted.warnings()[0], "Cannot write to the store")
}

func TestStorageMustNameAStorageExtension(t *testing.T) {
	s := newStage(t)
	s.settings.Storage = new(component.MustNewID("file_storage"))
	err := receiver.NewScraper(receivertest.NewNopSettings(metadata.Type), s.settings).Start(t.Context(), &disk{})
	require.ErrorContains(t, err, `storage: there is no extension "file_storage"`)
}
