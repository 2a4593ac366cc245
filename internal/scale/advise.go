// Package scale turns a group's record into a replica count, and says when more replicas would not help.
// It remembers nothing, does no I/O and reads no clock. docs/consumers.md states the rules.
//
// A count is what the group needs now. Damping it is the autoscaler's job.
package scale

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

const unlimited lag.ScalingLimit = ""

// Advise returns how many replicas a group needs, if it asks for a count and that can be told; and why more would not help.
func Advise(g *tracker.Group) (replicas lag.Maybe[int64], limit lag.Maybe[lag.ScalingLimit]) {
	scaling, scales := g.Policy.Scaling.Get()
	if !scales {
		return replicas, limit
	}
	rule := byLag
	if g.ScalesOnRates() {
		rule = byRates
	}
	replicas, why := rule(g, takeCensus(g), scaling)
	return replicas, lag.KnownIf(why, why != unlimited)
}

// byLag asks for one replica for each so many unread records.
func byLag(g *tracker.Group, c census, scaling lag.Scaling) (lag.Maybe[int64], lag.ScalingLimit) {
	members, described := g.Members.Get()
	if c.known == 0 || c.unknown > 0 && !described {
		return lag.Maybe[int64]{}, unlimited
	}
	replicas, most, limit := divideUp(c.unread, scaling.LagPerReplica.Or(1)), divideUp(c.widest, scaling.MembersPerReplica), unlimited
	capped := g.Protocol != lag.Share // whose members read a partition together
	if capped && replicas > most {
		limit = lag.PartitionCount
	}
	if c.unknown > 0 {
		replicas = max(replicas, divideUp(members, scaling.MembersPerReplica))
	}
	if capped {
		replicas = min(replicas, most)
	}
	return lag.Known(replicas), limit
}

// divideUp does not overflow, however large the configured divisor is.
func divideUp(a, b int64) int64 {
	if a <= 0 {
		return 0
	}
	return (a-1)/b + 1
}
