package receiver

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	storeDeadline = 5 * time.Second        // after which a store that has not answered counts as failing
	reopenAfter   = 250 * time.Millisecond // a store is usually locked only while two collectors overlap
)

// A storeWorker does all of a store's I/O, in a goroutine of its own. What fails stays to do, and is tried again when
// it is next asked. It makes one call at a time, so a disk that hangs takes one goroutine, and writes stay in order.
type storeWorker struct {
	client  storeClient
	wake    chan struct{}
	stopped chan struct{}

	mu      sync.Mutex
	work    storeWork
	changed chan struct{} // closed and replaced when the worker changes the work
}

// storeWork is what a worker shares with the scrapes.
type storeWork struct {
	toLoad lag.Maybe[string] // a cluster's id
	loaded *memory           // of that cluster, until it is taken
	toSave *encodedMemory

	asked, tried int   // the number of the last request, and of the last that has had an attempt
	fault        error // of the last attempt
}

func startStoreWorker(client storeClient) *storeWorker {
	w := &storeWorker{client: client, wake: make(chan struct{}, 1), stopped: make(chan struct{}), changed: make(chan struct{})}
	go w.run()
	return w
}

// with gives access to the work.
func (w *storeWorker) with(use func(*storeWork)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	use(&w.work)
}

// ask changes the work, and has all of it tried.
func (w *storeWorker) ask(change func(*storeWork)) {
	w.with(func(work *storeWork) { change(work); work.asked++ })
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// await returns when the work is done, or after that long.
func (w *storeWorker) await(longest time.Duration, done func(storeWork) bool) {
	for limit := time.After(longest); ; {
		w.mu.Lock()
		work, changed := w.work, w.changed
		w.mu.Unlock()
		if done(work) {
			return
		}
		select {
		case <-changed:
		case <-limit:
			return
		}
	}
}

// stop has the store closed after what was asked, and reports whether that took less than the time given.
func (w *storeWorker) stop(longest time.Duration) bool {
	close(w.wake)
	select {
	case <-w.stopped:
		return true
	case <-time.After(longest):
		return false
	}
}

func (w *storeWorker) run() {
	defer close(w.stopped)
	for running := true; running; {
		w.attempt()
		var reopen <-chan time.Time
		if w.client.client == nil {
			reopen = time.After(reopenAfter)
		}
		select {
		case _, running = <-w.wake:
		case <-reopen:
		}
	}
	if err := guarded(w.client.close); err != nil {
		w.client.logger.Warn("Cannot close the store", zap.Error(err))
	}
}

func (w *storeWorker) attempt() {
	var before storeWork
	w.with(func(work *storeWork) { before = *work })
	ended := false
	defer time.AfterFunc(storeDeadline, func() {
		w.announce(func(*storeWork) {
			if !ended {
				w.setFault(fmt.Errorf("it has not answered for %s", storeDeadline))
			}
		})
	}).Stop()

	err := guarded(func(ctx context.Context) error {
		if err := w.client.open(ctx); err != nil {
			return err
		}
		return errors.Join(w.save(ctx, before.toSave), w.load(ctx, before.toLoad))
	})
	w.announce(func(work *storeWork) {
		ended, work.tried = true, before.asked
		w.setFault(err)
	})
}

func (w *storeWorker) save(ctx context.Context, toSave *encodedMemory) error {
	if toSave == nil {
		return nil
	}
	err := w.client.save(ctx, toSave)
	w.with(func(work *storeWork) {
		if err == nil && work.toSave == toSave {
			work.toSave = nil
		}
	})
	return err
}

func (w *storeWorker) load(ctx context.Context, toLoad lag.Maybe[string]) error {
	cluster, wanted := toLoad.Get()
	if !wanted {
		return nil
	}
	loaded, err := w.client.load(ctx, cluster)
	w.with(func(work *storeWork) {
		if err == nil && work.toLoad == toLoad {
			work.toLoad, work.loaded = lag.Maybe[string]{}, &loaded
		}
	})
	return err
}

// announce changes the work, and wakes those who wait for it.
func (w *storeWorker) announce(change func(*storeWork)) {
	w.with(func(work *storeWork) {
		change(work)
		close(w.changed)
		w.changed = make(chan struct{})
	})
}

// setFault logs only the start and the end of a failure. The caller holds the lock.
func (w *storeWorker) setFault(err error) {
	switch was := w.work.fault; {
	case err != nil && was == nil:
		w.client.logger.Warn("Running without the store until it works; a restart would forget what is learned meanwhile", zap.Error(err))
	case err == nil && was != nil:
		w.client.logger.Info("The store works again")
	}
	w.work.fault = err
}

// guarded gives a call its deadline, and turns a panic into an error. In a collector that is built with contrib's own
// file_storage, that is how a damaged file shows.
func guarded(call func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), storeDeadline)
	defer cancel()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("its extension panicked: %v", p)
		}
	}()
	return call(ctx)
}
