package lag

import "strings"

// A Reason sorts faults for the errors metric.
type Reason string

// The reasons, as the reason attribute spells them.
const (
	Unreachable    Reason = "unreachable"
	Timeout        Reason = "timeout"
	Authentication Reason = "authentication"
	Authorization  Reason = "authorization"
	NoLeader       Reason = "no_leader"
	NoCoordinator  Reason = "no_coordinator"
	UnknownTopic   Reason = "unknown_topic"
	Limit          Reason = "limit"
	Other          Reason = "other"
)

// Reasons lists every reason.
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
