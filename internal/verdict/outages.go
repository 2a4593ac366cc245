package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// An outage is at least so many groups that stopped within so long of each other.
const (
	outageGroups = 5
	outageWithin = time.Minute
)

// An Outage is what a group that stopped together with others knows of that.
type Outage struct {
	Start    time.Time `json:"start"`
	Sentence string    `json:"sentence"`
}

// stoppedFor is for how long a group that used to commit has stood, if that is longer than it takes to commit.
// A stall from before we began to watch has no known start.
func stoppedFor(g *tracker.Group) (longest time.Duration) {
	for row := range g.Rows() {
		if row.Owing > 0 && row.Overdue() && !row.Topic.Abandoned && g.ActiveAt != 0 && int64(row.Since) > g.FirstSeen {
			longest = max(longest, row.Standing())
		}
	}
	return longest
}

// outageOf returns the outage that the group's stall is part of, if any. The first call of a scrape finds them all.
func (s *scrape) outageOf(g *tracker.Group) Outage {
	if s.outages != nil {
		return s.outages[g]
	}
	type stopped struct {
		*hearing
		ago time.Duration
	}
	var (
		all   []stopped
		named []Outage
	)
	for i := range s.hearings {
		if outage := s.hearings[i].Outage; outage != (Outage{}) && !slices.Contains(named, outage) {
			named = append(named, outage)
		}
	}
	s.outages = map[*tracker.Group]Outage{}
	for i := range s.hearings {
		if h := &s.hearings[i]; stoppedFor(h.Group) > 0 && h.excuse(h.Members.Or(1) == 0) == "" {
			ago := stoppedFor(h.Group)
			if at := slices.IndexFunc(named, func(o Outage) bool { return (s.wall.Sub(o.Start) - ago).Abs() <= outageWithin+h.Interval/2 }); at >= 0 {
				s.outages[h.Group] = named[at]
			} else {
				all = append(all, stopped{h, ago})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b stopped) int { return cmp.Compare(b.ago, a.ago) })
	for ; len(all) > 0; all = all[1:] {
		var together []*tracker.Group
		for _, next := range all {
			if all[0].ago-next.ago > outageWithin {
				break
			}
			together = append(together, next.Group)
		}
		if len(together) >= outageGroups {
			outage := Outage{Start: s.wall.Add(-all[0].ago).UTC().Truncate(time.Second)}
			outage.Sentence = fmt.Sprintf("%d groups stopped within a minute of %s, and they share %s", len(together), outage.Start.Format("15:04:05 UTC"), shared(together))
			for _, g := range together {
				s.outages[g] = outage
			}
			all = all[len(together)-1:]
		}
	}
	return s.outages[g]
}

// shared says what the stalls of all the groups have in common.
func shared(groups []*tracker.Group) string {
	hosts, leaders, topics := map[string]bool{}, map[int32]bool{}, map[string]int{}
	for _, g := range groups {
		var last *tracker.GroupTopic
		for row := range g.Rows() {
			if !row.Overdue() {
				continue
			}
			if hosts[cmp.Or(row.LastOwner, &lag.Owner{}).ClientHost], leaders[row.Leader()] = true, true; row.Topic != last {
				last, topics[row.Topic.Name] = row.Topic, topics[row.Topic.Name]+1
			}
		}
	}
	var common []string
	for host := range hosts {
		if len(hosts) == 1 && host != "" {
			common = append(common, fmt.Sprintf("the host %q", host))
		}
	}
	for _, t := range groups[0].Topics {
		if topics[t.Name] == len(groups) && len(common) < 2 {
			common = append(common, fmt.Sprintf("the topic %q", t.Name))
		}
	}
	for leader := range leaders {
		if len(leaders) == 1 && leader != lag.NoBroker {
			common = append(common, fmt.Sprintf("broker %d as their leader", leader))
		}
	}
	if len(common) == 0 {
		return "only that moment, so look for something that they all depend on"
	}
	return strings.Join(common, " and ")
}
