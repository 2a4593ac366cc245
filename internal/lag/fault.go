package lag

import "strings"

// A Reason says why a value is unknown, and sorts faults for the errors metric.
type Reason uint8

// The reasons. NoFault is for a value that does not apply, or that takes more scrapes to tell.
const (
	NoFault Reason = iota
	Unreachable
	Timeout
	Authentication
	Authorization
	NoLeader
	NoCoordinator
	UnknownTopic
	Limit
	Other
)

// String spells the reason as the reason attribute does.
func (r Reason) String() string {
	return [...]string{"", "unreachable", "timeout", "authentication", "authorization", "no_leader", "no_coordinator", "unknown_topic", "limit", "other"}[r]
}

// Reasons lists every reason that a fault can have.
var Reasons = []Reason{Unreachable, Timeout, Authentication, Authorization, NoLeader, NoCoordinator, UnknownTopic, Limit, Other}

// A Fault says why something is missing from a report.
type Fault struct {
	Reason  Reason
	Broker  string // its address; empty when no one broker is to blame
	Subject string // the group or topic, quoted; empty when the whole broker is affected
	Cause   string
	Remedy  string
}

func (f Fault) Error() string {
	var parts []string
	if f.Broker != "" {
		parts = append(parts, "broker "+f.Broker)
	}
	if f.Subject != "" {
		parts = append(parts, f.Subject)
	}
	return strings.Join(append(parts, f.Cause), ": ")
}
