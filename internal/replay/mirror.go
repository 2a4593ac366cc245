package replay

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// absentScrapes is for how many scrapes a commit that a recording leaves out is unknown, before it counts as deleted.
const absentScrapes = 4

// A mirror makes a Cluster look as a recording's rows say.
type mirror struct {
	*Cluster
	scrapes int
	logs    map[lag.Partition]*recordedLog
	groups  map[string]*recordedGroup
	last    []*place // by row: most scrapes have the rows of the one before, which then need no lookup
}

type recordedLog struct {
	*Log
	start, end lag.Maybe[int64] // in this scrape
	readTo     lag.Maybe[int64] // by all groups, in this scrape
	endAt      time.Duration    // when the end was last given
	thinAt     int              // batches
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
	log    *recordedLog
	group  *recordedGroup
	owner  lag.Maybe[string]
	seenIn int
}

func newMirror(now time.Time) *mirror {
	return &mirror{Cluster: NewCluster(now), logs: map[lag.Partition]*recordedLog{}, groups: map[string]*recordedGroup{}}
}

func (m *mirror) show(s Scrape) {
	m.scrapes++
	m.Now = m.Now.Add(s.At.Sub(m.Now.Wall))
	for i := range s.Rows {
		row := &s.Rows[i]
		if i == len(m.last) {
			m.last = append(m.last, nil)
		}
		if p := m.last[i]; p == nil || p.seenIn != m.scrapes-1 || p.name != row.Group || p.Partition != row.Partition {
			m.last[i] = m.placeOf(row)
		}
		m.last[i].take(row, m.scrapes)
	}
	for _, log := range m.logs {
		log.update(m.Now)
	}
	for name, g := range m.groups {
		if g.update(m.scrapes); len(g.places) == 0 {
			delete(m.groups, name)
			delete(m.Groups, name)
		}
	}
}

func (m *mirror) placeOf(row *Row) *place {
	log := m.logs[row.Partition]
	if log == nil {
		log = &recordedLog{Log: m.Log(row.Partition), endAt: m.Now.Monotonic}
		m.logs[row.Partition] = log
	}
	if row.Group == "" {
		return &place{Partition: row.Partition, log: log}
	}
	g := m.groups[row.Group]
	if g == nil {
		g = &recordedGroup{Group: m.Group(row.Group), places: map[lag.Partition]*place{}}
		m.groups[row.Group] = g
	}
	if g.places[row.Partition] == nil {
		g.places[row.Partition], g.changed = &place{name: row.Group, Partition: row.Partition, log: log, group: g}, true
	}
	return g.places[row.Partition]
}

func (p *place) take(row *Row, scrape int) {
	log, g, first := p.log, p.group, p.seenIn != scrape
	if p.seenIn, log.start, log.end = scrape, lag.Larger(log.start, row.Start), lag.Larger(log.end, row.End); g == nil {
		return
	}
	if g.seenIn != scrape {
		g.changed, g.members, g.seenIn, g.rows = g.changed || g.members != row.Members, row.Members, scrape, 0
	}
	if first {
		g.rows++
	}
	g.changed, p.owner = g.changed || p.owner != row.Owner, row.Owner
	commit, committed := row.Committed.Get()
	if log.readTo = lag.Known(min(log.readTo.Or(commit), commit)); committed {
		g.Commit(p.Partition, commit)
	} else {
		g.Uncommit(p.Partition)
	}
}

// spread is the widest time over which the records between two rows are given one timestamp, in up to spreadParts.
const (
	spread      = 5 * time.Minute
	spreadParts = 16
)

func (l *recordedLog) update(now lag.Moment) {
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
	if read, watched := l.readTo.Get(); watched && len(l.Batches) > l.thinAt {
		l.Thin(now.Monotonic, read)
		l.thinAt = 2*len(l.Batches) + 16
	}
	l.start, l.end, l.readTo = lag.Maybe[int64]{}, lag.Maybe[int64]{}, lag.Maybe[int64]{}
}

func (g *recordedGroup) update(scrape int) {
	if g.Unreachable = g.seenIn != scrape; g.Unreachable || g.rows < len(g.places) {
		for at, p := range g.places {
			if scrape-p.seenIn > absentScrapes {
				g.Uncommit(at)
				delete(g.places, at)
				g.changed = true
			} else if p.seenIn != scrape {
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
	const mostMembers = 1000 // more would tell nothing new
	for n := len(g.Members); int64(n) < min(g.members.Or(0), mostMembers); n++ {
		g.Members = append(g.Members, lag.Member{
			ID: "\x00" + strconv.Itoa(n), Assigned: lag.KnownIf(map[string][]int32{}, hasOwners),
			Subscribed: lag.KnownIf(slices.Collect(maps.Keys(topics)), hasOwners),
		})
	}
}
