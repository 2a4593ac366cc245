package receiver

import (
	"time"

	"go.opentelemetry.io/collector/component"
	otelreceiver "go.opentelemetry.io/collector/receiver"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A store keeps an engine's state in a storage extension. It is memory, never a need: this is the scrapes' side of it,
// which leaves all I/O to a worker. With no extension it keeps nothing.
type store struct {
	logger      *zap.Logger
	clock       lag.Clock
	firstWait   time.Duration // of the scrape that reaches a cluster, for what is stored of it
	longestRest time.Duration // between two saves
	worker      *storeWorker  // nil with no extension

	cluster  string
	since    time.Time // the cluster was first watched; zero until it is reached
	recalled bool      // the engine has what was stored, so saving loses nothing
	nextSave time.Time
}

func newStore(logger *zap.Logger, s Settings) *store {
	return &store{
		logger: logger, clock: s.Clock,
		firstWait: min(4*time.Second, s.Timeout/3), longestRest: min(time.Minute, s.Selection.Default.StallAfter/3),
	}
}

func (s *store) start(set otelreceiver.Settings, settings Settings, host component.Host) error {
	if settings.Storage == nil {
		return nil
	}
	extension, err := findStorage(*settings.Storage, host)
	if err == nil {
		s.worker = startStoreWorker(storeClient{logger: s.logger, extension: extension, receiver: set.ID, shard: settings.Selection.Shard.Index})
	}
	return err
}

// recall returns what was saved for a cluster that has just been reached. If that is slow to come, it is left to take.
func (s *store) recall(cluster string) engine.State {
	s.cluster, s.since, s.recalled = cluster, s.clock().Wall, false
	if s.worker != nil {
		s.worker.ask(func(work *storeWork) { work.toLoad, work.loaded = lag.Known(cluster), nil })
		s.worker.await(s.firstWait, func(work storeWork) bool { return work.loaded != nil })
	}
	state, _ := s.take()
	return state
}

// take returns the saved state once, when it has been loaded. The caller must give it to the engine.
func (s *store) take() (engine.State, bool) {
	var loaded *memory
	if s.worker != nil {
		s.worker.with(func(work *storeWork) { loaded, work.loaded = work.loaded, nil })
	}
	if loaded == nil {
		return engine.State{}, false
	}
	if s.recalled = true; !loaded.since.IsZero() && loaded.since.Before(s.since) {
		s.since = loaded.since
	}
	return loaded.state, true
}

// save is called after every scrape, and also has what failed tried again. It saves the state at once if that is
// urgent. Otherwise encoding takes a small share of the time, but is never put off for long.
func (s *store) save(encode func() ([]byte, error), urgent bool) {
	if s.worker == nil {
		return
	}
	began := time.Now()
	if !s.recalled || !urgent && began.Before(s.nextSave) {
		s.worker.ask(func(*storeWork) {})
		return
	}
	encoded, err := encode()
	if err != nil {
		s.logger.Error("Cannot encode what is to be stored", zap.Error(err))
		return
	}
	const restFactor = 500
	s.nextSave = began.Add(min(restFactor*time.Since(began), s.longestRest))
	s.worker.ask(func(work *storeWork) { work.toSave = &encodedMemory{s.cluster, encoded, s.since} })
}

// awaitSave waits briefly for a save that is under way, unless the store is failing. Any goroutine may call it.
func (s *store) awaitSave() {
	if s.worker != nil {
		s.worker.await(time.Second, func(work storeWork) bool { return work.toSave == nil || work.fault != nil })
	}
}

// describe adds the store to a report. One that fails makes a warning of the receiver's own severity.
func (s *store) describe(report *lag.Report) {
	report.History = lag.KnownIf(max(s.clock().Wall.Sub(s.since), 0), !s.since.IsZero())
	if report.HasStore = s.worker != nil; !report.HasStore {
		return
	}
	s.worker.with(func(work *storeWork) {
		if work.fault != nil {
			report.StoreFault, report.Severity = work.fault.Error(), max(report.Severity, lag.Warning)
		}
	})
}

// stop saves once more, but does not wait long for it.
func (s *store) stop(encode func() ([]byte, error)) {
	s.save(encode, true)
	if s.worker != nil && !s.worker.stop(lastChance) {
		s.logger.Info("Stopping without waiting for the store")
	}
	s.worker = nil
}
