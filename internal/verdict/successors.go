package verdict

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// handover is how long before or after a group stops its successor may begin, in seconds.
const handover = int64(24 * time.Hour / time.Second)

// noteBeginning notes when a group comes to life: for the first time, or after it was replaced or long away.
func (h *hearing) noteBeginning() {
	last, now := h.KnownAlive, h.AliveAt
	if now == last {
		return
	}
	away := handover
	for _, t := range h.Topics {
		away = max(away, 2*int64(t.Period()/time.Second))
	}
	if last == 0 && (h.Appeared || h.Watched > time.Hour) || last != 0 && (h.ReplacedBy != "" || now-last > away) {
		h.Began = now
	}
	h.KnownAlive, h.ReplacedBy = now, ""
}

// findSuccessor looks for a group that has taken this one's place, and gives it this one's history.
func (h *hearing) findSuccessor() bool {
	at := slices.IndexFunc(h.Topics, func(t *tracker.GroupTopic) bool { return !t.Abandoned })
	if h.ReplacedBy != "" || h.Members.Or(1) > 0 || at < 0 {
		return false
	}
	for _, g := range h.possibleSuccessors(h.Topics[at].Name) {
		if next := h.judge.of(g.Name); h.isReplacedBy(g, next) {
			if h.ReplacedBy = g.Name; next.Began > h.Began && h.ActiveAt != 0 {
				g.Inherit(h.Group)
			}
			return true
		}
	}
	return false
}

func (h *hearing) isReplacedBy(g *tracker.Group, next *Judgment) bool {
	stopped, name, other := h.AliveAt, h.named(), next.nameOf(g.Name)
	justBegan := stopped != 0 && next.Began > h.Began && max(next.Began-stopped, stopped-next.Began) <= handover
	sibling := name.random && other.random && name.stem == other.stem
	// A page ends only on progress.
	if g.AliveAt <= stopped || h.Urgent && g.ActiveAt <= stopped || !justBegan && !sibling || h.Expected && !g.Expected {
		return false
	}
	for _, t := range h.Topics {
		if !t.Abandoned && !slices.ContainsFunc(g.Topics, func(o *tracker.GroupTopic) bool { return o.Name == t.Name && !o.Left() }) {
			return false
		}
	}
	return name.stem == other.stem && !other.console || h.sharesClientID(g)
}

// sharesClientID reports whether the two groups, and no other that is at work, have a client id that someone chose.
func (h *hearing) sharesClientID(g *tracker.Group) bool {
	has := func(g *tracker.Group, id string) bool {
		return slices.ContainsFunc(g.StableMembers(), func(m *tracker.Member) bool { return m.ClientID == id })
	}
	for row := range h.Rows() {
		if owner := row.LastOwner; owner != nil && has(g, owner.ClientID) {
			return !defaultClientID.MatchString(owner.ClientID) &&
				!slices.ContainsFunc(h.Groups, func(third *tracker.Group) bool { return third != g && has(third, owner.ClientID) })
		}
	}
	return false
}

func (s *scrape) possibleSuccessors(topic string) []*tracker.Group {
	if s.readers == nil {
		s.readers = map[string][]*tracker.Group{}
		for _, g := range s.Groups {
			if j := s.judge.of(g.Name); g.AliveAt != 0 && j.ReplacedBy == "" && (j.Began != 0 || j.nameOf(g.Name).random) {
				for _, t := range g.Topics {
					s.readers[t.Name] = append(s.readers[t.Name], g)
				}
			}
		}
	}
	return s.readers[topic]
}
