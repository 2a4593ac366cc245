package review

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/sim"
)

const day = 24 * time.Hour

// A stage is a modelled cluster, on which each group has a topic of its own name.
type stage struct {
	*sim.Cluster
	receiver  *sim.Receiver
	history   *history.History
	interval  time.Duration
	consumers []*consumer
	last      *lag.Report
}

// A consumer's rates are for each of its three partitions. It commits every 5 seconds.
type consumer struct {
	name              string
	traffic, capacity int64
	holds             time.Duration
	stuck             int // so many of its partitions
	positions         [3]int64
}

func newStage(selection lag.Selection, interval time.Duration, consumers ...*consumer) *stage {
	s := &stage{Cluster: sim.NewCluster(), receiver: sim.NewReceiver(selection, interval), history: history.New(interval), interval: interval, consumers: consumers}
	for _, c := range consumers {
		for p := range int32(len(c.positions)) {
			s.Log(lag.Partition{Topic: c.name, Index: p})
		}
		s.Group(c.name).Members = []lag.Member{s.Member("pod", c.name)}
	}
	return s
}

func (s *stage) run(length time.Duration) {
	for range length / time.Second {
		s.Now = s.Now.Add(time.Second)
		for _, c := range s.consumers {
			for i := range c.positions {
				p := lag.Partition{Topic: c.name, Index: int32(i)}
				if s.Log(p).Append(c.traffic, s.Now); i >= c.stuck {
					c.positions[i] = min(c.positions[i]+c.capacity, s.Log(p).EndAt(s.Now.Monotonic-c.holds))
				}
				if s.Now.Monotonic%(5*time.Second) == 2*time.Second {
					s.Group(c.name).Commit(p, c.positions[i])
				}
			}
		}
		if s.Now.Monotonic%s.interval == 0 {
			s.scrape()
		}
	}
}

func (s *stage) scrape() {
	s.last = s.receiver.Scrape(s.Cluster)
	s.history.Add(s.last, s.Now, func(string) bool { return false })
}

func (s *stage) review(back time.Duration, team string) api.Review {
	return Of(s.history, s.last, Question{From: s.Now.Wall.Add(-back), To: s.Now.Wall, Team: team})
}

func used(r api.Review) map[string]float64 {
	shares := map[string]float64{}
	for _, row := range r.Headroom.Rows {
		if row.Used != nil {
			shares[row.Group] = *row.Used
		}
	}
	return shares
}

func TestHeadroomIsKnownOnlyOfAGroupThatWasPushed(t *testing.T) {
	for _, interval := range []time.Duration{3 * time.Second, sim.Interval, 32 * time.Second} {
		light, heavy := &consumer{name: "light", traffic: 10, capacity: 100}, &consumer{name: "heavy", traffic: 90, capacity: 100}
		poisoned, skipper := &consumer{name: "poisoned", traffic: 10, capacity: 100}, &consumer{name: "skipper", traffic: 10, capacity: 1e6}
		s := newStage(sim.Defaults(), interval, light, heavy, poisoned, skipper,
			&consumer{name: "prompt", traffic: 10, capacity: 100}, &consumer{name: "retry", traffic: 10, capacity: 100, holds: 5 * time.Minute})
		s.run(20 * time.Minute)
		assert.Empty(t, used(s.review(day, "")), interval)

		light.stuck, poisoned.stuck, skipper.stuck = 3, 1, 3
		s.run(20 * time.Minute)
		heavy.stuck = 3
		s.run(2 * time.Minute)
		light.stuck, heavy.stuck, skipper.stuck = 0, 0, 0
		s.run(20 * time.Minute)

		r := s.review(day, "")
		assert.InDeltaMapValues(t, map[string]float64{"heavy": 0.9, "light": 0.1}, used(r), 0.05, interval)
		assert.Equal(t, "heavy", r.Headroom.Rows[0].Group)
		assert.Equal(t, 6, r.Headroom.Total)

		light.traffic, light.capacity = 500, 5000
		s.run(35 * time.Minute)
		assert.NotContains(t, used(s.review(day, "")), "light", "it has kept up with far more, so its capacity is another")
	}
}

