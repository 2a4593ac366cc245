package replay

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Skew is how far apart the moments may be at which the values of one scrape were read. Exporters read ends before
// commits, and some serve what they read a minute ago.
const Skew = 2 * time.Minute

// What a recording leaves out is unknown at first. It counts as deleted after absentScrapes and its own time.
const (
	absentScrapes = 4
	absentCommit  = Skew
	absentTopic   = time.Hour
)

// A mirror makes a Cluster look as a recording's rows say.
type mirror struct {
	*Cluster
	tick       tick
	logs       map[lag.Partition]*recordedLog
	inOrder    []*recordedLog // the same, which is quicker to go through
	groups     map[string]*recordedGroup
	last       []*place // by row: most scrapes have the rows of the one before, which then need no lookup
	partitions int      // with those below a recorded one
	tidyAt     time.Duration

	watchedFrom lag.Maybe[time.Duration] // the first scrape with a group

	has    Facts
	hasLag bool // a group's partition had an end
}

// A tick is a scrape's number and time.
type tick struct {
	scrape int
	at     time.Duration
}

func (t tick) isLongAfter(seen tick, patience time.Duration) bool {
	return t.scrape-seen.scrape > absentScrapes && t.at-seen.at > patience
}

type recordedLog struct {
	*Log
	topic      string
	start, end lag.Maybe[int64] // in this scrape
	readTo     lag.Maybe[int64] // by all groups, in this scrape
	endAt      time.Duration    // when the end was last given
	thinAt     int              // batches
	seen       tick
}

type recordedGroup struct {
	*Group
	places  map[lag.Partition]*place
	members lag.Maybe[int64]
	seenIn  int  // the scrape
	rows    int  // in that
	changed bool // its members or owners
}

// A place is what a row is about.
type place struct {
	name string
	lag.Partition
	log   *recordedLog
	group *recordedGroup
	owner lag.Maybe[string]
	seen  tick

	shown       int64 // the last commit that the engine was given
	beyond      int64 // a commit that the end has yet to reach
	beyondSince tick
}

func newMirror(now time.Time) *mirror {
	return &mirror{Cluster: NewCluster(now), logs: map[lag.Partition]*recordedLog{}, groups: map[string]*recordedGroup{}}
}

func (m *mirror) show(s Scrape) (err error) {
	m.Now = m.Now.Add(s.At.Sub(m.Now.Wall))
	m.tick = tick{m.tick.scrape + 1, m.Now.Monotonic}
	for i := range s.Rows {
		row := &s.Rows[i]
		if i == len(m.last) {
			m.last = append(m.last, nil)
		}
		if p := m.last[i]; p == nil || p.seen.scrape != m.tick.scrape-1 || p.name != row.Group || p.Partition != row.Partition {
			if m.last[i], err = m.placeOf(row); err != nil {
				return fmt.Errorf("at %s: %w", s.At.Format(time.RFC3339), err)
			}
		}
		m.last[i].take(row, m.tick)
		m.has = Facts{m.has.Starts || row.Start.IsKnown(), m.has.Members || row.Members.IsKnown(), m.has.Owners || row.Owner.IsKnown()}
	}
	if len(m.groups) > 0 {
		m.watchedFrom = lag.Known(m.watchedFrom.Or(m.tick.at))
	}
	for _, log := range m.inOrder {
		log.update(m.Now, m.watchedFrom)
	}
	for i, p := range m.last[:len(s.Rows)] {
		if p.group != nil {
			p.commit(s.Rows[i].Committed, m.tick)
			m.hasLag = m.hasLag || !p.log.Leaderless
		}
	}
	for name, g := range m.groups {
		if g.update(m.tick); len(g.places) == 0 {
			delete(m.groups, name)
			delete(m.Groups, name)
		}
	}
	if m.tick.at >= m.tidyAt {
		m.tidyAt = m.tick.at + absentTopic
		m.dropAbsentTopics()
	}
	return nil
}

func (m *mirror) logOf(p lag.Partition) (*recordedLog, error) {
	if log := m.logs[p]; log != nil {
		return log, nil
	}
	had := 0
	if topic := m.Topics[p.Topic]; topic != nil {
		had = len(topic.Logs)
	}
	if m.partitions += max(int(p.Index)+1-had, 0); m.partitions > MaxPartitions {
		return nil, fmt.Errorf("partition %d of %q would give the cluster over %d partitions", p.Index, p.Topic, MaxPartitions)
	}
	m.logs[p] = &recordedLog{Log: m.Log(p), topic: p.Topic, endAt: m.Now.Monotonic}
	m.inOrder = append(m.inOrder, m.logs[p])
	m.Topics[p.Topic].ID = lag.TopicID{} // which no recording tells
	return m.logs[p], nil
}

func (m *mirror) placeOf(row *Row) (*place, error) {
	log, err := m.logOf(row.Partition)
	if err != nil {
		return nil, err
	}
	if row.Group == "" {
		return &place{Partition: row.Partition, log: log}, nil
	}
	g := m.groups[row.Group]
	if g == nil {
		g = &recordedGroup{Group: m.Group(row.Group), places: map[lag.Partition]*place{}}
		m.groups[row.Group] = g
	}
	if g.places[row.Partition] == nil {
		g.places[row.Partition], g.changed = &place{name: row.Group, Partition: row.Partition, log: log, group: g}, true
	}
	return g.places[row.Partition], nil
}

