package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Load is the flow of records through a partition of a group that scales on rates.
// A scrape that cannot read the partition leaves its rates as they were.
type Load struct {
	Strain     Strain
	Readable   int64 // the part of the backlog that a consumer could work on
	OverTarget bool  // its time lag is
	Queued     bool  // it is late, or its owner is late with another: many clients read one partition at a time

	LatestRate, AveragedRate float64 // records produced a second
	AveragedOver, QuietFor   time.Duration

	seen          bool
	at            time.Duration
	position, end int64
	jumped        bool // the offsets cannot be compared with those of the scrape before
}

// A Strain is what a partition says about the size of its group.
type Strain int

// The strains.
const (
	Unclear Strain = iota // unknown, or above the target but neither late nor halted yet
	Calm
	Strained   // not late yet, but the commit that it just made left records that had waited a while
	Overloaded // it is late
	Halted     // above the target, with a commit that has stood still for as long
)

// ScalesOnRates reports whether the group asks for a replica count, and has no lag_per_replica.
func (g *Group) ScalesOnRates() bool {
	scaling, scales := g.Policy.Scaling.Get()
	return scales && !scaling.LagPerReplica.IsKnown()
}

// Readable is the part of the backlog that a consumer could work on.
func (r Row) Readable() int64 {
	if r.Blocked() || r.CaughtUp(r.Unread()) {
		return 0
	}
	return r.Unread()
}

func (g *Group) observeLoad(now, elapsed time.Duration) {
	window := g.Policy.StallAfter / 3
	for row := range g.Rows() {
		if row.Topic.Left() {
			row.Load = nil
			continue
		}
		if row.Load == nil {
			row.Load = &Load{}
		}
		row.Load.observe(now, window, row)
	}
	g.observeConsumers(now, window)
	g.Capacity.learn(elapsed, g.Consumers)
	g.observeGain()
}

func (l *Load) observe(now, window time.Duration, row Row) {
	backlog, known := row.Backlog().Get()
	if !known {
		l.Strain, l.Readable, l.Queued, l.jumped = Unclear, 0, false, true
		return
	}
	span := now - l.at
	if l.QuietFor += span; !l.seen || backlog.End != l.end {
		l.QuietFor = 0
	}
	if l.seen && span > 0 && backlog.End >= l.end {
		l.LatestRate = float64(backlog.End-l.end) / span.Seconds()
		l.AveragedOver = min(l.AveragedOver+span, max(window, span))
		l.AveragedRate += (l.LatestRate - l.AveragedRate) * span.Seconds() / l.AveragedOver.Seconds()
	}
	deleted := backlog.From > l.position && (!row.Moved || backlog.Lost > 0 && row.Loss.Ago == 0)
	l.jumped = !l.seen || backlog.From < l.position || backlog.End < l.end || deleted
	l.seen, l.at, l.position, l.end = true, now, backlog.From, backlog.End

	target := row.Group.Policy.DelayTarget
	timeLag, timed := row.TimeLag.Get()
	l.Readable, l.OverTarget = row.Readable(), timed && timeLag > row.Topic.DelayTarget
	switch {
	case l.Readable == 0:
		l.Strain = Calm
	case l.OverTarget && now-row.movedAt >= row.Topic.DelayTarget:
		l.Strain = Halted
	case row.Late:
		l.Strain = Overloaded
	case !timed || l.OverTarget:
		l.Strain = Unclear
	case row.Moved && timeLag > lag.Tolerance(target, timeLag):
		l.Strain = Strained
	default:
		l.Strain = Calm
	}
	l.Queued = l.Strain == Overloaded
}
