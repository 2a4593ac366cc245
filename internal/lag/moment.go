package lag

import "time"

// A Moment is one reading of two clocks. Every window and rate is measured on Monotonic, so that a step of the wall
// clock moves none of them. Wall serves only to read record timestamps and to stamp points.
type Moment struct {
	Wall      time.Time
	Monotonic time.Duration
}

// Add returns the moment d later on both clocks.
func (m Moment) Add(d time.Duration) Moment { return Moment{m.Wall.Add(d), m.Monotonic + d} }

// A Clock tells the time. It must be safe for concurrent use.
type Clock func() Moment
