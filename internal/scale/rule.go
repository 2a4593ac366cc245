package scale

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

const (
	// comfortable is the part of its capacity that a member is to use. The rest carries a burst until new replicas start.
	comfortable = 0.7
	// drainTargets is in how many delay targets a backlog is to be read. Replicas called for less are slow to leave.
	drainTargets = 3
)

// A decision is the rule with nothing to tune, applied to one group in one scrape. It counts members, not replicas.
type decision struct {
	*tracker.Group
	census
	members int64

	states   [tracker.Halted + 1]int64
	produced float64 // records a second, since the scrape before
	idle     bool    // nothing is unread, and nothing has been produced for stall_after
	rated    bool    // every partition has a production rate
}

// byRates asks for as many replicas as keep the group within its delay target.
func byRates(g *tracker.Group, c census, scaling lag.Scaling) (lag.Maybe[int64], lag.ScalingLimit) {
	members, described := g.Members.Get()
	if c.known == 0 || !described || g.Protocol == lag.Share && members > 0 { // which has no time lag or rates
		return lag.Maybe[int64]{}, unlimited
	}
	d := decision{Group: g, census: c, members: members, idle: c.unread+c.unknown == 0, rated: true}
	for row := range g.Rows() {
		if p := row.Load; p != nil {
			d.states[p.Strain]++
			d.produced += p.LatestRate
			d.idle = d.idle && p.QuietFor >= g.Policy.StallAfter
			d.rated = d.rated && p.AveragedOver > 0
		}
	}
	wanted, limit := d.decide()
	return lag.Known(divideUp(min(wanted, c.widest), scaling.MembersPerReplica)), limit
}

func (d decision) decide() (int64, lag.ScalingLimit) {
	switch {
	case d.idle, d.members == 0 && d.unread == 0:
		return 0, unlimited
	case d.members == 0:
		return max(d.forTraffic(), 1), unlimited
	case d.states[tracker.Overloaded] > 0:
		return d.forBacklog()
	case d.states[tracker.Halted] > 0:
		return d.members, lag.NoProgress
	case d.states[tracker.Unclear] > 0:
		return max(d.forTraffic(), d.members), unlimited
	default:
		return d.forTraffic(), unlimited
	}
}

func averaged(p *tracker.Load) float64 { return p.AveragedRate }

// urgent is the latest production, and a late member's backlog on top. Any other backlog is either no trouble, or is
// not being read at all.
func (d decision) urgent(p *tracker.Load) float64 {
	if !p.Queued {
		return p.LatestRate
	}
	return p.LatestRate + float64(p.Readable)/(drainTargets*d.Policy.DelayTarget.Seconds())
}

// forTraffic sizes the group by what is produced.
func (d decision) forTraffic() int64 {
	rate := d.Capacity.Rate
	if rate == 0 || !d.rated {
		return d.members
	}
	if !d.Capacity.Trusted(d.Policy.StallAfter) {
		if d.states[tracker.Strained] > 0 && d.produced > 2*rate*float64(d.members) { // a burst: do not wait until it is late
			return 2 * d.members
		}
		// The capacity shows only in a member that is given too much, so ask for fewer until one is.
		return min(d.fit(averaged, 2*rate, d.widest), d.members)
	}
	// The last step, to one partition a member, doubles the group. That is too much to pay for comfort.
	roomy := d.fit(averaged, comfortable*rate, divideUp(d.widest, 2))
	return max(roomy, d.fit(averaged, maxUtilization*rate, d.widest), d.fit(d.urgent, rate, d.widest))
}

// An overload is what holds for at least one of the late members.
type overload struct {
	crowded    bool // its busiest partition could get more of its time
	losing     bool // it is crowded, and reads no faster than its partitions fill
	overTarget bool // it is above the target, or on its way there
}

func (d decision) overload() (all overload) {
	for _, m := range d.Consumers {
		if !m.Late() {
			continue
		}
		var sum, busiest float64
		for _, p := range m.Loads {
			sum, busiest = sum+d.urgent(p), max(busiest, d.urgent(p))
			all.overTarget = all.overTarget || p.Strain == tracker.Overloaded && p.OverTarget
		}
		consumed, produced, measured := m.Saturated()
		crowded, losing := sum-busiest > (1-maxUtilization)*consumed, measured && consumed <= produced
		all = overload{all.crowded || crowded, all.losing || crowded && losing, all.overTarget || losing}
	}
	return all
}

// forBacklog sizes a group that has late partitions. It never asks for fewer.
func (d decision) forBacklog() (int64, lag.ScalingLimit) {
	p, full := d.overload(), d.members >= d.widest
	switch {
	case p.overTarget && full && (p.crowded || 2*d.states[tracker.Overloaded] > d.widest):
		return d.members, lag.PartitionCount
	case p.overTarget && !p.crowded:
		return d.members, lag.HotPartition
	case d.NoGain:
		return d.members, lag.NoGain
	case full:
		return d.members, unlimited
	case d.Capacity.Measured == 0 && p.crowded:
		return 2 * d.members, unlimited
	case d.Capacity.Measured == 0:
		return d.members, unlimited
	}
	wanted := max(d.members, d.forTraffic(), d.fit(d.urgent, d.Capacity.Rate, d.widest))
	if p.losing { // whatever the averages say: this member is slow, or has several busy partitions
		each := divideUp(d.widest, d.members)
		wanted = max(wanted, divideUp(d.widest, each-1))
	}
	return wanted, unlimited
}
