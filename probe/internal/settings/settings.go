// Package settings holds what the probe's options set. It is a package of its own so that the integration tests can
// reach the fields that have no public option.
package settings

import "time"

// Settings tune a probe.
type Settings struct {
	Window           time.Duration
	IgnoreReadErrors bool

	Now func() time.Time
	// Looks, if set, takes the place of the timer. Each channel received starts a look, and is closed when that is over.
	Looks <-chan chan struct{}
}
