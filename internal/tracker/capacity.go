package tracker

import "time"

// A Capacity is how many records a second one member can read. A member that keeps up reads only what is produced,
// which gives a lower bound. Only a late one shows the capacity.
type Capacity struct {
	Rate float64 `json:"rate"` // Measured, or what has been kept up with since
	Best float64 `json:"best"` // the most that was ever kept up with

	Measured float64       `json:"measured"` // on a late member; 0 before that, and once it has been well exceeded
	Age      time.Duration `json:"age"`      // since it was last measured
	Held     time.Duration `json:"held"`     // from the first to the last time that it was measured at about this value
}

// alike is the factor within which two rates confirm each other.
const alike = 1.25

func (c *Capacity) learn(elapsed time.Duration, consumers []*Consumer) {
	var sum, count, keptUp float64
	for _, m := range consumers {
		if !m.Late() {
			keptUp = max(keptUp, m.keptUpWith())
		} else if consumed, _, measured := m.Saturated(); measured {
			sum, count = sum+consumed, count+1
		}
	}
	if c.Age += elapsed; count > 0 {
		measured := sum / count
		if c.Held += c.Age; !within(alike, measured, c.Measured) {
			c.Held = 0
		}
		c.Rate, c.Measured, c.Age = measured, measured, 0
	}
	c.Rate, c.Best = max(c.Rate, keptUp), max(c.Best, keptUp)
	if c.Rate > alike*c.Measured {
		c.Measured = 0
	}
}

// Trusted reports whether the capacity is still believed. A member that gets faster leaves no trace while the group keeps
// up, so belief has to end. It ends soon if the capacity may be a slow dependency's, and later each time it is confirmed.
func (c Capacity) Trusted(stallAfter time.Duration) bool {
	least := 6 * time.Hour
	if c.Best == 0 || c.Best > alike*c.Measured {
		least = 5 * stallAfter
	}
	return c.Measured > 0 && c.Age < min(max(c.Held, least), 24*time.Hour)
}
