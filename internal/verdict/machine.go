package verdict

import "time"

// A Phase is where an [Alarm] stands.
type Phase uint8

// The phases. Their numbers are stored.
const (
	Inactive Phase = iota
	Pending        // the trouble is there, and has yet to last
	Open
	Closing // the trouble is gone, and has yet to stay away
)

// An Alarm is the one machine that every kind of incident goes through. The zero Alarm is inactive.
type Alarm struct {
	Phase Phase         `json:"phase"`
	For   time.Duration `json:"for,omitzero"` // in that phase
}

// A Condition is what one scrape found of one kind of trouble.
type Condition struct {
	Present               bool // it would open an alarm
	Holds                 bool // too little to open one, and enough to keep one open
	Unknown               bool // it cannot be told, so the alarm stays as it is
	OpenAfter, CloseAfter time.Duration
}

// Next returns the alarm after one more scrape.
func (a Alarm) Next(c Condition, elapsed time.Duration) Alarm {
	next := Inactive
	switch {
	case a.IsOpen() && (c.Present || c.Holds):
		next = Open
	case c.Present:
		next = Pending
	case c.Unknown:
		return a
	case a.IsOpen():
		next = Closing
	}
	switch {
	case next == Closing && a.Phase == Open: // the trouble was last seen a scrape ago
		a = Alarm{Closing, elapsed}
	case next != a.Phase:
		a = Alarm{Phase: next}
	case next != Open:
		a.For += elapsed
	}
	switch {
	case a.Phase == Pending && a.For >= c.OpenAfter:
		return Alarm{Phase: Open}
	case a.Phase == Closing && a.For >= c.CloseAfter, a.Phase == Inactive:
		return Alarm{}
	}
	return a
}

// IsOpen reports whether the alarm is open, or has yet to close.
func (a Alarm) IsOpen() bool { return a.Phase >= Open }
