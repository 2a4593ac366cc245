package lag

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A Roster remembers which groups and topics there are, so that what cannot be read is unknown instead of gone.
type Roster struct {
	selection Selection
	named     map[string]bool
	groups    map[string]*enrolled
	reported  []*enrolled
	topics    map[string]Topic // from the last Metadata that was answered
}

type enrolled struct {
	name     string
	entry    Entry
	expected bool
	latest   Group
	protocol Protocol
	crew     crew
	topics   map[string]*enrolledTopic
}

// An enrolledTopic stays with its group while one of the three reasons holds.
type enrolledTopic struct {
	committed, assigned, listed bool
	firstEnds                   map[int32]firstEnd
}

// NewRoster returns a roster that knows only the named groups.
func NewRoster(selection Selection) *Roster {
	r := &Roster{selection: selection, named: map[string]bool{}, groups: map[string]*enrolled{}}
	for _, e := range selection.Entries {
		if e.Match == nil {
			r.named[e.Name] = true
			r.enroll(e.Name)
		}
	}
	return r
}

func (r *Roster) enroll(name string) {
	g := &enrolled{name: name, protocol: UnknownProtocol, topics: map[string]*enrolledTopic{}}
	g.entry, g.expected = r.selection.entryFor(name)
	r.groups[name] = g
}

// ListedTopics returns the topics that entries list.
func (r *Roster) ListedTopics() []string {
	var topics []string
	for _, e := range r.selection.Entries {
		topics = append(topics, e.Topics...)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// Wanted returns the groups to ask about: the listed ones that pass the filter, the named ones, and those seen before.
// A coordinator on the move is in nobody's listing, so dropping out of it does not prove that a group is gone.
func (r *Roster) Wanted(listing Listing) []string {
	for _, name := range listing.Groups {
		if r.groups[name] == nil && r.selection.Groups.admits(name) {
			r.enroll(name)
		}
	}
	return slices.Sorted(maps.Keys(r.groups))
}

// Update takes in one scrape's answers. It returns a report that names the topics to read, for Measure to fill in.
func (r *Roster) Update(topics Maybe[map[string]Topic], listing Listing, answers map[string]Group) *Report {
	if topics.known {
		r.keepTopics(topics.value)
	}
	var seen int64
	for name, g := range r.groups {
		answer := answers[name]
		if !r.named[name] && (answer.Missing || answer.Denied) {
			if _, listed := slices.BinarySearch(listing.Groups, name); listing.Complete && !listed {
				delete(r.groups, name)
				continue
			}
			answer = Group{}
		}
		if !answer.Missing && (answer.Commits.known || answer.Description.known) {
			seen++
		}
		r.update(g, answer)
	}
	report := &Report{Up: topics.known, GroupsSeen: Maybe[int64]{seen, listing.Answered}}
	if left := r.admit(); len(left) > 0 {
		report.Faults = append(report.Faults, Fault{
			Reason: Limit,
			Cause:  fmt.Sprintf("%d groups, such as %q, do not fit in max_partitions (%d)", len(left), left[0], r.selection.MaxPartitions),
			Remedy: "raise max_partitions, or narrow the group and topic filters",
		})
	}
	report.Topics = r.reportedTopics()
	return report
}

func (r *Roster) keepTopics(topics map[string]Topic) {
	previous := r.topics
	r.topics = maps.Clone(topics)
	for name, topic := range topics {
		if topic.Partitions == 0 { // Metadata failed on this topic alone
			r.topics[name] = previous[name]
		}
	}
}

func (r *Roster) update(g *enrolled, answer Group) {
	g.latest, g.crew = answer, g.crew.next(answer)
	if answer.Missing {
		g.protocol = UnknownProtocol
	} else if answer.Protocol != "" && answer.Protocol != UnknownProtocol {
		g.protocol = answer.Protocol
	}

	stable := answer.Description.value.State == Stable
	for _, t := range g.topics {
		t.committed = t.committed && !answer.Commits.known
		t.assigned = t.assigned && !answer.Missing && (!stable || !g.crew.allOwners)
	}
	for name := range answer.Commits.value {
		g.topic(name).committed = true
	}
	for _, m := range answer.Description.value.Members {
		for name, indexes := range m.Assigned.value {
			if len(indexes) > 0 {
				g.topic(name).assigned = true
			}
		}
	}
	for _, name := range g.entry.Topics {
		g.topic(name).listed = true
	}
	maps.DeleteFunc(g.topics, func(name string, t *enrolledTopic) bool {
		wanted := t.listed || (t.committed || t.assigned) && (r.named[g.name] || r.selection.Topics.admits(name))
		return !wanted || r.topics[name].Partitions == 0
	})
}

func (g *enrolled) topic(name string) *enrolledTopic {
	if g.topics[name] == nil {
		g.topics[name] = &enrolledTopic{}
	}
	return g.topics[name]
}

// admit picks the groups that fit in MaxPartitions, those with entries first, and returns the names of the others.
func (r *Roster) admit() (left []string) {
	rank := func(g *enrolled) int {
		switch {
		case r.named[g.name]:
			return 0
		case g.expected:
			return 1
		default:
			return 2
		}
	}
	room := r.selection.MaxPartitions
	r.reported = nil
	for _, g := range slices.SortedFunc(maps.Values(r.groups), func(a, b *enrolled) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.name, b.name))
	}) {
		size := 0
		for name := range g.topics {
			size += r.topics[name].Partitions
		}
		if size > room {
			left = append(left, g.name)
			continue
		}
		room -= size
		r.reported = append(r.reported, g)
	}
	return left
}

func (r *Roster) reportedTopics() []TopicReport {
	names := map[string]bool{}
	for _, g := range r.reported {
		for name := range g.topics {
			names[name] = true
		}
	}
	var topics []TopicReport
	for _, name := range slices.Sorted(maps.Keys(names)) {
		topic := r.topics[name]
		topics = append(topics, TopicReport{Name: name, ID: topic.ID, Partitions: make([]Maybe[Offsets], topic.Partitions)})
	}
	return topics
}
