package history

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Capacity is how fast a group read while it had a backlog. One that keeps up reads only what is produced, which
// tells nothing of its limit.
type Capacity struct {
	Rate float64 // records a second
	At   int64   // when it was measured, in Unix seconds
}

const (
	shortestStretch = 6 * time.Second // and two steps from commit to commit, and two intervals
	fewestStretches = 4               // of a backlog that has not ended; a commit is seen up to an interval late
	mostStretches   = 16
)

// A push follows a group through one backlog.
type push struct {
	commits []int64       // of its partitions, when any last moved
	at      time.Duration // then
	begun   bool          // one has been seen to move, so that at is the time of a commit

	current   stretch
	stretches []stretch // the last
}

// A stretch is some steps in a row in which the group never ran out of work.
type stretch struct {
	records, largestStep int64
	length               time.Duration
	steps                int
}

func (s stretch) rate() float64 { return float64(s.records) / s.length.Seconds() }

// followPush believes what it measures once the backlog is seen to grow or to shrink. A consumer that holds each record
// for a while has a steady one, and reads at the pace of its traffic.
func (t *tally) followPush(g *lag.GroupReport, measured *sample, now lag.Moment, interval time.Duration) {
	if math.IsNaN(measured[TimeLag]) {
		if t.push != nil {
			t.push.commits = t.push.commits[:0]
		}
		return
	}
	waited, held := time.Duration(measured[TimeLag]*float64(time.Second)), g.Habit.Delay.Or(0)*5/4
	switch {
	case waited <= held+interval:
		if t.push != nil && waited <= interval {
			t.capacity.take(t.push.stretches, now.Wall)
		}
		t.push = nil
		return
	case t.push != nil:
	case waited <= held+2*interval+min(g.Habit.Period.Or(0), time.Minute): // its next commit is not yet due
		return
	default:
		t.push = new(push)
	}
	if !t.push.step(g, now.Monotonic, held, interval) || len(t.push.stretches) < fewestStretches {
		return
	}
	const clearly = 1.03
	read, produced := t.push.stretches[len(t.push.stretches)-1].rate(), measured[ProduceRate]
	if g.Status == lag.CatchingUp && read > clearly*produced || g.Status == lag.FallingBehind && clearly*read < produced {
		t.capacity.take(t.push.stretches, now.Wall)
	}
}

// step takes in the commits, and reports whether that completes a stretch. A step counts if most of its records came
// from partitions on which work was waiting all along.
func (p *push) step(g *lag.GroupReport, now, held, interval time.Duration) (complete bool) {
	var (
		read, pushed  int64
		moved, jumped bool
		n, had        = 0, len(p.commits)
	)
	for t := range g.Topics {
		for partition := range g.Topics[t].Partitions.All() {
			commit := partition.Commit.Or(-1)
			if n == len(p.commits) {
				p.commits = append(p.commits, commit)
			}
			if advance := commit - p.commits[n]; advance != 0 {
				moved, jumped = true, jumped || advance < 0 || p.commits[n] < 0 || partition.Status == lag.DataLost
				if read += advance; partition.TimeLag.Or(0) > held+now-p.at {
					pushed += advance
				}
			}
			p.commits[n], n = commit, n+1
		}
	}
	switch p.commits = p.commits[:n]; {
	case n != had:
		p.begun, p.current = false, stretch{}
		return false
	case !moved:
		return false
	case !p.begun || jumped || 2*pushed < read:
		p.begun, p.at, p.current = true, now, stretch{}
		return false
	}
	s := stretch{p.current.records + read, max(p.current.largestStep, read), p.current.length + now - p.at, p.current.steps + 1}
	if p.at, p.current = now, s; s.steps < 2 || s.length < max(shortestStretch, 2*interval-interval/10) {
		return false
	}
	if p.current = (stretch{}); 4*s.largestStep > 3*s.records { // a seek, and no work
		return false
	}
	if p.stretches = append(p.stretches, s); len(p.stretches) > mostStretches {
		p.stretches = slices.Delete(p.stretches, 0, 1)
	}
	return true
}

// take goes by the stretches that are about as fast as the one in which the middle record was read. A day's best
// stands, since a group is most often behind because something has slowed it.
func (c *Capacity) take(stretches []stretch, wall time.Time) {
	var buffer [mostStretches]stretch
	sorted := append(buffer[:0], stretches...)
	slices.SortFunc(sorted, func(a, b stretch) int { return cmp.Compare(a.rate(), b.rate()) })
	var all, slower int64
	for _, s := range sorted {
		all += s.records
	}
	middle := slices.IndexFunc(sorted, func(s stretch) bool { slower += s.records; return 2*slower >= all })
	if middle < 0 {
		return
	}
	var sum stretch
	for _, s := range sorted {
		if share := s.rate() / sorted[middle].rate(); share > 0.6 && share < 1/0.6 {
			sum.records, sum.length = sum.records+s.records, sum.length+s.length
		}
	}
	if sum.rate() > c.Rate || wall.Sub(time.Unix(c.At, 0)) > day {
		*c = Capacity{sum.rate(), wall.Unix()}
	}
}

// keptUpWith takes in traffic under which the group was never behind. One that has far outgrown its capacity has
// another, which is unknown.
func (c *Capacity) keptUpWith(rate float64) {
	if rate > 1.25*c.Rate {
		*c = Capacity{}
	} else {
		c.Rate = max(c.Rate, rate)
	}
}
