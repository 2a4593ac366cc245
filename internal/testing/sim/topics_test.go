package sim

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// A flow says how many records a topic gets in the minute that ends at a time.
type flow func(at time.Time) int64

func steady(n int64) flow { return func(time.Time) int64 { return n } }

func between(from, to float64, n int64) flow {
	return func(at time.Time) int64 {
		hour := float64(at.Hour()) + float64(at.Minute())/60
		return lag.KnownIf(n, hour >= from && hour < to).Or(0)
	}
}

func onWeekdays(f flow) flow {
	return func(at time.Time) int64 {
		return lag.KnownIf(f(at), at.Weekday() != time.Saturday && at.Weekday() != time.Sunday).Or(0)
	}
}

// A topicStage has the topic orders, which the group billing keeps up with, and is scraped once a minute.
type topicStage struct {
	*testing.T
	*Cluster
	selection lag.Selection
	flows     map[string]flow
	receiver  *Receiver // nil while there is none
	report    *lag.Report
	events    []lag.Event // of topics
}

// newTopicStage begins at midnight of a Monday.
func newTopicStage(t *testing.T, orders flow) *topicStage {
	t.Parallel()
	s := &topicStage{T: t, Cluster: NewCluster(), selection: Defaults(), flows: map[string]flow{"orders": orders}}
	s.Now.Wall = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	return s
}

var orders = lag.Partition{Topic: "orders"}

func (s *topicStage) start(saved []byte) {
	s.receiver = ResumeReceiver(s.selection, time.Minute, saved)
}

func (s *topicStage) pass(d time.Duration) {
	for range d / time.Minute {
		s.Now = s.Now.Add(time.Minute)
		for topic, f := range s.flows {
			s.Log(lag.Partition{Topic: topic}).Append(f(s.Now.Wall), s.Now)
		}
		if s.Group("billing").Commit(orders, s.Log(orders).End); s.receiver != nil {
			s.report = s.receiver.Scrape(s.Cluster)
			s.events = append(s.events, slices.DeleteFunc(slices.Clone(s.report.Told), func(e lag.Event) bool { return !e.OfTopic() })...)
		}
	}
}

func (s *topicStage) topic(name string) lag.TopicReport {
	if at := slices.IndexFunc(s.report.Topics, func(t lag.TopicReport) bool { return t.Name == name }); at >= 0 {
		return s.report.Topics[at]
	}
	return lag.TopicReport{}
}

// opensAfter expects an incident between two times from now, and none before.
func (s *topicStage) opensAfter(name string, kind lag.Kind, soonest, latest time.Duration) *lag.Incident {
	s.Helper()
	s.events = nil
	s.pass(soonest - time.Minute)
	require.Empty(s, s.events)
	s.pass(latest - soonest + time.Minute)
	require.Len(s, s.events, 1)
	require.Equal(s, kind, s.topic(name).Incident.Kind)
	return s.topic(name).Incident
}

func TestHealthyRhythmsAreNoIncident(t *testing.T) {
	hourly := func(at time.Time) int64 { return lag.KnownIf[int64](500, at.Minute() == 7).Or(0) }
	for name, f := range map[string]flow{
		"office hours": onWeekdays(between(8, 18, 60)), "a nightly batch": between(2, 2.1, 1000), "a long nightly batch": between(1, 5, 1000),
		"a batch on weekdays": onWeekdays(between(2, 2.1, 1000)), "hourly": hourly, "never a record": steady(0),
		"a hundredth at night": func(at time.Time) int64 { return 1 + between(8, 18, 100)(at) },
	} {
		// The receiver meets it before the first weekend in its log, or at the end of the second.
		for _, past := range []time.Duration{4*day + 20*time.Hour, 13*day + 20*time.Hour} {
			t.Run(fmt.Sprint(name, " after ", past), func(t *testing.T) {
				s := newTopicStage(t, f)
				s.pass(past)
				s.start(nil)
				s.pass(6 * day)
				require.Empty(t, s.events)
				require.Equal(t, lag.Known(lag.Fine), s.topic("orders").Severity)
			})
		}
	}
}

