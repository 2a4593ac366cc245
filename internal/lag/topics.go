package lag

import (
	"regexp"
	"time"
)

// The kinds of incident that a topic can have.
const (
	KindSilent      Kind = "silent"
	KindDeadLetters Kind = "dead_letters"
)

// A TopicEntry says what is expected of the topic called Name, or of those that Match.
type TopicEntry struct {
	Name  string
	Match *regexp.Regexp

	SilentAfter time.Duration // 0 to learn it
	NeverSilent bool
	DeadLetters Maybe[bool] // unknown to go by its name
	Page        bool
}

// TopicEntryFor returns the first entry that fits the topic, or else the zero entry.
func (s Selection) TopicEntryFor(topic string) TopicEntry {
	for _, e := range s.TopicEntries {
		if e.Name == topic || e.Match != nil && e.Match.MatchString(topic) {
			return e
		}
	}
	return TopicEntry{}
}

// A TopicVerdict is what one scrape makes of a topic. It is zero for one that is not watched.
type TopicVerdict struct {
	Watched     bool
	DeadLetters bool   // it is a dead-letter topic
	Source      string // whose records it gets, where its name tells
	Team        string
	Severity    Maybe[Severity] // unknown while it is unreadable or not yet judged, and has no incident
	Incident    *Incident       // nil if none is open

	LastRecord  Maybe[int64]         // in Unix seconds
	UsualGap    Maybe[time.Duration] // the longest between two records that recurs at this hour
	SilentAfter Maybe[time.Duration] // unknown if no silence would be an incident
}

// SilentTopics returns those on which the group's lag is 0 only because no record comes.
func (g *GroupReport) SilentTopics() (silent []*GroupTopic) {
	for i := range g.Topics {
		if g.Topics[i].Silence != nil {
			silent = append(silent, &g.Topics[i])
		}
	}
	return silent
}

// OfTopic reports whether the event is about a topic's own incident, and not about a group.
func (e Event) OfTopic() bool { return e.Incident != nil && e.Group == "" && e.Topic != "" }

// Subject names the group or topic whose incident the event is about.
func (e Event) Subject() Subject {
	if e.OfTopic() {
		return TopicSubject(e.Topic)
	}
	return GroupSubject(e.Group)
}
