package tracker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/usual"
)

// A Watch is the record of how records come to one topic. It outlasts the topic's recreation, and stays on a shelf
// while the topic is not read.
type Watch struct {
	SavedWatch
	Entry       lag.TopicEntry
	Team        string
	DeadLetters bool
	MayRest     bool // its name says that silence is no trouble

	// As of this scrape.
	Judged   bool   // otherwise it is read only as a Source, or is another shard's
	Source   *Watch // of a dead-letter topic, where its name tells
	Readable bool   // some partition is
	Doubtful bool   // Kafka may have kept records from it, or from us, too recently for a silence to count
	Elapsed  time.Duration
	Added    int64           // offsets since the last scrape
	Usual    usual.Allowance // for the gap that is under way

	topic     *Topic // nil on the shelf
	stem      string // what is left of a dead-letter topic's name without the part that says so
	readsStem bool   // the filters admit a topic of that name
	ends      []end  // by partition
	seenAt    lag.Maybe[time.Duration]
	made      bool          // since the last scrape
	moving    bool          // the last scrape found new records
	grace     time.Duration // that producers have left to show that they are back
	usualAt   int64
	past      *past // while it is being read
	tallies   tallies
}

// A SavedWatch is the part of a [Watch] that storage keeps. Times are Unix seconds, and its JSON is the stored format.
type SavedWatch struct {
	Name       string        `json:"name"`
	Watched    time.Duration `json:"watched"` // for which it could be read
	FirstSeen  int64         `json:"first_seen,omitzero"`
	SeenAt     int64         `json:"seen_at,omitzero"`
	End        int64         `json:"end,omitzero"`         // the sum of its partitions' ends
	LastRecord int64         `json:"last_record,omitzero"` // no record has come since
	Exact      bool          `json:"exact,omitzero"`       // and one came then
	PastRead   bool          `json:"past_read,omitzero"`   // the log's timestamps have told what they can
	Alarmed    bool          `json:"alarmed,omitzero"`     // the verdict takes what goes on for trouble, and not for a precedent
	Gaps       usual.History `json:"gaps,omitzero"`
	Volume     Volume        `json:"volume,omitzero"`
}

// watches holds the topics' records.
type watches struct {
	byName   map[string]*Watch
	current  []*Watch // those that this scrape reads, by name
	dropped  []*Watch // those that the last scrape judged, and this one does not
	wanted   []string // the topics to watch even if no group reads them: named ones, and then the others, each by name
	examined map[string]bool
}

// Watches returns the records of the topics in [Tracker.Topics], in that order, and those that are no longer judged.
func (t *Tracker) Watches() (current, dropped []*Watch) { return t.watches.current, t.watches.dropped }

// keepWantedTopics adds to the groups' topics those that are watched though no group reads them, as far as there is room.
func (t *Tracker) keepWantedTopics(room int) (faults []lag.Fault) {
	if !t.settings.Watch {
		return nil
	}
	for _, topic := range t.topics {
		topic.unread, topic.judged = topic.usedIn != t.scrapes, false
	}
	for _, g := range t.reported {
		for _, read := range g.Topics {
			read.Produced.judged = read.Produced.judged || !read.Abandoned // one that all its readers have left is being retired
		}
	}
	keep := func(name string) bool {
		size := t.metadata[name].Partitions
		if topic := t.topics[name]; topic != nil && topic.usedIn == t.scrapes {
			return true
		}
		if size == 0 || size > room {
			return false
		}
		room -= size
		t.keepTopic(name).unread = true
		return true
	}
	var left []string
	for _, name := range t.wantedTopics() {
		if keep(name) {
			t.topics[name].judged = true
		} else if t.metadata[name].Partitions > 0 {
			left = append(left, name)
		}
	}
	for _, name := range t.watches.wanted {
		if w := t.watchOf(name); w.readsStem && t.topics[name] != nil && t.topics[name].judged {
			keep(w.stem) // for the share of its records that end up there
		}
	}
	if len(left) == 0 {
		return nil
	}
	return []lag.Fault{{
		Reason: lag.Limit,
		Cause:  fmt.Sprintf("%d watched topics, such as %q, do not fit in max_partitions (%d) after the groups", len(left), left[0], t.settings.Selection.MaxPartitions),
		Remedy: "raise max_partitions, or leave them out with topic_exclude",
	}}
}

// wantedTopics goes through the names again only when the cluster's topics have changed.
func (t *Tracker) wantedTopics() []string {
	w, selection := &t.watches, &t.settings.Selection
	same := len(w.examined) == len(t.metadata)
	for name := range t.metadata {
		if _, examined := w.examined[name]; !examined {
			same = false
			break
		}
	}
	if same {
		return w.wanted
	}
	before, named := w.examined, t.namedTopics()
	w.examined, w.wanted = make(map[string]bool, len(t.metadata)), nil
	for name := range t.metadata {
		wanted, examined := before[name]
		if !examined {
			wanted = HoldsDeadLetters(name, selection.TopicEntryFor(name)) && selection.Topics.Admits(name) && selection.Shard.Has(name)
		}
		if w.examined[name] = wanted; wanted && !slices.Contains(named, name) {
			w.wanted = append(w.wanted, name)
		}
	}
	slices.Sort(w.wanted)
	w.wanted = append(named, w.wanted...)
	return w.wanted
}

