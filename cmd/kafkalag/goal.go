package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A goal is what a group has to read: each partition up to where its log ended when it was first seen.
// It is reached only by values that were read, never by unknown ones.
type goal struct {
	topics  []string // empty for all
	targets map[partitionID]*target
	unseen  bool // the group may have partitions that the last look did not show
}

type partitionID struct {
	topic string
	index int
}

func (id partitionID) String() string { return fmt.Sprintf("partition %d of %q", id.index, id.topic) }

// A target is one partition's part of a goal.
type target struct {
	set       bool  // its offsets have been read, so that the next four hold
	from, end int64 // what it has to read
	position  int64 // where it stood when it was last read
	lost      int64 // what it had lost already
	topicID   string
	committed bool // it was last read with a commit
	doubts    int  // looks to come in which the engine may yet find that it skipped deleted records
	reached   bool
	obstacle  string // why it may never be reached
}

// see takes in one look. It fails once the goal can no longer be reached. A whole look had no fault, so what it lacks is gone.
func (g *goal) see(body api.Group, whole bool) error {
	if g.targets == nil {
		g.targets = map[partitionID]*target{}
	}
	shown := map[partitionID]bool{}
	for _, p := range partitionsOf(body) {
		if len(g.topics) > 0 && !slices.Contains(g.topics, p.topic) {
			continue
		}
		id := p.id()
		if shown[id] = true; g.targets[id] == nil {
			g.targets[id] = &target{}
		}
		if err := g.targets[id].see(p, body.Protocol == lag.Share); err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
	}
	for id, t := range g.targets {
		switch {
		case shown[id] || t.reached:
		case t.committed && whole:
			return fmt.Errorf("%s: it is no longer the group's, so the topic or the commit was deleted", id)
		default: // with no commit, it is the group's only while it is assigned
			t.obstacle = "is no longer the group's"
		}
	}
	g.unseen = body.State == lag.UnknownState || len(g.targets) == 0 || len(g.absentTopics()) > 0
	return nil
}

func (g *goal) absentTopics() []string {
	absent := slices.Clone(g.topics)
	for id := range g.targets {
		absent = slices.DeleteFunc(absent, func(topic string) bool { return topic == id.topic })
	}
	return absent
}

func (t *target) see(p partition, share bool) error {
	switch t.obstacle = ""; {
	case t.reached:
		return nil
	case t.topicID != "" && p.topicID != "" && p.topicID != t.topicID:
		return errors.New("the topic was deleted and made anew")
	case p.Lag == nil || p.Lost == nil || p.Start == nil || p.End == nil:
		t.obstacle = "cannot be read"
		return nil
	case p.Offset != nil && *p.Offset > *p.End:
		t.obstacle = "has a commit beyond the end of its log"
		return nil
	case p.Offset == nil:
		t.obstacle = "has no commit"
	}

	// The lag leaves out transaction markers. A share group's also leaves out what was acknowledged out of order.
	position := *p.End - *p.Lag
	if share && *p.Lag > 0 && p.Offset != nil {
		position = *p.Offset
	}
	if !t.set {
		*t = target{set: true, topicID: p.topicID, from: position, end: *p.End, position: position, lost: *p.Lost, obstacle: t.obstacle}
		if p.Offset != nil { // the engine confirms an old loss only at its second look
			t.lost = max(t.lost, *p.Start-*p.Offset)
		}
	}
	overtaken := *p.Start > t.position && t.position < t.end
	switch t.doubts = max(t.doubts-1, 0); {
	case *p.End < t.end:
		return fmt.Errorf("its end went back from %d to %d, so the log was truncated or made anew", t.end, *p.End)
	case t.committed && p.Offset == nil:
		return errors.New("the topic or the commit was deleted")
	case *p.Lost > t.lost:
		return fmt.Errorf("it lost %s, deleted before the group read them", counted(*p.Lost-t.lost, "record"))
	case overtaken && p.Offset == nil:
		return fmt.Errorf("it lost %s, deleted before the group read them", counted(*p.Start-t.position, "record"))
	case overtaken && *p.Offset < *p.Start:
		t.obstacle = "has had records deleted that the group has not committed"
		return nil
	case overtaken:
		t.doubts = 1
	}
	t.position, t.committed = position, p.Offset != nil
	t.reached = position >= t.end && t.doubts == 0
	return nil
}

func (g *goal) reached() bool {
	for _, t := range g.targets {
		if !t.reached {
			return false
		}
	}
	return len(g.targets) > 0 && !g.unseen
}

// progress is in offsets, over the partitions that have been read.
func (g *goal) progress() (left, total int64) {
	for _, t := range g.targets {
		left += max(t.end-t.position, 0)
		total += t.end - min(t.from, t.position)
	}
	return left, total
}

// shortfall says what keeps the goal from being reached.
func (g *goal) shortfall() string {
	open := slices.SortedFunc(maps.Keys(g.targets), func(a, b partitionID) int { return cmp.Or(cmp.Compare(a.topic, b.topic), a.index-b.index) })
	open = slices.DeleteFunc(open, func(id partitionID) bool { return g.targets[id].reached })
	switch left, total := g.progress(); {
	case len(g.absentTopics()) > 0:
		return fmt.Sprintf("the group has no commit on the topic %q, and is assigned none of it", g.absentTopics()[0])
	case len(g.targets) == 0:
		return "the group has no commits, and no partition is assigned to it"
	case len(open) == 0:
		return "its members cannot be read, so it may have more partitions"
	default:
		worst := slices.MaxFunc(open, func(a, b partitionID) int { return g.targets[a].compare(g.targets[b]) })
		t := g.targets[worst]
		why := cmp.Or(t.obstacle, fmt.Sprintf("is at %d of %d", t.position, t.end))
		if left == 0 {
			return fmt.Sprintf("%s %s", worst, why)
		}
		return fmt.Sprintf("%d of %s unread; %s %s", left, counted(total, "record"), worst, why)
	}
}

// compare puts first a target that has never been read, and then the one with the most left.
func (t *target) compare(other *target) int {
	switch {
	case t.set == other.set:
		return cmp.Compare(t.end-t.position, other.end-other.position)
	case other.set:
		return 1
	default:
		return -1
	}
}
