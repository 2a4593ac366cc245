package lag

import (
	"regexp"
	"time"
)

// A Policy is what an operator expects of a group.
type Policy struct {
	DelayTarget time.Duration
	StallAfter  time.Duration
	// What the user did not write is only where a group starts from: its habit lengthens it.
	LearnTarget, LearnWindow bool

	NoPage       bool // its incidents are warnings at most
	Uncommitted  NoCommit
	ToleratedLag int64
	Scaling      Maybe[Scaling] // only for a group that asks for a replica count
}

// A NoCommit says what to make of a partition on which a group has no commit.
type NoCommit int8

// The values of the key uncommitted.
const (
	FromEarliest NoCommit = iota // measure it from its start
	FromLatest                   // measure it from its end as first seen
	Ignore                       // it is not the group's
)

// Scaling says how a group's lag becomes a replica count.
type Scaling struct {
	LagPerReplica     Maybe[int64] // without it, the count follows time lag and rates
	MembersPerReplica int64
}

// Tolerance is how far off a time lag of the given size may be.
func Tolerance(delayTarget, timeLag time.Duration) time.Duration {
	return max(delayTarget/6, timeLag/100)
}

// A Filter admits names. A nil Match admits all, and a nil Exclude refuses none.
type Filter struct{ Match, Exclude *regexp.Regexp }

// Admits reports whether the name passes.
func (f Filter) Admits(name string) bool {
	return (f.Match == nil || f.Match.MatchString(name)) && (f.Exclude == nil || !f.Exclude.MatchString(name))
}

// An Entry sets the policy of the group called Name, or of those that Match.
type Entry struct {
	Name     string
	Match    *regexp.Regexp
	Topics   []string
	OffHours func(time.Time) bool // when the group may rest; nil for never
	Policy   Policy
}

// A Selection says which groups and topics to report, and how to judge them.
type Selection struct {
	Groups, Topics Filter
	Entries        []Entry
	TopicEntries   []TopicEntry
	Teams          []Team
	Default        Policy
	MaxPartitions  int
	Shard          Shard
}

// A Team owns the groups and topics that Match.
type Team struct {
	Name  string
	Match *regexp.Regexp
}

// TeamOf returns the name of the first team that fits a group or topic, or "".
func (s Selection) TeamOf(group string) string {
	for _, team := range s.Teams {
		if team.Match.MatchString(group) {
			return team.Name
		}
	}
	return ""
}

// EntryFor returns the first entry that fits the group, or else one that holds the defaults.
func (s Selection) EntryFor(group string) (entry Entry, fits bool) {
	for _, e := range s.Entries {
		if e.Match != nil && e.Match.MatchString(group) || e.Match == nil && e.Name == group {
			return e, true
		}
	}
	return Entry{Policy: s.Default}, false
}
