package lag

import (
	"maps"
	"slices"
)

// A Roster remembers which groups and topics there are, so that what cannot be read is unknown instead of gone.
type Roster struct {
	selection Selection
	groups    map[string]*enrolled
	reported  []*enrolled
	topics    map[string]Topic // from the last Metadata that was answered
	scrapes   int
}

type enrolled struct {
	name      string
	entry     Entry
	named     bool
	expected  bool
	latest    Group
	protocol  Protocol
	ownership ownership
	topics    map[string]*enrolledTopic

	size    int // its partitions, when it was last asked about
	leftOut bool
	serial  int // spreads the questions about those that are left out over the scrapes
}

// An enrolledTopic stays with its group while one of the three reasons holds.
type enrolledTopic struct {
	committed, assigned, listed bool
	firstEnds                   map[int32]firstEnd
}

// NewRoster returns a roster that knows only the named groups of its shard.
func NewRoster(selection Selection) *Roster {
	selection.Entries = slices.DeleteFunc(slices.Clone(selection.Entries), func(e Entry) bool {
		return e.Match == nil && !selection.Shard.Has(e.Name)
	})
	r := &Roster{selection: selection, groups: map[string]*enrolled{}}
	for _, e := range selection.Entries {
		if e.Match == nil {
			r.enroll(e.Name).named = true
		}
	}
	return r
}

func (r *Roster) enroll(name string) *enrolled {
	g := &enrolled{name: name, protocol: UnknownProtocol, serial: len(r.groups)}
	g.entry, g.expected = r.selection.entryFor(name)
	r.groups[name] = g
	return g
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

// Reported returns the groups of the last report.
func (r *Roster) Reported() []string {
	names := make([]string, len(r.reported))
	for i, g := range r.reported {
		names[i] = g.name
	}
	return names
}

// Update takes in one scrape's answers. It returns a report that names the topics to read, for Measure to fill in.
//
// It asks about the listed groups that pass the filter, the named ones, and those seen before: a coordinator on the
// move is in nobody's listing, so dropping out of it does not prove that a group is gone. Short of MaxPartitions and
// some thousands of new groups, it asks once.
func (r *Roster) Update(topics Maybe[map[string]Topic], listing Listing, ask func(groups []string) map[string]Group) *Report {
	r.scrapes++
	if topics.known {
		r.keepTopics(topics.value)
	}
	for _, name := range listing.Groups {
		if r.groups[name] == nil && r.selection.Groups.admits(name) && r.selection.Shard.Has(name) {
			r.enroll(name)
		}
	}

	var (
		answers map[string]Group
		batch   []string
		left    []*enrolled
		seen    int64
	)
	groups, room := r.inOrder(), r.selection.MaxPartitions
	r.reported = r.reported[:0]
	for i, g := range groups {
		if (len(batch) == 0 || batch[0] != g.name) && r.worthAsking(g, room) {
			batch = r.nextBatch(groups[i:], room)
			answers = ask(batch)
		}
		asked := len(batch) > 0 && batch[0] == g.name
		if asked {
			batch = batch[1:]
		}

		answer := answers[g.name]
		_, listed := slices.BinarySearch(listing.Groups, g.name)
		if !g.named && (answer.Missing || answer.Denied || !asked) {
			if listing.Complete && !listed {
				delete(r.groups, g.name)
				continue
			}
			answer = Group{}
		}
		if !answer.Missing && (answer.Commits.known || answer.Description.known) || g.leftOut && listed {
			seen++
		}
		if r.update(g, answer); r.admit(g, room) {
			g.leftOut, r.reported, room = false, append(r.reported, g), max(room-g.size, 0)
		} else {
			g.leaveOut()
			left = append(left, g)
		}
	}

	report := &Report{Up: topics.known, GroupsSeen: KnownIf(seen, listing.Answered), Topics: r.reportedTopics()}
	if len(left) > 0 {
		report.Faults = append(report.Faults, r.limitFault(left))
	}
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
	g.latest, g.ownership = answer, g.ownership.next(answer)
	if answer.Missing {
		g.protocol = UnknownProtocol
	} else if answer.Protocol != "" && answer.Protocol != UnknownProtocol {
		g.protocol = answer.Protocol
	}

	stable := answer.Description.value.State == Stable
	for _, t := range g.topics {
		t.committed = t.committed && !answer.Commits.known
		t.assigned = t.assigned && !answer.Missing && (!stable || !g.ownership.allOwners)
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
		wanted := t.listed || (t.committed || t.assigned) && (g.named || r.selection.Topics.admits(name))
		return !wanted || r.topics[name].Partitions == 0
	})
}

func (g *enrolled) topic(name string) *enrolledTopic {
	if g.topics == nil {
		g.topics = map[string]*enrolledTopic{}
	}
	if g.topics[name] == nil {
		g.topics[name] = &enrolledTopic{}
	}
	return g.topics[name]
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
