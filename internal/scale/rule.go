package scale

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	// comfortable is the part of its capacity that a member is to use. The rest carries a burst until new replicas start.
	comfortable = 0.7
	// drainTargets is in how many delay targets a backlog is to be read. Replicas called for less are slow to leave.
	drainTargets = 3
)

// A decision is the rule with nothing to tune, applied to one group in one scrape. It counts members, not replicas.
type decision struct {
	*history
	census
	now     time.Duration
	policy  lag.Policy
	members int64

	states   [halted + 1]int64
	produced float64 // records a second, since the scrape before
	idle     bool    // nothing is unread, and nothing has been produced for stall_after
	rated    bool    // every partition has a production rate
}

// byRates asks for as many replicas as keep the group within its delay target.
func byRates(now time.Duration, group *lag.GroupReport, c census, h *history, membersPerReplica int64) {
	members, described := group.Members.Get()
	if c.known == 0 || !described || group.Protocol == lag.Share && members > 0 { // which has no time lag or rates
		return
	}
	d := decision{history: h, census: c, now: now, policy: group.Policy, members: members, idle: c.unread+c.unknown == 0, rated: true}
	for _, t := range h.topics {
		for i := range t.partitions {
			p := &t.partitions[i]
			d.states[p.state]++
			d.produced += p.latestRate
			d.idle = d.idle && now-p.producedAt >= d.policy.StallAfter
			d.rated = d.rated && p.averagedOver > 0
		}
	}
	wanted, limit := d.decide()
	group.DesiredReplicas = lag.Known(divideUp(min(wanted, c.widest), membersPerReplica))
	if limit != unlimited {
		group.ScalingLimit = lag.Known(limit)
	}
}

const unlimited lag.ScalingLimit = ""

func (d decision) decide() (int64, lag.ScalingLimit) {
	switch {
	case d.idle, d.members == 0 && d.unread == 0:
		return 0, unlimited
	case d.members == 0:
		return max(d.forTraffic(), 1), unlimited
	case d.states[late] > 0:
		return d.forBacklog()
	case d.states[halted] > 0:
		return d.members, lag.NoProgress
	case d.states[unclear] > 0:
		return max(d.forTraffic(), d.members), unlimited
	default:
		return d.forTraffic(), unlimited
	}
}

func averaged(p *partition) float64 { return p.averagedRate }

// urgent is the latest production, and a late member's backlog on top. Any other backlog is either no trouble, or is
// not being read at all.
func (d decision) urgent(p *partition) float64 {
	if !p.queued {
		return p.latestRate
	}
	return p.latestRate + float64(p.unread)/(drainTargets*d.policy.DelayTarget.Seconds())
}

// forTraffic sizes the group by what is produced.
func (d decision) forTraffic() int64 {
	rate := d.capacity.rate
	if rate == 0 || !d.rated {
		return d.members
	}
	if !d.capacity.trusted(d.now, d.policy) {
		if d.states[strained] > 0 && d.produced > 2*rate*float64(d.members) { // a burst: do not wait until it is late
			return 2 * d.members
		}
		// The capacity shows only in a member that is given too much, so ask for fewer until one is.
		return min(d.fit(averaged, 2*rate, d.widest), d.members)
	}
	// The last step, to one partition a member, doubles the group. That is too much to pay for comfort.
	roomy := d.fit(averaged, comfortable*rate, divideUp(d.widest, 2))
	return max(roomy, d.fit(averaged, lionsShare*rate, d.widest), d.fit(d.urgent, rate, d.widest))
}

// A plight is what holds for at least one of the late members.
type plight struct {
	crowded bool // its busiest partition could get more of its time
	losing  bool // it is crowded, and reads no faster than its partitions fill
	dire    bool // it is above the target, or on its way there
}

func (d decision) plight() (all plight) {
	for _, m := range d.assignment {
		if !m.late() {
			continue
		}
		var sum, busiest float64
		for _, p := range m.partitions {
			sum, busiest = sum+d.urgent(p), max(busiest, d.urgent(p))
			all.dire = all.dire || p.state == late && p.overdue
		}
		consumed, produced, measured := m.flatOut()
		crowded, losing := sum-busiest > (1-lionsShare)*consumed, measured && consumed <= produced
		all = plight{all.crowded || crowded, all.losing || crowded && losing, all.dire || losing}
	}
	return all
}

// forBacklog sizes a group that has late partitions. It never asks for fewer.
func (d decision) forBacklog() (int64, lag.ScalingLimit) {
	p, full := d.plight(), d.members >= d.widest
	switch {
	case p.dire && full && (p.crowded || 2*d.states[late] > d.widest):
		return d.members, lag.PartitionCount
	case p.dire && !p.crowded:
		return d.members, lag.HotPartition
	case full:
		return d.members, unlimited
	case d.capacity.flatOut == 0 && p.crowded:
		return 2 * d.members, unlimited
	case d.capacity.flatOut == 0:
		return d.members, unlimited
	}
	wanted := max(d.members, d.forTraffic(), d.fit(d.urgent, d.capacity.rate, d.widest))
	if p.losing { // whatever the averages say: this member is slow, or has several busy partitions
		each := divideUp(d.widest, d.members)
		wanted = max(wanted, divideUp(d.widest, each-1))
	}
	return wanted, unlimited
}
