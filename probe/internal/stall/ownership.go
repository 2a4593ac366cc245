package stall

import "time"

// An ownership is when a replica has held one partition. The partition's clocks run on the time owned, which is how the
// time between a revocation and the next assignment is left out of them.
type ownership struct {
	held        bool
	assignments int
	changed     time.Time
	before      time.Duration // owned up to the last revocation
}

func (t *ownership) begin(now time.Time) {
	t.held, t.changed = true, now
	t.assignments++
}

func (t *ownership) end(now time.Time) {
	t.before, t.held, t.changed = t.owned(now), false, now
}

func (t *ownership) owned(now time.Time) time.Duration {
	if !t.held {
		return t.before
	}
	return t.before + now.Sub(t.changed)
}

// A PollStart says when a poll at a partition began. An answer proves nothing about any later time, however late it comes.
type PollStart struct {
	poll       int
	assignment int
	held       bool
	owned      time.Duration
}

// An outage is a run of failures of one kind of read.
type outage struct {
	err         error
	first, last time.Duration
}

func (o *outage) note(s PollStart, err error) {
	if o.err == nil || err == nil {
		o.first = s.owned
	}
	o.err, o.last = err, s.owned
}

func (o *outage) lasted() time.Duration { return o.last - o.first }