// These are the manual's examples.
func TestASilenceIsJudgedByItsHour(t *testing.T) {
	office := onWeekdays(between(8, 18, 60))
	for name, c := range map[string]struct {
		flow            flow
		stops           time.Duration // into a Wednesday, which is the receiver's first day
		soonest, latest time.Duration
	}{
		"busy":            {steady(60), 14 * time.Hour, 15 * time.Minute, 16 * time.Minute},
		"a missed batch":  {between(2, 2.1, 1000), time.Hour, 3*time.Hour + 45*time.Minute, 4*time.Hour + 15*time.Minute},
		"in office hours": {office, 10 * time.Hour, 15 * time.Minute, 16 * time.Minute},
		"in the morning":  {office, 7 * time.Hour, 3*time.Hour + 30*time.Minute, 3*time.Hour + 50*time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTopicStage(t, c.flow)
			s.pass(9 * day)
			s.start(nil)
			s.pass(c.stops)
			s.flows["orders"] = steady(0)
			s.opensAfter("orders", lag.KindSilent, c.soonest, c.latest)
		})
	}
}

// silentStage has a busy topic whose silence has just become an incident.
func silentStage(t *testing.T) *topicStage {
	s := newTopicStage(t, steady(60))
	s.pass(2 * day)
	s.start(nil)
	s.pass(time.Hour)
	s.flows["orders"] = steady(0)
	s.opensAfter("orders", lag.KindSilent, 15*time.Minute, 16*time.Minute)
	return s
}

func TestASilenceLastsUntilARecordComesAndExcusesNoOther(t *testing.T) {
	s := silentStage(t)
	require.Equal(t, `No record has come to "orders" since 01:00:00 UTC, which is 16m ago, though at that hour records usually come all the time; it is read by group "billing".`,
		s.topic("orders").Incident.Summary)
	require.Contains(t, verdict.Outlook(&s.report.Groups[0]), `"orders" only because that topic has been silent since 4 Mar 01:00 UTC`)
	s.pass(3*day - 16*time.Minute)
	require.Len(t, s.events, 1)
	for _, later := range []time.Duration{time.Hour, day - 2*time.Hour, 3 * day} {
		s.flows["orders"] = steady(60)
		s.pass(later)
		require.Equal(t, lag.IncidentClosed, s.events[1].Name)
		s.flows["orders"] = steady(0)
		s.opensAfter("orders", lag.KindSilent, 15*time.Minute, 16*time.Minute)
		s.pass(time.Hour)
	}
}

func TestASilenceOutlastsARestartAWrongFilterAndAClockStep(t *testing.T) {
	s := silentStage(t)
	since, right := s.topic("orders").Incident.Since, s.selection
	s.selection.Topics.Exclude = regexp.MustCompile("")
	s.start(s.receiver.Save())
	s.pass(time.Hour)
	require.Empty(t, s.report.Topics)
	s.selection = right
	s.start(s.receiver.Save())
	for _, step := range []time.Duration{0, 5 * time.Hour, -9 * time.Hour} {
		s.Now.Wall = s.Now.Wall.Add(step)
		s.pass(time.Minute)
		require.Equal(t, since, s.topic("orders").Incident.Since)
	}
	require.Len(t, s.events, 1)
	require.Contains(t, s.topic("orders").Incident.Summary, "1h19m ago")
}

func TestTimeAwayIsNoSilence(t *testing.T) {
	s := newTopicStage(t, steady(60))
	s.start(nil)
	s.pass(2 * time.Hour)
	saved := s.receiver.Save()
	s.receiver = nil
	s.pass(5 * time.Hour)
	s.start(saved)
	s.pass(time.Minute)
	s.flows["orders"] = steady(0)
	s.opensAfter("orders", lag.KindSilent, 15*time.Minute, 16*time.Minute)
}

func TestKafkasOwnTroubleIsNoSilence(t *testing.T) {
	for name, harm := range map[string]func(s *topicStage, on bool){
		"down":       func(s *topicStage, on bool) { s.Down = on },
		"leaderless": func(s *topicStage, on bool) { s.Log(orders).Leaderless = on },
	} {
		t.Run(name, func(t *testing.T) {
			s := newTopicStage(t, steady(60))
			s.Log(lag.Partition{Topic: "orders", Index: 1})
			s.start(nil)
			s.pass(2 * time.Hour)
			s.flows["orders"] = steady(0)
			harm(s, true)
			s.pass(time.Hour)
			require.False(t, s.topic("orders").Severity.IsKnown())
			harm(s, false)
			s.opensAfter("orders", lag.KindSilent, 14*time.Minute, 16*time.Minute) // the producer did not come back
		})
	}
}

