package verdict

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// A Cluster is what one scrape found, as far as verdicts go.
type Cluster struct {
	Now          lag.Moment
	Window       time.Duration // stall_after
	Groups       []*tracker.Group
	Known        bool // Metadata was answered
	Shortfalls   []*tracker.Shortfall
	Coordinators int // partitions that hold the commits
}

// A ClusterJudgment is one kind of Kafka's own trouble. Its JSON is part of the stored format.
type ClusterJudgment struct {
	Alarm    Alarm                `json:"alarm"`
	Incident *lag.ClusterIncident `json:"incident,omitempty"`
}

// ClusterJudgments are in the order of clusterKinds.
type ClusterJudgments [len(clusterKinds)]ClusterJudgment

var clusterKinds = [...]struct {
	kind         lag.Kind
	what, action string
}{
	{lag.KindPartitionsOffline, "no leader", "Start the brokers that have the replicas. The consumers can do nothing meanwhile."},
	{lag.KindTooFewReplicas, "too few replicas in sync", "Bring those brokers back in sync. Until then, records or commits are held back, and the consumers can do nothing."},
}

// A hindrance is the trouble of Kafka's that a group is under.
type hindrance struct {
	*tracker.Shortfall
	what string
	open bool // it has lasted long enough for the cluster's incident
}

// judgeCluster takes Kafka's own trouble one step on, and notes which groups it holds up.
func (s *scrape) judgeCluster() (incidents []lag.ClusterIncident) {
	j := s.judge
	elapsed := min(s.Now.Monotonic-j.at, s.Window)
	if j.at = s.Now.Monotonic; len(s.Shortfalls) == 0 && j.Cluster == (ClusterJudgments{}) {
		return nil
	}
	held := s.heldUp()
	for i, k := range clusterKinds {
		var shown []*tracker.Shortfall
		c, judgment := Condition{Unknown: !s.Known, CloseAfter: s.Window / 3}, &j.Cluster[i]
		for _, short := range s.Shortfalls {
			if groups, holds := held[short]; holds && short.Offline == (k.kind == lag.KindPartitionsOffline) && s.Known {
				// Each partition has its own clock, since a rolling restart has some partition short all the time.
				c.Holds, c.Present, shown = true, c.Present || short.For >= s.Window, append(shown, short)
				s.troubled(short, k.what, groups, short.For >= s.Window || judgment.Alarm.IsOpen())
			}
		}
		if judgment.Alarm = judgment.Alarm.Next(c, elapsed); !judgment.Alarm.IsOpen() {
			judgment.Incident = nil
			continue
		}
		if len(shown) > 0 {
			incident := describeShortfalls(shown, held, k.what)
			if incident.Kind, incident.Action, incident.Since = k.kind, k.action, s.wall.UTC().Truncate(time.Second); judgment.Incident != nil {
				incident.Since = judgment.Incident.Since
			}
			judgment.Incident = &incident
		}
		if judgment.Incident != nil {
			incidents = append(incidents, *judgment.Incident)
		}
	}
	return incidents
}

func (s *scrape) troubled(short *tracker.Shortfall, what string, groups []*tracker.Group, open bool) {
	if s.judge.troubledAt = lag.Known(s.Now.Monotonic); open {
		s.meanwhile = append(s.meanwhile, fmt.Sprintf("%d of %q", short.Index, short.Topic))
	}
	for _, g := range groups {
		if s.hindered == nil {
			s.hindered = map[*tracker.Group]hindrance{}
		}
		if was, has := s.hindered[g]; !has || was.Topic != lag.OffsetsTopic && (short.Topic == lag.OffsetsTopic || !was.open) {
			s.hindered[g] = hindrance{short, what, open}
		}
	}
}

