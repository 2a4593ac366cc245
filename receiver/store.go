package receiver

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
)

// The stored format. Each cluster has the key clusterPrefix + its id, whose value is gzipped JSON: an object with
// "version" and the fields of [engine.State]. lastClusterKey holds the id of the cluster that was saved last.
const (
	clusterPrefix  = "cluster/"
	lastClusterKey = "last_cluster"
)

// A store keeps an engine's state in a storage extension. It is memory, never a need: whatever goes wrong with it is
// logged once, and the scrapes go on. The zero store keeps nothing.
type store struct {
	logger      *zap.Logger
	extension   storage.Extension
	receiver    component.ID
	longestRest time.Duration // between two saves

	client   storage.Client
	cluster  string
	writable bool // nothing is stored for the cluster, or it could be read
	failing  bool
	nextSave time.Time
}

// findStorage must wait for Start, since extensions are not known before.
func findStorage(id component.ID, host component.Host) (storage.Extension, error) {
	extension, exists := host.GetExtensions()[id]
	if !exists {
		return nil, fmt.Errorf("storage: there is no extension %q: define it under extensions, and list it in service.extensions", id)
	}
	found, stores := extension.(storage.Extension)
	if !stores {
		return nil, fmt.Errorf("storage: the extension %q stores nothing: name one that does, such as file_storage", id)
	}
	return found, nil
}

// recall returns what was saved for a cluster. A store that cannot be read is left as it is, and is not written to.
func (s *store) recall(cluster string) engine.State {
	var state engine.State
	if s.extension == nil {
		return state
	}
	err := guarded(func(ctx context.Context) (err error) {
		if s.client == nil {
			if s.client, err = s.extension.GetClient(ctx, component.KindReceiver, s.receiver, ""); err != nil {
				s.client = nil
				return fmt.Errorf("cannot open it, perhaps because it is damaged or another collector has it: %w", err)
			}
		}
		value, last := storage.GetOperation(clusterPrefix+cluster), storage.GetOperation(lastClusterKey)
		if err := s.client.Batch(ctx, value, last); err != nil {
			return err
		}
		if value.Value != nil {
			state, err = decodeState(value.Value)
		} else if last.Value != nil && !s.writable {
			s.logger.Warn("The store is of another cluster, so this one starts without a memory; what is stored of the other is kept",
				zap.ByteString("stored_cluster_id", last.Value), zap.String("cluster_id", cluster))
		}
		return err
	})
	if s.cluster, s.writable = cluster, err == nil; err != nil {
		s.logger.Warn("Starting without the store, which is left as it is; nothing will be saved. To start afresh, delete it", zap.Error(err))
	}
	return state
}

// save writes the state at once if it is urgent. Otherwise saving takes a small share of the time, but is never put off for long.
func (s *store) save(state func() engine.State, urgent bool) {
	began := time.Now()
	if !s.writable || !urgent && began.Before(s.nextSave) {
		return
	}
	err := guarded(func(ctx context.Context) error {
		value, err := encodeState(state())
		if err != nil {
			return err
		}
		return s.client.Batch(ctx, storage.SetOperation(clusterPrefix+s.cluster, value), storage.SetOperation(lastClusterKey, []byte(s.cluster)))
	})
	const restFactor = 500
	s.nextSave = began.Add(min(restFactor*time.Since(began), s.longestRest))
	switch {
	case err != nil && !s.failing:
		s.logger.Warn("Cannot write to the store, so a restart would forget what is learned from now on", zap.Error(err))
	case err == nil && s.failing:
		s.logger.Info("The store can be written to again")
	}
	s.failing = err != nil
}

func (s *store) close() error {
	if s.client == nil {
		return nil
	}
	return guarded(s.client.Close)
}

// guarded turns a panic into an error. file_storage maps its file into memory, and faults on one that was cut short.
func guarded(work func(context.Context) error) (err error) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("it is damaged: %v", p)
		}
	}()
	return work(ctx)
}