func TestATrialAndALongDeadTopicAreNotSilent(t *testing.T) {
	for name, c := range map[string]struct{ busy, dead time.Duration }{"a trial": {20 * time.Minute, 0}, "retired": {3 * day, 8 * day}} {
		t.Run(name, func(t *testing.T) {
			s := newTopicStage(t, steady(60))
			s.pass(c.busy)
			s.flows["orders"] = steady(0)
			s.pass(c.dead)
			s.start(nil)
			s.pass(day)
			require.Empty(t, s.events)
		})
	}
}

func TestAProducersWrongClockIsNoSilence(t *testing.T) {
	for name, c := range map[string]struct {
		off   time.Duration
		alive bool
	}{"slow, and alive": {-3 * time.Hour, true}, "in the future, and dead": {365 * day, false}} {
		t.Run(name, func(t *testing.T) {
			s := newTopicStage(t, steady(0))
			for minute := range 5 * 60 {
				if minute < 4*60 || c.alive {
					s.Log(orders).Append(60, lag.Moment{Wall: s.Now.Wall.Add(c.off), Monotonic: s.Now.Monotonic})
				}
				if minute == 4*60 {
					s.start(nil)
				}
				s.pass(time.Minute)
			}
			require.Empty(t, s.events)
		})
	}
}

func TestATopicThatItsReadersHaveLeftIsNotWatched(t *testing.T) {
	s := newTopicStage(t, steady(60))
	s.start(nil)
	s.pass(time.Hour)
	next := lag.Partition{Topic: "orders-v2"}
	s.Log(next).Append(1, s.Now)
	s.Group("billing").Assign("pod", next)
	s.Group("billing").Commit(next, 1)
	s.flows["orders"] = steady(0)
	s.pass(time.Hour)
	require.Empty(t, s.events)
	require.False(t, s.topic("orders").Watched)
}

func TestWatchingAHealthyTopicAllocatesNothing(t *testing.T) {
	const topics = 100
	allocations := func(watch bool) float64 {
		c := NewCluster()
		e := engine.New(engine.Settings{Interval: Interval, Selection: Defaults(), InspectRecords: true, Needs: engine.Needs{Topics: watch}, Clock: func() lag.Moment { return c.Now }})
		scrape := func() {
			c.Now = c.Now.Add(Interval)
			for i := range topics {
				p := lag.Partition{Topic: fmt.Sprint("topic-", i)}
				c.Log(p).Append(10, c.Now)
				c.Group("billing").Commit(p, c.Log(p).End)
			}
			e.Scrape(t.Context(), &replay.Session{Cluster: c})
		}
		for range 40 {
			scrape()
		}
		return testing.AllocsPerRun(40, scrape)
	}
	require.InDelta(t, allocations(false), allocations(true), topics/10)
}

func TestEntriesForTopicsAreObeyed(t *testing.T) {
	s := newTopicStage(t, steady(60))
	s.selection.Teams = []lag.Team{{Name: "finance", Match: regexp.MustCompile("^ledger")}}
	s.selection.TopicEntries = []lag.TopicEntry{
		{Name: "ledger", SilentAfter: 10 * time.Minute, Page: true},
		{Match: regexp.MustCompile("-parked$"), DeadLetters: lag.Known(true)},
		{Match: regexp.MustCompile("^orders$"), NeverSilent: true},
	}
	s.flows["ledger"], s.flows["orders-parked"], s.flows["unread"] = steady(1), steady(0), steady(60)
	s.start(nil)
	s.pass(time.Hour)
	require.Len(t, s.report.Topics, 3)
	s.flows["orders-parked"] = steady(30)
	require.Contains(t, s.opensAfter("orders-parked", lag.KindDeadLetters, time.Minute, 3*time.Minute).Summary, `50% of what "orders" got`)
	s.flows["ledger"], s.flows["orders"] = steady(0), steady(0)
	require.Equal(t, lag.Page, s.opensAfter("ledger", lag.KindSilent, 11*time.Minute, 11*time.Minute).Severity)
	require.Equal(t, "finance", s.events[0].Team)
	s.pass(time.Hour)
	require.Nil(t, s.topic("orders").Incident)
}

