package receiver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/saved"
)

// The stored keys. A cluster's id follows each prefix.
const (
	statePrefix    = "cluster/"     // see saved.Encode
	sincePrefix    = "since/"       // when the cluster was first watched, in RFC 3339
	damagedPrefix  = "damaged/"     // the last state that could not be decoded
	lastClusterKey = "last_cluster" // the id of the cluster that was saved last
)

// A memory is what is stored of one cluster. It is zero if nothing is.
type memory struct {
	state engine.State
	since time.Time
}

// An encodedMemory is ready to be written.
type encodedMemory struct {
	cluster string
	state   []byte
	since   time.Time
}

// A storeClient reads and writes the receiver's keys in a storage extension. Its calls take as long as the extension's do.
type storeClient struct {
	logger    *zap.Logger
	extension storage.Extension
	receiver  component.ID
	shard     int

	client    storage.Client // nil until it is open
	hasLoaded bool
	ahead     decoded // until the first load
}

// A decoded is a stored state, with the bytes that it was read from.
type decoded struct {
	value []byte
	state engine.State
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

// open names the store after the shard, so that shards can share an extension. Shard 0 has that of a lone receiver.
func (c *storeClient) open(ctx context.Context) error {
	if c.client != nil {
		return nil
	}
	name := ""
	if c.shard > 0 {
		name = fmt.Sprint("shard-", c.shard)
	}
	client, err := c.extension.GetClient(ctx, component.KindReceiver, c.receiver, name)
	if err != nil {
		return fmt.Errorf("cannot open it: %w", err)
	}
	c.client = client
	c.readAhead(ctx)
	return nil
}

func (c *storeClient) close(ctx context.Context) error {
	if c.client == nil {
		return nil
	}
	return c.client.Close(ctx)
}

// readAhead decodes the state of the cluster that was saved last, while the first scrape has yet to tell which cluster
// this is. Any fault is left for load to find.
func (c *storeClient) readAhead(ctx context.Context) {
	last := storage.GetOperation(lastClusterKey)
	if c.client.Batch(ctx, last) != nil || last.Value == nil {
		return
	}
	if get := storage.GetOperation(statePrefix + string(last.Value)); c.client.Batch(ctx, get) == nil {
		if state, err := saved.Decode(get.Value); err == nil {
			c.ahead = decoded{get.Value, state}
		}
	}
}

// load sets a damaged state aside. One from a newer release is an error, so nothing is saved over it.
func (c *storeClient) load(ctx context.Context, cluster string) (loaded memory, err error) {
	state, since, last := storage.GetOperation(statePrefix+cluster), storage.GetOperation(sincePrefix+cluster), storage.GetOperation(lastClusterKey)
	if err := c.client.Batch(ctx, state, since, last); err != nil {
		return memory{}, fmt.Errorf("cannot read it: %w", err)
	}
	ahead := c.ahead
	if c.ahead = (decoded{}); state.Value == nil && c.shard > 0 {
		c.inherit(ctx, state, since)
	}
	if state.Value == nil {
		if last.Value != nil && string(last.Value) != cluster && !c.hasLoaded {
			c.logger.Warn("The store is of another cluster, so this one starts without a memory; what is stored of the other is kept",
				zap.ByteString("stored_cluster_id", last.Value), zap.String("cluster_id", cluster))
		}
		c.hasLoaded = true
		return memory{}, nil
	}

	if ahead.value != nil && bytes.Equal(ahead.value, state.Value) {
		loaded.state = ahead.state
	} else {
		loaded.state, err = saved.Decode(state.Value)
	}
	switch {
	case errors.Is(err, saved.ErrNewerFormat):
		return memory{}, err
	case err != nil:
		if err := c.client.Batch(ctx, storage.SetOperation(damagedPrefix+cluster, state.Value), storage.DeleteOperation(state.Key)); err != nil {
			return memory{}, fmt.Errorf("it is damaged, and cannot be set aside: %w", err)
		}
		c.logger.Warn("The store is damaged, so a new one is begun", zap.String("kept_as", damagedPrefix+cluster), zap.Error(err))
	default:
		loaded.since, _ = time.Parse(time.RFC3339, string(since.Value)) // without it, the history counts from now
	}
	c.hasLoaded = true
	return loaded, nil
}

// inherit has a shard with no store of its own read that of a lone receiver, which may know its groups. If that is in
// use or cannot be read, the shard starts with nothing.
func (c *storeClient) inherit(ctx context.Context, gets ...*storage.Operation) {
	if lone, err := c.extension.GetClient(ctx, component.KindReceiver, c.receiver, ""); err == nil {
		_ = lone.Batch(ctx, gets...)
		_ = lone.Close(ctx)
	}
}

func (c *storeClient) save(ctx context.Context, m *encodedMemory) error {
	err := c.client.Batch(ctx, storage.SetOperation(statePrefix+m.cluster, m.state),
		storage.SetOperation(sincePrefix+m.cluster, []byte(m.since.UTC().Format(time.RFC3339))), storage.SetOperation(lastClusterKey, []byte(m.cluster)))
	if err != nil {
		return fmt.Errorf("cannot write to it: %w", err)
	}
	return nil
}
