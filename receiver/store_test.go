package receiver_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/receiver"
)

// A disk is a storage extension, and a host that has it. Each name has keys of its own.
type disk struct {
	component.StartFunc
	component.ShutdownFunc

	mu                 sync.Mutex
	values             map[string][]byte
	onOpen, onAnyBatch func() error
	full               bool
}

type diskClient struct {
	storage.Client
	disk *disk
	name string
}

var diskID = component.MustNewID("disk")

func works() error { return nil }

func (d *disk) GetExtensions() map[component.ID]component.Component {
	return map[component.ID]component.Component{diskID: d}
}

func (d *disk) change(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
}

func (d *disk) contents() (values map[string][]byte) {
	d.change(func() { values = maps.Clone(d.values) })
	return values
}

func (d *disk) GetClient(_ context.Context, _ component.Kind, _ component.ID, name string) (storage.Client, error) {
	var open func() error
	d.change(func() { open = d.onOpen })
	return diskClient{disk: d, name: name}, open()
}

func (diskClient) Close(context.Context) error { return nil }

func (c diskClient) Batch(_ context.Context, operations ...*storage.Operation) (err error) {
	var begin func() error
	c.disk.change(func() { begin = c.disk.onAnyBatch })
	if err := begin(); err != nil {
		return err
	}
	c.disk.change(func() {
		for _, op := range operations {
			switch {
			case op.Type == storage.Get:
				op.Value = c.disk.values[c.name+op.Key]
			case c.disk.full:
				err = syscall.ENOSPC
			case op.Type == storage.Delete:
				delete(c.disk.values, c.name+op.Key)
			default:
				c.disk.values[c.name+op.Key] = op.Value
			}
		}
	})
	return err
}

// stateKey returns the key of the one cluster that was saved.
func (d *disk) stateKey() string { return "cluster/" + string(d.values["last_cluster"]) }

var thePage = values{"billing/stuck/2/members_gone": 1}

// stored scrapes after an interval, and lets the store do what that asked of it.
func (s *stage) stored() reading {
	s.Helper()
	defer func() { s.scraper.AwaitStore() }()
	return s.after(interval)
}

func (s *stage) shutDown() { require.NoError(s, s.scraper.Shutdown(s.Context())) }

