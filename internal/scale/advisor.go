// Package scale turns a judged report into a replica count for each group that asks for one, and says when more
// replicas would not help. It does no I/O and reads no clock. docs/autoscaling.md states the rules.
//
// A count is what the group needs now. Damping it is the autoscaler's job.
package scale

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// An Advisor follows a series of reports. The zero Advisor is ready to use.
type Advisor struct {
	groups map[string]*history
}

// Advise fills in DesiredReplicas and ScalingLimit, and forgets the groups that the report no longer has.
func (a *Advisor) Advise(now time.Duration, report *lag.Report) {
	previous := a.groups
	a.groups = nil
	for g := range report.Groups {
		group := &report.Groups[g]
		scaling, scales := group.Policy.Scaling.Get()
		if !scales {
			continue
		}
		c := takeCensus(group)
		if perReplica, tuned := scaling.LagPerReplica.Get(); tuned {
			byLag(group, c, perReplica, scaling.MembersPerReplica)
			continue
		}
		h := previous[group.Name]
		if h == nil {
			h = &history{}
		}
		if a.groups == nil {
			a.groups = make(map[string]*history, len(previous))
		}
		a.groups[group.Name] = h
		h.observe(now, group)
		byRates(now, group, c, h, scaling.MembersPerReplica)
	}
}

// byLag asks for one replica for each so many unread records.
func byLag(group *lag.GroupReport, c census, lagPerReplica, membersPerReplica int64) {
	members, described := group.Members.Get()
	if c.known == 0 || c.unknown > 0 && !described {
		return
	}
	replicas, most := divideUp(c.unread, lagPerReplica), divideUp(c.widest, membersPerReplica)
	capped := group.Protocol != lag.Share // whose members read a partition together
	if capped && replicas > most {
		group.ScalingLimit = lag.Known(lag.PartitionCount)
	}
	if c.unknown > 0 {
		replicas = max(replicas, divideUp(members, membersPerReplica))
	}
	if capped {
		replicas = min(replicas, most)
	}
	group.DesiredReplicas = lag.Known(replicas)
}

// divideUp does not overflow, however large the configured divisor is.
func divideUp(a, b int64) int64 {
	if a <= 0 {
		return 0
	}
	return (a-1)/b + 1
}
