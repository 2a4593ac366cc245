// Package settings holds what the probe's options set. It is a package of its own so that the integration tests can
// reach the fields that have no public option.
package settings

import (
	"context"
	"sync"
	"time"
)

// Settings tune a probe.
type Settings struct {
	Window           time.Duration
	IgnoreReadErrors bool

	Now func() time.Time
	// Schedule calls poll whenever Kafka is to be read, until the context ends.
	Schedule func(ctx context.Context, poll Poll)
}

// A Poll reads Kafka once. It returns before the partitions' leaders have answered, and adds each to the wait group.
type Poll func(ctx context.Context, leaders *sync.WaitGroup)