// heldUp returns the partitions that hold records or commits back, each with the groups that depend on it.
func (s *scrape) heldUp() map[*tracker.Shortfall][]*tracker.Group {
	byTopic, held := map[string][]*tracker.Shortfall{}, map[*tracker.Shortfall][]*tracker.Group{}
	for _, short := range s.Shortfalls {
		byTopic[short.Topic] = append(byTopic[short.Topic], short)
	}
	for _, g := range s.Groups {
		for _, t := range g.Topics {
			for _, short := range byTopic[t.Name] {
				if !t.Abandoned && t.Name != lag.OffsetsTopic && (short.Offline || short.TooFew()) {
					held[short] = append(held[short], g)
				}
			}
		}
	}
	coordinated := map[int32][]*tracker.Group{}
	for i := 0; i < len(s.Groups) && len(byTopic[lag.OffsetsTopic]) > 0; i++ {
		at := lag.CoordinatorPartition(s.Groups[i].Name, s.Coordinators)
		coordinated[at] = append(coordinated[at], s.Groups[i])
	}
	for _, short := range byTopic[lag.OffsetsTopic] {
		if groups := coordinated[short.Index]; short.Offline || short.TooFew() || !short.Minimum.IsKnown() && s.refusesCommits(short, groups) {
			held[short] = groups
		}
	}
	return held
}

// refusesCommits stands in for a minimum that we may not read: no group has committed there since it fell short, and
// two that used to are overdue. One is enough if a single replica is left.
func (s *scrape) refusesCommits(short *tracker.Shortfall, groups []*tracker.Group) bool {
	began, overdue := s.wall.Add(-short.For), 0
	for _, g := range groups {
		since := time.Unix(g.ActiveAt, 0).Sub(began)
		if since > 2*g.Interval {
			return false
		}
		if since > -s.Window && stoppedFor(g) > 0 {
			overdue++
		}
	}
	return overdue >= min(short.InSync, 2)
}

func describeShortfalls(shown []*tracker.Shortfall, held map[*tracker.Shortfall][]*tracker.Group, what string) lag.ClusterIncident {
	incident := lag.ClusterIncident{Brokers: []int32{}, Groups: []string{}}
	var partitions, brokers, groups []string
	for _, short := range shown {
		partitions, incident.Brokers = append(partitions, fmt.Sprintf("%d of %q", short.Index, short.Topic)), append(incident.Brokers, short.Missing...)
		for _, g := range held[short] {
			incident.Groups = append(incident.Groups, g.Name)
		}
	}
	slices.Sort(incident.Brokers)
	slices.Sort(incident.Groups)
	incident.Brokers, incident.Groups = slices.Compact(incident.Brokers), slices.Compact(incident.Groups)
	for _, id := range incident.Brokers {
		brokers = append(brokers, fmt.Sprint(id))
	}
	for _, name := range incident.Groups {
		groups = append(groups, fmt.Sprintf("%q", lag.Text(name)))
	}
	incident.Summary = fmt.Sprintf("Kafka has %s for %s, and lacks %s", what, some("partition", partitions), some("broker", brokers))
	if first := shown[0]; !first.Offline && !first.Minimum.IsKnown() {
		incident.Summary += "; we may not read min.insync.replicas, but nothing has been added there since"
	}
	if len(groups) > 0 {
		incident.Summary += "; this holds up " + some("group", groups)
	}
	incident.Summary += "."
	return incident
}

// some names a few of a list, after their noun.
func some(noun string, items []string) string {
	const most = 5
	switch n := len(items); {
	case n == 1:
		return noun + " " + items[0]
	case n > most:
		return fmt.Sprintf("%ss %s and %d more", noun, strings.Join(items[:most], ", "), n-most)
	}
	return noun + "s " + strings.Join(items, ", ")
}

// heldByKafka is the warning of a group that waits for the cluster's incident to end. It lasts until the group moves
// again, or pages for itself.
func (h *hearing) heldByKafka() finding {
	hindrance, has := h.hindered[h.Group]
	c := Condition{Present: has && hindrance.open && h.AliveAt != 0, Holds: !h.Urgent && stoppedFor(h.Group) > 0, CloseAfter: h.confirm()}
	return finding{Condition: c, kind: lag.KindStuck, byKafka: true}
}

// cannotCommit reports whether Kafka refuses the group's commits.
func (h *hearing) cannotCommit() bool {
	hindrance, has := h.hindered[h.Group]
	return has && hindrance.Topic == lag.OffsetsTopic
}