// pagedStage has a prompt consumer, at the default settings, that has just been paged for.
func pagedStage(t *testing.T) (*stage, *disk) {
	s, d := newStage(t), &disk{values: map[string][]byte{}, onOpen: works, onAnyBatch: works}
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
	s.last.has("incident", thePage)
	s.scraper.AwaitStore()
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
	r.has("incident", thePage)
	r.has("kafka.lag.store.up", values{"": 1})
	r.has("kafka.lag.history", values{"": (s.elapsed() - interval).Seconds()})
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

// storeWarnings leaves out those of incidents.
func (s *stage) storeWarnings() []string {
	return slices.DeleteFunc(s.warnings(), func(message string) bool { return !strings.Contains(message, "store") })
}

func (r reading) hasStore(up float64) {
	r.Helper()
	r.has("kafka.lag.store.up", values{"": up})
	r.has("kafka.lag.severity", values{"": 1 - up})
}

func TestADamagedStateIsSetAsideAndANewOneBegun(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(value []byte) []byte{
		"a flipped bit": func(v []byte) []byte { v[len(v)/2] ^= 1; return v },
		"cut short":     func(v []byte) []byte { return v[:len(v)-3] },
		"other JSON":    func([]byte) []byte { return zipped(t, `{"version": 1, "groups": 7}`) },
	} {
		t.Run(name, func(t *testing.T) {
			s, d := pagedStage(t)
			damaged := spoil(slices.Clone(d.values[d.stateKey()]))
			d.values[d.stateKey()] = damaged

			for _, warnings := range [][]string{{"The store is damaged, so a new one is begun"}, nil} {
				restarted := s.anotherReceiver()
				restarted.stored().has("lag", values{"billing/orders/0": 5})
				restarted.stored().hasStore(1)
				restarted.shutDown()
				require.ElementsMatch(t, warnings, restarted.storeWarnings())
			}
			require.Equal(t, damaged, d.values["damaged/"+string(d.values["last_cluster"])])
			require.NotEmpty(t, d.values[d.stateKey()])
		})
	}
}

func TestANewerReleasesStoreIsLeftAlone(t *testing.T) {
	s, d := pagedStage(t)
	d.values[d.stateKey()] = zipped(t, `{"version": 1000, "groups": 7}`)
	before := d.contents()

	restarted := s.anotherReceiver()
	restarted.settings.Timeout = 3 * time.Second
	for range 3 {
		restarted.stored().has("lag", values{"billing/orders/0": 5})
	}
	restarted.last.hasStore(0)
	restarted.shutDown()
	require.Len(t, restarted.storeWarnings(), 1)
	require.Contains(t, restarted.logs.FilterMessageSnippet("without the store").All()[0].ContextMap()["error"], "newer release")
	require.Equal(t, before, d.contents())
}

func TestAStoreThatComesLateIsTakenUpAndNotSavedOverMeanwhile(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(d *disk){
		"another collector has it": func(d *disk) { d.onOpen = func() error { return syscall.EWOULDBLOCK } },
		"it cannot be read":        func(d *disk) { d.onAnyBatch = func() error { return syscall.EIO } },
		"its extension panics":     func(d *disk) { d.onOpen = func() error { panic("bad page") } },
	} {
		t.Run(name, func(t *testing.T) {
			s, d := pagedStage(t)
			before := d.contents()
			d.change(func() { spoil(d) })
			restarted := s.anotherReceiver()
			restarted.settings.Timeout = 3 * time.Second
			restarted.stored().has("lag", values{"billing/orders/0": 5})
			restarted.stored().hasStore(0)

			d.change(func() { d.onOpen, d.onAnyBatch = works, works })
			require.Equal(t, before, d.contents())
			restarted.stored()
			r := restarted.stored()
			r.has("incident", thePage)
			r.has("commit_period", s.last.live["commit_period"])
			r.hasStore(1)
			restarted.shutDown()
			require.Len(t, restarted.storeWarnings(), 1)
			require.NotEqual(t, before, d.contents())
		})
	}
}

func TestADiskThatHangsHoldsUpNoScrapeAndNoShutdown(t *testing.T) {
	s, d := pagedStage(t)
	hung := make(chan struct{})
	defer close(hung)
	d.change(func() { d.onAnyBatch = func() error { <-hung; return nil } })

	restarted := s.anotherReceiver()
	restarted.settings.Timeout = 3 * time.Second
	restarted.after(interval).has("lag", values{"billing/orders/0": 5})
	restarted.shutDown()

	s.commit("billing", "orders", 750)
	s.everyInterval(2*time.Minute, func() { s.scrape() })
	s.last.has("severity", values{"billing": 0})
	s.shutDown()
}

func TestAnotherClustersStoreIsKept(t *testing.T) {
	s, d := pagedStage(t)
	theirs := d.values[d.stateKey()]
	d.values = map[string][]byte{"cluster/other": theirs, "last_cluster": []byte("other")}

	restarted := s.anotherReceiver()
	require.NotEqual(t, 2.0, restarted.stored().live["severity"]["billing"])
	restarted.shutDown()
	require.Len(t, restarted.storeWarnings(), 1)
	require.Contains(t, restarted.storeWarnings()[0], "another cluster")
	require.Equal(t, theirs, d.values["cluster/other"])
	require.NotEmpty(t, d.values[d.stateKey()])
}

func TestAFullDiskCostsNoScrapeAndIsWrittenOnceItHasRoom(t *testing.T) {
	s, d := pagedStage(t)
	d.full = true
	restarted := s.anotherReceiver()
	restarted.stored().has("severity", values{"billing": 2})
	s.commit("billing", "orders", 750)
	for range 2 * time.Minute / interval {
		restarted.stored().hasStore(0)
	}
	restarted.last.has("severity", values{"billing": 0})

	d.change(func() { d.full = false })
	restarted.stored()
	restarted.stored().hasStore(1)
	require.Len(t, restarted.storeWarnings(), 1)
	s.anotherReceiver().after(interval).lacks("incident")
}

func TestShardsThatShareAnExtensionKeepTheirOwn(t *testing.T) {
	s, _ := pagedStage(t)
	s.shutDown()
	// The group's shard is not the first, whose store is the lone receiver's.
	own := lag.Shard{Count: 2}
	for own.IndexOf(s.prefix+"billing") == 0 {
		own.Count++
	}
	own.Index = own.IndexOf(s.prefix + "billing")
	run := func(shard lag.Shard) reading {
		r := s.anotherReceiver()
		r.settings.Selection.Shard = shard
		defer r.shutDown()
		return r.stored()
	}
	for range 2 {
		run(own).has("incident", thePage)
		run(lag.Shard{Count: own.Count}).lacks("incident")
	}
}

func TestOneStartThatHidesAGroupForgetsNothingOfIt(t *testing.T) {
	t.Parallel()
	for name, hide := range map[string]func(*stage){
		"a wrong filter": func(s *stage) { s.settings.Selection.Groups.Match = s.pattern("biling") },
		"another shard count": func(s *stage) {
			for s.settings.Selection.Shard.Has(s.prefix + "billing") {
				s.settings.Selection.Shard.Count++
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := pagedStage(t)
			s.shutDown()
			mistaken := s.anotherReceiver()
			hide(mistaken)
			mistaken.stored().lacks("severity")
			mistaken.shutDown()

			r := s.anotherReceiver().after(interval)
			r.has("incident", thePage)
			r.has("commit_period", s.last.live["commit_period"])
		})
	}
}

func TestStorageMustNameAStorageExtension(t *testing.T) {
	s := newStage(t)
	s.settings.Storage = new(component.MustNewID("file_storage"))
	err := receiver.NewScraper(receivertest.NewNopSettings(metadata.Type), s.settings).Start(t.Context(), &disk{})
	require.ErrorContains(t, err, `storage: there is no extension "file_storage"`)
}
