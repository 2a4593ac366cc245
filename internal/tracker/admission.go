package tracker

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	// unsizedPerBatch bounds the groups whose commits are held before it is known whether they fit.
	unsizedPerBatch = 6000
	// resizeScrapes is how often a group that was left out is asked about, in case it has changed.
	resizeScrapes = 20
)

// An Admission decides which groups one scrape reports, within max_partitions. Ask Kafka about what [Admission.Next]
// returns, and pass the answers to [Admission.Take], until it returns none; then call [Admission.End].
// Short of max_partitions and some thousands of new groups, that takes one round.
type Admission struct {
	tracker *Tracker
	listing lag.Listing

	waiting, batch []*Group
	room           int
	refilled       bool
	seen           int64
	faults         []lag.Fault
}

// Admit starts a scrape. It covers the listed groups that pass the filter, the named ones, and those seen before:
// a coordinator on the move is in nobody's listing, so dropping out of it does not prove that a group is gone.
func (t *Tracker) Admit(metadata lag.Maybe[map[string]lag.Topic], listing lag.Listing, now lag.Moment) *Admission {
	t.setClock(now)
	if topics, answered := metadata.Get(); answered {
		t.keepMetadata(topics)
	}
	selection := t.settings.Selection
	for _, name := range listing.Groups {
		if t.groups[name] == nil && selection.Groups.Admits(name) && selection.Shard.Has(name) {
			g := t.add(name)
			if saved, shelved := t.shelf[name]; shelved {
				g.restore(saved, now.Wall.Sub(time.Unix(saved.ShelvedAt, 0)))
				delete(t.shelf, name)
			} else {
				g.Appeared = t.listedAll
			}
		}
	}
	t.listedAll = t.listedAll || listing.Complete
	a := &Admission{tracker: t, listing: listing, room: selection.MaxPartitions}
	t.reported, t.departures = t.reported[:0], nil
	a.waiting = make([]*Group, 0, len(t.groups))
	for _, g := range t.inOrder() {
		switch {
		case g.leftOut && a.isGone(g):
			t.remove(g)
		case !g.leftOut || (t.scrapes+g.serial)%resizeScrapes == 0:
			a.waiting = append(a.waiting, g)
		}
	}
	return a
}

func (t *Tracker) inOrder() []*Group {
	if t.ordered == nil {
		t.ordered = slices.SortedFunc(maps.Values(t.groups), byEntry)
	}
	return t.ordered
}

func (a *Admission) isListed(g *Group) bool {
	_, listed := slices.BinarySearch(a.listing.Groups, g.Name)
	return listed
}

func (a *Admission) isGone(g *Group) bool { return a.listing.Complete && !a.isListed(g) }

// Next returns the groups to ask about now.
func (a *Admission) Next() (names []string) {
	if len(a.waiting) == 0 && !a.refilled {
		a.refill()
	}
	names = make([]string, 0, len(a.waiting))
	for unsized := 0; len(names) < len(a.waiting) && unsized < unsizedPerBatch; {
		g := a.waiting[len(names)]
		if names = append(names, g.Name); g.leftOut || g.size == 0 {
			unsized++
		}
	}
	a.batch, a.waiting = a.waiting[:len(names)], a.waiting[len(names):]
	return names
}

// refill offers the room that is left to the groups that were left out before.
func (a *Admission) refill() {
	a.refilled = true
	room := a.room
	for _, g := range a.leftOut() {
		if g.askedIn != a.tracker.scrapes && g.size <= room {
			a.waiting, room = append(a.waiting, g), room-g.size
		}
	}
}

// Take takes in the answers about the groups that Next returned. Of a group that does not fit, only the size is kept.
func (a *Admission) Take(answers map[string]lag.Group) {
	t := a.tracker
	for _, g := range a.batch {
		answer := answers[g.Name]
		if g.named && answer.Denied {
			a.faults = append(a.faults, lag.Fault{
				Reason: lag.Authorization, Subject: lag.GroupSubject(g.Name), Cause: "we may not describe it", Remedy: "grant Describe on the group",
			})
		}
		if !g.named && (answer.Missing || answer.Denied) {
			if answer.Denied || a.isGone(g) {
				t.depart(g, lag.KnownIf(g.Topics, !answer.Denied).Or(nil), true)
				t.remove(g)
				continue
			}
			answer = lag.Group{Commits: lag.UnknownFor[lag.Commits](answer.Commits.Reason())}
		}
		if g.askedIn = t.scrapes; g.leftOut && !answer.Commits.IsKnown() {
			continue
		}
		t.depart(g, g.update(answer, t.metadata, t.settings.Selection.Topics, t.now.Wall.Unix()), false)
		g.leftOut, g.size = false, 0
		for _, topic := range g.Topics {
			g.size += t.metadata[topic.Name].Partitions
		}
		g.claim.update(g, answer)
		t.reported = append(t.reported, g)
	}

	size := 0
	for _, g := range t.reported {
		size += g.size
	}
	if a.room = t.settings.Selection.MaxPartitions; size > a.room {
		slices.SortFunc(t.reported, byClaim)
	}
	t.reported = slices.DeleteFunc(t.reported, func(g *Group) bool {
		if g.leftOut = !g.named && g.size > a.room; g.leftOut {
			t.depart(g, nil, true)
			topics := g.Topics
			g.answer, g.members, g.ownership, g.Topics, g.Consumers = lag.Group{}, nil, ownership{}, nil, nil
			g.shelve(topics, t.now.Wall.Unix())
		} else {
			a.room = max(a.room-g.size, 0)
		}
		return g.leftOut
	})
}

func (a *Admission) leftOut() (left []*Group) {
	for _, g := range a.tracker.inOrder() {
		if g.leftOut {
			left = append(left, g)
		}
	}
	slices.SortFunc(left, byClaim)
	return left
}

// End returns how many groups were seen, and faults for named ones that are denied and for those that did not fit.
func (a *Admission) End() (seen lag.Maybe[int64], faults []lag.Fault) {
	t, needed := a.tracker, 0
	for _, g := range t.inOrder() {
		needed += g.size
		if g.leftOut && a.isListed(g) || !g.answer.Missing && (g.answer.Commits.IsKnown() || g.answer.Description.IsKnown()) {
			a.seen++
		}
	}
	if left := a.leftOut(); len(left) > 0 {
		faults = []lag.Fault{{
			Reason: lag.Limit,
			Cause: fmt.Sprintf("%d groups, such as %q, do not fit in max_partitions (%d); all groups together take %d",
				len(left), left[0].Name, t.settings.Selection.MaxPartitions, needed),
			Remedy: "raise max_partitions, or narrow the group and topic filters; with the Prometheus exporter, move to direct.yaml, which needs a fraction of its memory",
		}}
	}
	if !slices.IsSortedFunc(t.reported, byEntry) {
		slices.SortFunc(t.reported, byEntry)
	}
	faults = append(faults, t.keepReportedTopics(a.room)...)
	return lag.KnownIf(a.seen, a.listing.Answered), append(a.faults, faults...)
}