func (m *mirror) dropAbsentTopics() {
	present := map[string]bool{}
	for p, log := range m.logs {
		present[p.Topic] = present[p.Topic] || !m.tick.isLongAfter(log.seen, absentTopic)
	}
	maps.DeleteFunc(m.logs, func(p lag.Partition, _ *recordedLog) bool { return !present[p.Topic] })
	m.inOrder = slices.DeleteFunc(m.inOrder, func(log *recordedLog) bool { return !present[log.topic] })
	for name, topic := range m.Topics {
		if !present[name] {
			m.partitions -= len(topic.Logs)
			delete(m.Topics, name)
		}
	}
}

func (p *place) take(row *Row, now tick) {
	log, g, first := p.log, p.group, p.seen.scrape != now.scrape
	p.seen, log.seen, log.start, log.end = now, now, lag.Larger(log.start, row.Start), lag.Larger(log.end, row.End)
	if commit, committed := row.Committed.Get(); committed || g != nil {
		log.readTo = lag.Known(min(log.readTo.Or(commit), commit))
	}
	if g == nil {
		return
	}
	if g.seenIn != now.scrape {
		g.changed, g.members, g.seenIn, g.rows = g.changed || g.members != row.Members, row.Members, now.scrape, 0
	}
	if first {
		g.rows++
	}
	g.changed, p.owner = g.changed || p.owner != row.Owner, row.Owner
}

// commit shows a commit beyond the end only once the end has had the time to reach it, and has not. Until then the
// commit was merely read later than the end, and stands at the end.
func (p *place) commit(committed lag.Maybe[int64], now tick) {
	commit, known := committed.Get()
	if !known {
		p.group.Uncommit(p.Partition)
		return
	}
	if end := p.log.End; commit > end && !p.log.Leaderless {
		if end >= p.beyond {
			p.beyond, p.beyondSince = commit, now
		}
		if !now.isLongAfter(p.beyondSince, Skew) {
			commit = min(commit, max(end, p.shown))
		}
	} else {
		p.beyond = 0
	}
	p.shown = commit
	p.group.Commit(p.Partition, commit)
}

// spread is the widest time over which the records between two rows are given one timestamp, in up to spreadParts.
const (
	spread      = 5 * time.Minute
	spreadParts = 16
)

// pastBatches is how many a log may have before any group has come, for whom any of them may be the oldest unread.
const pastBatches = 4096

func (l *recordedLog) update(now lag.Moment, watchedFrom lag.Maybe[time.Duration]) {
	end, given := l.end.Get()
	if l.Leaderless = !given; given {
		if end < l.End {
			*l.Log = Log{}
		}
		gap := now.Monotonic - l.endAt
		for parts := min(max(gap/spread, 1), spreadParts); parts > 0; parts, gap = parts-1, gap-gap/parts {
			l.Append((end-l.End)/int64(parts), now.Add(gap/parts-gap))
		}
		if start := min(l.start.Or(0), end); start > l.Start {
			l.DeleteBefore(start)
		}
		l.endAt = now.Monotonic
	}
	if watchedFrom.IsKnown() {
		l.readTo = lag.Known(l.readTo.Or(l.End))
	}
	if len(l.Batches) > l.thinAt && (l.readTo.IsKnown() || len(l.Batches) > pastBatches) {
		l.Thin(now.Monotonic, watchedFrom.Or(now.Monotonic), l.readTo.Or(0))
		l.thinAt = 2*len(l.Batches) + 16
	}
	l.start, l.end, l.readTo = lag.Maybe[int64]{}, lag.Maybe[int64]{}, lag.Maybe[int64]{}
}

func (g *recordedGroup) update(now tick) {
	if g.Unreachable = g.seenIn != now.scrape; g.Unreachable || g.rows < len(g.places) {
		for at, p := range g.places {
			if now.isLongAfter(p.seen, absentCommit) {
				g.Uncommit(at)
				delete(g.places, at)
				g.changed = true
			} else if p.seen.scrape != now.scrape {
				g.Commits.Set(at.Topic, at.Index, lag.Commit{})
			}
		}
	}
	if g.changed {
		g.describeMembers()
	}
}

// describeMembers makes a member of each owner, and adds idle ones up to the count. Where a recording has no owners,
// it is unknown what the members read.
func (g *recordedGroup) describeMembers() {
	g.Members, g.changed = nil, false
	topics, hasOwners := map[string]bool{}, false
	for at, p := range g.places {
		if hasOwners = hasOwners || p.owner.IsKnown(); p.owner.Or("") != "" {
			assigned := g.Join(p.owner.Or(""), at.Topic).Assigned.Or(nil)
			assigned[at.Topic], topics[at.Topic] = append(assigned[at.Topic], at.Index), true
		}
	}
	g.Undescribed = !hasOwners && !g.members.IsKnown()
	const mostMembers = 1000 // more would tell nothing new
	for n := len(g.Members); int64(n) < min(g.members.Or(0), mostMembers); n++ {
		g.Members = append(g.Members, lag.Member{
			ID: "\x00" + strconv.Itoa(n), Assigned: lag.KnownIf(map[string][]int32{}, hasOwners),
			Subscribed: lag.KnownIf(slices.Collect(maps.Keys(topics)), hasOwners),
		})
	}
}
