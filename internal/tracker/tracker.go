// Package tracker keeps the one record of each group: its commits, members, rates and stall clocks.
// It does no I/O and reads no clock: answers and times are passed in.
//
// A scrape calls [Tracker.Admit] with the groups, [Tracker.Measure] with the offsets, [Tracker.ReadTimes] with the
// records' ages, and then [Tracker.Observe], which adds what they found to each [Group]'s history.
package tracker

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Settings say which groups to track, and how often scrapes come.
type Settings struct {
	Interval   time.Duration
	Selection  lag.Selection
	Resolution time.Duration // of the records' timestamps

	TimeLags, TimeSpans, NewestAges bool // which ages are worth timestamp lookups
	Watch                           bool // topics, for silence and dead letters
}

// A Tracker remembers which groups and topics there are, so that what cannot be read is unknown instead of gone.
type Tracker struct {
	settings  Settings
	scratch   scratch
	scrapes   int
	now       lag.Moment // when this scrape began
	listedAll bool       // some scrape has had a complete listing

	groups     map[string]*Group
	ordered    []*Group // the same, by entry; nil after a change
	reported   []*Group
	shelf      map[string]SavedGroup
	departures []Departure

	metadata     map[string]lag.Topic // from the last Metadata that was answered
	previous     map[string]lag.Topic // from the one before
	topics       map[string]*Topic    // those that a reported group has
	sortedTopics []*Topic
	watches      watches

	shortfalls map[lag.Partition]*Shortfall
	questions  map[lag.Partition][]age.Question // for the next searches
}

// New returns a tracker that knows only the named groups of its shard.
func New(s Settings) *Tracker {
	s.Selection.Entries = slices.DeleteFunc(slices.Clone(s.Selection.Entries), func(e lag.Entry) bool {
		return e.Match == nil && !s.Selection.Shard.Has(e.Name)
	})
	t := &Tracker{settings: s, groups: map[string]*Group{}, topics: map[string]*Topic{}, questions: map[lag.Partition][]age.Question{}, shelf: map[string]SavedGroup{}}
	for _, e := range s.Selection.Entries {
		if e.Match == nil {
			t.add(e.Name).named = true
		}
	}
	return t
}

func (t *Tracker) add(name string) *Group {
	g := &Group{Name: name, Protocol: lag.UnknownProtocol, serial: len(t.groups), scratch: &t.scratch, resolution: t.settings.Resolution, Interval: t.settings.Interval}
	g.Entry, g.Expected = t.settings.Selection.EntryFor(name)
	g.Policy, g.Team = g.Entry.Policy, t.settings.Selection.TeamOf(name)
	t.groups[name], t.ordered = g, nil
	return g
}

// setClock starts a scrape. If the wall clock was set since the last, all that goes by it moves along.
func (t *Tracker) setClock(now lag.Moment) {
	step := time.Duration(now.Wall.Unix()-t.now.Wall.Unix())*time.Second - (now.Monotonic - t.now.Monotonic)
	if t.scrapes > 0 && step.Abs() > time.Minute {
		for _, g := range t.groups {
			g.shift(step)
		}
		for _, w := range t.watches.byName {
			w.shift(step)
		}
	}
	if t.scrapes, t.now = t.scrapes+1, now; t.scrapes%resizeScrapes == 0 {
		maps.DeleteFunc(t.shelf, func(_ string, g SavedGroup) bool { return g.outdated(now.Wall) })
	}
}

// ListedTopics returns the topics that entries list.
func (t *Tracker) ListedTopics() []string {
	topics := t.namedTopics()
	for _, e := range t.settings.Selection.Entries {
		topics = append(topics, e.Topics...)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// Groups returns the groups to report: named ones, then those that an entry matches, then the others, each by name.
func (t *Tracker) Groups() []*Group { return t.reported }

// Observe adds this scrape's readings to the history of every reported group and topic.
func (t *Tracker) Observe(now lag.Moment) {
	for _, topic := range t.topics {
		topic.observe(now.Monotonic, t.settings.Selection.Default.StallAfter)
	}
	t.observeWatches(now)
	for _, g := range t.reported {
		g.observe(now)
		g.answer.Description = emptied(g.answer.Description)
	}
}

// A Row is one group's record of one partition.
type Row struct {
	*Partition
	Group *Group
	Topic *GroupTopic
}

// ID names the row's partition.
func (r Row) ID() lag.Partition { return lag.Partition{Topic: r.Topic.Name, Index: r.Index} }

// Rows visits the group's partitions.
func (g *Group) Rows() iter.Seq[Row] { return g.RowsOf(g.Topics...) }

// RowsOf visits the group's partitions of some of its topics.
func (g *Group) RowsOf(topics ...*GroupTopic) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for _, topic := range topics {
			for i := range topic.Partitions {
				if p := &topic.Partitions[i]; !p.ignored && !yield(Row{p, g, topic}) {
					return
				}
			}
		}
	}
}

func (t *Tracker) rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for _, g := range t.reported {
			for row := range g.Rows() {
				if !yield(row) {
					return
				}
			}
		}
	}
}