func TestDeadLettersAreJudgedByWhatIsUsual(t *testing.T) {
	fewADay := func(at time.Time) int64 { return lag.KnownIf[int64](3, at.Hour()%9 == 0 && at.Minute() == 0).Or(0) }
	for name, f := range map[string]flow{
		"none": steady(0), "a few a day": fewADay, "one in a hundred": steady(6), "a nightly burst": between(2, 2.1, 40), "in office hours": onWeekdays(between(8, 18, 6)),
	} {
		t.Run(name, func(t *testing.T) {
			s := newTopicStage(t, steady(600))
			s.flows["orders.DLT"] = f
			s.pass(4*day + 12*time.Hour)
			s.start(nil)
			s.pass(3 * day)
			require.Empty(t, s.events)
			for range 2 { // and one flood does not excuse the next
				s.flows["orders.DLT"] = steady(600)
				s.opensAfter("orders.DLT", lag.KindDeadLetters, time.Minute, 5*time.Minute)
				s.pass(3 * day)
				require.Contains(t, s.topic("orders.DLT").Incident.Summary, `100% of what "orders" got`)
				s.flows["orders.DLT"] = f
				s.pass(12 * time.Minute)
				require.Len(t, s.events, 2)
				s.pass(time.Hour)
			}
		})
	}
}

func TestAFloodIsFoundInAYoungLogAndOutlastsARestart(t *testing.T) {
	s := newTopicStage(t, steady(600))
	s.flows["orders.DLT"], s.flows["dlq.payments"] = steady(600), steady(20)
	s.pass(3 * time.Hour)
	s.start(nil)
	since := s.opensAfter("orders.DLT", lag.KindDeadLetters, time.Minute, 5*time.Minute).Since
	s.start(s.receiver.Save())
	s.pass(time.Hour)
	require.Len(t, s.events, 1)
	require.Equal(t, since, s.topic("orders.DLT").Incident.Since)
}

func TestOneBurstThatMakesItsTopicIsCounted(t *testing.T) {
	s := newTopicStage(t, steady(600))
	s.start(nil)
	s.pass(time.Hour)
	s.Log(lag.Partition{Topic: "orders-dlt"}).Append(300, s.Now)
	require.Contains(t, s.opensAfter("orders-dlt", lag.KindDeadLetters, time.Minute, 3*time.Minute).Summary, "has got 300 records")
	delete(s.Topics, "orders-dlt")
	s.pass(time.Minute)
	require.Equal(t, `Topic "orders-dlt" is no longer watched, which ends its incident, dead_letters.`, s.events[1].Summary)
}

func TestWatchedTopicsTakeTheRoomThatGroupsLeave(t *testing.T) {
	s := newTopicStage(t, steady(60))
	s.flows["a.dlq"], s.flows["b.dlq"], s.selection.MaxPartitions = steady(0), steady(0), 2
	s.start(nil)
	s.pass(time.Minute)
	require.Len(t, s.report.Groups, 1)
	require.True(t, s.topic("a.dlq").Watched)
	require.False(t, s.topic("b.dlq").Watched)
	require.ErrorContains(t, s.report.Faults[0], `"b.dlq", do not fit in max_partitions`)
}

func TestEachIncidentOfATopicIsOnOneShard(t *testing.T) {
	s := newTopicStage(t, steady(60))
	s.selection.TopicEntries = []lag.TopicEntry{{Name: "ledger", SilentAfter: 10 * time.Minute}}
	s.flows["ledger"], s.flows["orders.DLT"] = steady(0), steady(0)
	s.pass(2 * day)
	var shards []*Receiver
	for i := range 5 {
		s.selection.Shard = lag.Shard{Index: i, Count: 5}
		shards = append(shards, NewReceiver(s.selection, time.Minute))
	}
	s.flows["orders"], s.flows["orders.DLT"] = steady(0), steady(60)
	var opened []string
	for range 20 {
		s.pass(time.Minute)
		for _, shard := range shards {
			for _, e := range shard.Scrape(s.Cluster).Told {
				opened = append(opened, e.Topic)
			}
		}
	}
	require.ElementsMatch(t, []string{"orders", "orders.DLT", "ledger"}, opened)
}

func TestMarkersAreNotRecords(t *testing.T) {
	s := newTopicStage(t, steady(60))
	s.start(nil)
	s.pass(2 * time.Hour)
	s.flows["orders"] = steady(0)
	for range 10 { // the producer starts, fails and aborts
		s.pass(2 * time.Minute)
		s.Log(orders).Begin()
		s.Log(orders).Append(5, s.Now)
		s.Log(orders).Finish(false, s.Now)
	}
	s.pass(time.Minute)
	require.Len(t, s.events, 1)
	require.Contains(t, s.topic("orders").Incident.Summary, "since 02:00:00 UTC")
}
