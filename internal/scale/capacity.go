package scale

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A capacity is how many records a second one member can read. A member that keeps up reads only what is produced,
// which gives a lower bound. Only a late one shows the capacity.
type capacity struct {
	rate float64 // flatOut, or what has been kept up with since
	best float64 // the most that was ever kept up with

	flatOut     float64       // the capacity as last measured; 0 before that, and once it has been well exceeded
	first, last time.Duration // when the capacity was measured at about this value
}

// alike is the factor within which two rates confirm each other.
const alike = 1.25

func (c *capacity) learn(now time.Duration, members assignment) {
	var sum, count, keptUp float64
	for _, m := range members {
		if !m.late() {
			keptUp = max(keptUp, m.keptUpWith())
		} else if consumed, _, measured := m.flatOut(); measured {
			sum, count = sum+consumed, count+1
		}
	}
	if count > 0 {
		measured := sum / count
		if !within(alike, measured, c.flatOut) {
			c.first = now
		}
		c.rate, c.flatOut, c.last = measured, measured, now
	}
	c.rate, c.best = max(c.rate, keptUp), max(c.best, keptUp)
	if c.rate > alike*c.flatOut {
		c.flatOut = 0
	}
}

// trusted reports whether the capacity is still believed. A member that gets faster leaves no trace while the group keeps
// up, so belief has to end. It ends soon if the capacity may be a slow dependency's, and later each time it is confirmed.
func (c *capacity) trusted(now time.Duration, policy lag.Policy) bool {
	least := 6 * time.Hour
	if c.best == 0 || c.best > alike*c.flatOut {
		least = 5 * policy.StallAfter
	}
	return c.flatOut > 0 && now-c.last < min(max(c.last-c.first, least), 24*time.Hour)
}