// namedTopics returns those that have an entry by name, and are this shard's.
func (t *Tracker) namedTopics() (names []string) {
	for _, e := range t.settings.Selection.TopicEntries {
		if t.settings.Watch && e.Name != "" && t.settings.Selection.Shard.Has(e.Name) {
			names = append(names, e.Name)
		}
	}
	return names
}

// watchOf returns a topic's record, which it adds if need be.
func (t *Tracker) watchOf(name string) *Watch {
	w := t.watches.byName[name]
	if w == nil {
		if t.watches.byName == nil {
			t.watches.byName = map[string]*Watch{}
		}
		w = &Watch{SavedWatch: SavedWatch{Name: name}, Entry: t.settings.Selection.TopicEntryFor(name), Team: t.settings.Selection.TeamOf(name), MayRest: mayRest(name)}
		if w.DeadLetters = HoldsDeadLetters(name, w.Entry); w.DeadLetters {
			stem, _ := deadLetterStem(name)
			w.stem = cmp.Or(stem, matchedStem(name, w.Entry.Match))
			w.readsStem = w.stem != "" && t.settings.Selection.Topics.Admits(w.stem)
		}
		t.watches.byName[name] = w
	}
	return w
}

// matchWatches gives each topic of this scrape its record, and shelves the others.
func (t *Tracker) matchWatches() {
	if !t.settings.Watch {
		return
	}
	all := &t.watches
	all.dropped = nil
	for _, w := range all.current {
		if topic := t.topics[w.Name]; w.Judged && (topic == nil || !topic.judged) {
			all.dropped = append(all.dropped, w)
		}
		if t.topics[w.Name] == nil {
			w.topic, w.Source, w.ends, w.past, w.tallies, w.seenAt, w.Judged = nil, nil, nil, nil, tallies{}, lag.Maybe[time.Duration]{}, false
		}
	}
	all.current = all.current[:0]
	for _, topic := range t.Topics() {
		if topic.watch == nil {
			topic.watch = t.watchOf(topic.Name)
			topic.watch.follow(topic, t.previous != nil && t.previous[topic.Name].Partitions == 0)
		}
		w := topic.watch
		w.Judged = topic.judged && (!w.DeadLetters || t.settings.Selection.Shard.Has(w.Name))
		all.current = append(all.current, w)
	}
	for _, w := range all.current {
		if w.Source != nil && w.Source.topic == nil {
			w.Source = nil
		}
		if w.Judged && w.stem != "" && w.Source == nil && (!w.seenAt.IsKnown() || t.scrapes%resizeScrapes == 0 || w.Added > 0) {
			w.Source = t.sourceOf(w.stem)
		}
	}
	if t.scrapes%resizeScrapes == 0 {
		maps.DeleteFunc(all.byName, func(name string, w *Watch) bool {
			shelved, deleted := t.now.Wall.Sub(time.Unix(w.SeenAt, 0)), t.metadata != nil && t.metadata[name].Partitions == 0
			return w.topic == nil && (shelved > usual.Kept || deleted && shelved > min(w.Watched, 12*time.Hour))
		})
	}
}

// SaveWatches returns the lasting part of every topic's record, by name.
func (t *Tracker) SaveWatches() (saved []SavedWatch) {
	for _, w := range t.watches.byName {
		if w.FirstSeen != 0 {
			saved = append(saved, w.SavedWatch)
		}
	}
	slices.SortFunc(saved, func(a, b SavedWatch) int { return cmp.Compare(a.Name, b.Name) })
	return saved
}

// RestoreWatch takes up a topic as it was saved, and reports whether it did. Unless it is forced, it does not if it has
// watched the topic for longer itself.
func (t *Tracker) RestoreWatch(saved SavedWatch, force bool, now time.Time) bool {
	w := t.watchOf(saved.Name)
	if w.Watched > saved.Watched && !force {
		return false
	}
	w.SavedWatch, w.ends, w.past, w.seenAt, w.usualAt = saved, nil, nil, lag.Maybe[time.Duration]{}, 0
	if w.Gaps = saved.Gaps.Clone(); now.Unix() < w.SeenAt {
		w.shift(now.Sub(time.Unix(w.SeenAt, 0)))
	}
	return true
}

// shift moves the topic's past along with a clock that was set.
func (w *Watch) shift(by time.Duration) {
	for _, at := range []*int64{&w.FirstSeen, &w.SeenAt, &w.LastRecord, &w.Volume.Day} {
		if *at != 0 {
			*at += int64(by / time.Second)
		}
	}
	w.Gaps.Shift(by)
	w.past, w.usualAt = nil, 0
}
