package lag

import (
	"strconv"
	"strings"
)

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
	HeldBack // a partition has too few replicas in sync, so its end says nothing; this is no fault of the scrape
)

// String spells the reason as the reason attribute does.
func (r Reason) String() string {
	return [...]string{"", "unreachable", "timeout", "authentication", "authorization", "no_leader", "no_coordinator", "unknown_topic", "limit", "other", "too_few_replicas"}[r]
}

// Reasons lists every reason that a fault can have.
var Reasons = []Reason{Unreachable, Timeout, Authentication, Authorization, NoLeader, NoCoordinator, UnknownTopic, Limit, Other}

// A Fault says why something is missing from a report.
type Fault struct {
	Reason  Reason
	Broker  string  // its address; empty when no one broker is to blame
	Subject Subject // zero when the whole broker is affected
	Cause   string
	Remedy  string
}

// A Subject is the one group or topic that a fault is about.
type Subject struct {
	Kind SubjectKind
	Name string
}

// A SubjectKind tells a group from a topic.
type SubjectKind string

// The kinds of subject, as a message spells them.
const (
	OfNeither SubjectKind = ""
	OfGroup   SubjectKind = "group"
	OfTopic   SubjectKind = "topic"
)

// GroupSubject names a group.
func GroupSubject(name string) Subject { return Subject{OfGroup, name} }

// TopicSubject names a topic.
func TopicSubject(name string) Subject { return Subject{OfTopic, name} }

func (s Subject) String() string {
	if s.Kind == OfNeither {
		return ""
	}
	return string(s.Kind) + " " + strconv.Quote(s.Name)
}

func (f Fault) Error() string {
	var parts []string
	if f.Broker != "" {
		parts = append(parts, "broker "+f.Broker)
	}
	if f.Subject.Kind != OfNeither {
		parts = append(parts, f.Subject.String())
	}
	return strings.Join(append(parts, f.Cause), ": ")
}