func TestPagesAndLateTimeAreSummedByTeamAndWithinTheSpan(t *testing.T) {
	selection, resting := sim.Defaults(), false
	selection.Teams = []lag.Team{{Name: "pay", Match: regexp.MustCompile("^billing")}}
	quiet := selection.Default
	quiet.NoPage = true
	selection.Entries = []lag.Entry{{Name: "office", Policy: selection.Default, OffHours: func(time.Time) bool { return resting }}, {Name: "muted", Policy: quiet}}
	all := []*consumer{{name: "billing"}, {name: "office"}, {name: "muted"}, {name: "console-consumer-1"}}
	s := newStage(selection, sim.Interval, all...)
	for round := range 4 {
		for _, c := range all {
			c.traffic, c.capacity = 1, 1e6
			c.stuck = 3 * (round % 2)
		}
		if resting = round%2 == 1; round == 3 {
			s.Group("console-consumer-1").Members = nil
		}
		s.run(time.Hour)
	}

	r := s.review(7*day, "pay")
	require.Len(t, r.ByCause.Rows, 1)
	assert.Equal(t, []int{1, 2, 0}, []int{r.Groups, r.Pages, r.Warnings})
	assert.InDelta(t, 2*56, r.ByCause.Rows[0].Paged.Duration().Minutes(), 4)
	assert.InDelta(t, 0.51, *r.WithinTarget, 0.01)
	assert.False(t, r.Complete)
	assert.Contains(t, r.Notes[0], "less time than was asked for")

	r = s.review(30*time.Minute, "")
	assert.True(t, r.Complete)
	assert.Equal(t, 1, r.Pages)
	assert.Equal(t, api.Seconds(1800), r.ByCause.Rows[0].Paged)
	shares := map[string]float64{}
	for _, row := range r.Targets.Rows {
		shares[row.Group] = row.WithinTarget
	}
	assert.InDeltaMapValues(t, map[string]float64{"billing": 0.51, "muted": 0.51, "office": 1}, shares, 0.01)
	assert.Equal(t, []api.ExcuseRow{
		{Group: "console-consumer-1", Because: "it is a console consumer"}, {Group: "muted", Because: "its entry says page: false"},
		{Group: "office", Because: "it is within its off_hours"},
	}, r.WouldNotPage.Rows)

	s.Now = s.Now.Add(3 * time.Hour)
	s.scrape()
	assert.Regexp(t, `^Kafka went unwatched from .* to `, s.review(time.Hour, "").Notes[0])
}

func TestAnUnusedGroupHasTheCommandThatDeletesItAndNoOther(t *testing.T) {
	report := &lag.Report{}
	for name, protocol := range map[string]lag.Protocol{"junk": lag.Classic, "-it's $(x)": lag.Share, "junk\x00too": lag.Classic, "bad\xff": lag.Classic} {
		report.Groups = append(report.Groups, lag.GroupReport{Name: name, Protocol: protocol, Outlook: lag.Outlook{Unused: lag.Known(time.Unix(0, 0))}})
	}
	r, commands := Of(history.New(time.Minute), report, Question{}), map[string]string{}
	for _, row := range r.Unused.Rows {
		commands[row.Group] = row.Command
	}
	assert.Equal(t, map[string]string{
		"junk":       `kafka-consumer-groups.sh --bootstrap-server "$KAFKA_BROKERS" --delete --group junk`,
		"-it's $(x)": `kafka-share-groups.sh --bootstrap-server "$KAFKA_BROKERS" --delete --group='-it'\''s $(x)'`, "junk\x00too": "", "bad\xff": "",
	}, commands)
	assert.Empty(t, r.WouldNotPage.Rows)
}

func crowd(groups int) (*history.History, *lag.Report, lag.Moment) {
	h, report, now := history.New(time.Minute), &lag.Report{Up: true}, lag.Moment{Wall: time.Unix(1e9, 0)}
	for g := range groups {
		report.Groups = append(report.Groups, lag.GroupReport{
			Name: fmt.Sprintf("g%05d", g), WatchedTime: time.Hour, Topics: []lag.GroupTopic{{}}, Incident: &lag.Incident{Severity: lag.Page, Since: now.Wall},
		})
	}
	h.Add(report, now, nil)
	return h, report, now
}

func TestPagesHoldEachRowOnce(t *testing.T) {
	h, report, now := crowd(250)
	seen := map[string]bool{}
	for page := 1; page <= 4; page++ {
		r := Of(h, report, Question{From: now.Wall, To: now.Wall, Page: page, PageRows: 100})
		assert.Equal(t, api.Paging{Page: min(page, 3), LastPage: 3}, r.Paging)
		assert.Equal(t, 250, r.Pages)
		for i, row := range r.Headroom.Rows {
			seen[row.Group], seen[r.ByCause.Rows[i].LastID] = true, true
		}
	}
	assert.Len(t, seen, 500)
}

func TestOnlyAllOfTheTimeIsAHundredPercent(t *testing.T) {
	assert.Equal(t, []string{"100%", "99.99%", "57%", "0%"}, []string{Percent(1), Percent(0.999999), Percent(0.57), Percent(0)})
}

// BenchmarkCrowd has 22,000 groups that all page.
func BenchmarkCrowd(b *testing.B) {
	h, report, now := crowd(22_000)
	b.Run("review", func(b *testing.B) {
		for b.Loop() {
			Of(h, report, Question{From: now.Wall, To: now.Wall, PageRows: 100})
		}
	})
	b.Run("scrape", func(b *testing.B) {
		for b.Loop() {
			now = now.Add(sim.Interval)
			h.Add(report, now, nil)
		}
	})
}
