package web

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

func TestEveryStatusHasAPlaceAndWords(t *testing.T) {
	assert.ElementsMatch(t, append([]lag.Status{lag.GroupMissing, lag.NoPartitions}, lag.Statuses[:]...), verdict.WorstFirst)
	for _, status := range verdict.WorstFirst {
		assert.NotEmpty(t, statusViews[status].Meaning, status)
	}
}

func TestTheWorstGroupsComeFirst(t *testing.T) {
	absent, dark, patient := group("absent"), group("dark"), group("patient", standing(lag.Behind, 1, 2*time.Hour))
	absent.State, dark.State, patient.Policy.DelayTarget = lag.Missing, lag.UnknownState, time.Hour
	s := stageOf(
		group("connect"), group("b", standing(lag.OK, 9, 9*time.Second)), group("a", caughtUp), group("near", standing(lag.OK, 1, 50*time.Second)),
		patient, group("late", standing(lag.Behind, 1, 5*time.Minute)), dark, absent,
		group("stuck", caughtUp, unreadable, standing(lag.Stalled, 1, time.Minute)),
	)

	want := []string{"stuck", "absent", "dark", "late", "patient", "near", "a", "b", "connect"}
	assert.Equal(t, want, s.listed("/"))
	for i, g := range s.list(t).Groups {
		assert.Equal(t, want[i], g.Name)
	}
}

func TestAGroupShowsItsWorstPartitionFirst(t *testing.T) {
	lost, late := standing(lag.DataLost, 1234567, 3*time.Hour), standing(lag.CatchingUp, 900, 90*time.Second)
	lost.Backlog, lost.Unowned, lost.DrainTime = lag.Known(lag.Backlog{Unread: 1234567, Lost: 1200}), true, lag.Known(day)
	late.Owner, late.DrainTime = lag.Known(lag.Owner{ClientID: "reader-1", ClientHost: "/10.0.0.7"}), lag.Known(30*time.Second)
	g := group("g", late)
	g.Topics[0].CatchUpTime, g.Topics[0].ConsumeRate = lag.Known(61*time.Second), lag.Known(30.0)
	lost.Index = 1
	g.Topics = append(g.Topics, lag.GroupTopic{Name: "sensors", Partitions: lag.Pack(caughtUp, lost)})
	g.Policy.Scaling, g.DesiredReplicas, g.ScalingLimit = lag.Known(lag.Scaling{}), lag.Known[int64](2), lag.Known(lag.NoProgress)

	assert.Regexp(t, strings.Join([]string{
		"Data lost Retention deleted records before they were read. 1 data lost, 1 catching up, 1 ok",
		"Replicas wanted 2 More would not help the consumers make no progress",
		"sensors", "The highest is 1,234,567, on partition 1 of sensors",
		"1 ✖ Data lost 3h above its target of 1m 1,234,567 and 1,200 lost none a day or more nobody 0 ✔ OK 0s within its target of 1m 0",
		"Topic orders All its groups Lag 900 Time lag 1m 30s Time to catch up 1m 1s Produced unknown Consumed 30/s",
		"0 ▲ Catching up 1m 30s above its target of 1m 900 none 30s reader-1 /10.0.0.7",
	}, ".*"), stageOf(g).read("/?group=g"))
}

func TestUnknownIsNeverShownAsZero(t *testing.T) {
	dark := group("dark", unreadable)
	dark.Members, dark.Policy.Scaling = lag.Maybe[int64]{}, lag.Known(lag.Scaling{})
	s := stageOf(dark, group("half", caughtUp, unreadable), group("stuck", standing(lag.Stalled, 5, time.Hour), unreadable))

	assert.Contains(t, s.read("/"), "dark members unknown, orders ? Not judged It cannot be read ? Unknown 1 partition unknown its target is 1m unknown")
	assert.Contains(t, s.read("/"), "? Unknown 1 unknown, 1 ok unknown its target is 1m unknown")
	assert.Contains(t, s.read("/"), "✖ Stalled 1 stalled, 1 unknown at least 1h above its target of 1m unknown")
	page := s.read("/?group=dark")
	assert.Contains(t, page, "Members unknown Replicas wanted unknown")
	assert.Contains(t, page, "Lag unknown Time lag unknown Time to catch up unknown Produced unknown Consumed unknown")
	assert.Contains(t, page, "0 ? Unknown unknown its target is 1m unknown unknown unknown unknown")
}

func TestErrorsAndAgeAreOnTop(t *testing.T) {
	s := stageOf(group("a", caughtUp))
	s.now = s.now.Add(3 * interval)
	assert.Contains(t, s.read("/"), "Report is 45s old, no errors")

	lost := lag.Fault{Reason: lag.NoCoordinator, Subject: lag.GroupSubject("<b>"), Cause: "it moved", Remedy: "wait"}
	s.Publish(&lag.Report{Faults: append(slices.Repeat([]lag.Fault{lost}, 1000), lag.Fault{Reason: lag.Timeout, Broker: "a:9092", Cause: "silence"})})
	s.now = s.now.Add(2 * time.Minute)
	assert.Regexp(t, `Report is 2m old This report is stale.*Kafka did not answer.*`+
		`no_coordinator: group "<b>": it moved \(and 999 more \). To fix it: wait. Error, timeout: broker a:9092: silence.`, s.read("/"))
}

func TestAStoreThatFailsIsOnThePageAndInTheJSON(t *testing.T) {
	s := stageOf()
	assert.NotContains(t, s.get("/api/v1/groups").Body.String(), "store_error")

	s.Publish(&lag.Report{Up: true, HasStore: true, StoreFault: "the disk is full"})
	assert.Contains(t, s.read("/"), "Report is 0s old The store does not work: the disk is full.")
	assert.Contains(t, s.get("/api/v1/groups").Body.String(), `"store_error":"the disk is full"`)
}

func TestFiltersTakeANameATopicAndAStatus(t *testing.T) {
	mailer := group("mailer", caughtUp)
	mailer.Topics[0].Name = "bills"
	s := stageOf(group("Billing", standing(lag.Stopped, 1, time.Hour)), group("checkout", caughtUp), mailer)

	assert.Equal(t, []string{"Billing", "mailer"}, s.listed("/?q=+BILL"))
	assert.Equal(t, []string{"checkout", "mailer"}, s.listed("/?status=ok"))
	assert.Equal(t, []string{"mailer"}, s.listed("/?q=bill&status=ok"))
	assert.Contains(t, s.read("/?q=bill&status=ok"), "All 2 ? Not judged 1 ✖ Stopped 1 ✔ OK 1")
	assert.Contains(t, s.read("/?q=.*"), "No group fits the filter")
	assert.NotContains(t, s.get(`/?q="><script>&status="><script>`).Body.String(), "<script>")
}

func TestPagesHoldEachRowOnce(t *testing.T) {
	var (
		groups []lag.GroupReport
		names  []string
	)
	for i := range 250 {
		names = append(names, fmt.Sprintf("g%03d", i))
		groups = append(groups, group(names[i], slices.Repeat([]lag.PartitionLag{caughtUp}, 70)...))
	}
	groups[0].Topics = slices.Repeat(groups[0].Topics, 3)
	s := stageOf(append(groups, group("other", caughtUp))...)
	walk := func(target string, rows func(string) []string) (all []string) {
		for next := []string{target}; len(next) > 0; next = s.find("/"+next[0], `<a href="([^"]*)" rel="next">`) {
			page := rows("/" + next[0])
			assert.LessOrEqual(t, len(page), pageRows)
			all = append(all, page...)
		}
		return all
	}

	assert.Equal(t, names, walk("?q=g", s.listed))
	partitions := walk("?group=g000", func(target string) []string { return s.find(target, `data-label="Partition">(\d+)`) })
	require.Len(t, partitions, 210)
	assert.Equal(t, slices.Repeat(partitions[:70], 3), partitions)
	for number, first := range map[string]string{"0": "g000", "-1": "g000", "x": "g000", "4": "g200", "99999999999999999999": "g200"} {
		assert.Equal(t, first, s.listed("/?page=" + number)[0], number)
	}
}

func TestEveryNameStaysTextAndLinksToItsGroup(t *testing.T) {
	for name, shown := range awkwardNames {
		owned := caughtUp
		owned.Owner = lag.Known(lag.Owner{ClientID: name, ClientHost: name})
		g := group(name, owned, standing(lag.OK, 1, 0))
		g.Topics[0].Name = name
		s := stageOf(g)

		assert.Equal(t, []string{shown}, s.listed("/"))
		target := "/" + s.find("/", `<th scope="row"><a href="([^"]*)">`)[0]
		assert.Equal(t, []string{shown, shown}, s.find(target, `<h(?:2>|3>Topic )([^<]*)</h`))
		assert.Contains(t, s.read(target), shown+" "+shown+" 1 ✔")
		assert.Contains(t, s.read(target+"x"), "The last report has no group")
		for _, page := range []string{"/", target, target + "x"} {
			assert.NotContains(t, s.get(page).Body.String(), "<script>")
		}
	}
}

func TestThePictureShowsSkewAndWhatIsUnknown(t *testing.T) {
	three := skewOf(group("g", caughtUp, standing(lag.Behind, 500, time.Hour), unreadable, standing(lag.OK, 250, 0)).Topics, 32)
	assert.Equal(t, "M1 40v-2h8v2zM31 40v-21h8v21z", three.Calm)
	assert.Equal(t, "M11 40v-40h8v40z", three.Troubled)
	assert.Equal(t, "M21 40v-40h8v40z", three.Unknown)

	many := slices.Repeat([]lag.PartitionLag{standing(lag.OK, 1, 0)}, 1000)
	many[999] = standing(lag.Stalled, 5000, time.Hour)
	hot := skewOf(group("g", many...).Topics, 32)
	assert.Equal(t, "M311 40v-40h8v40z", hot.Troubled, "one hot partition is not averaged away")
	assert.Equal(t, "Lag by partition, in order; a bar is the highest of 32. The highest is 5,000, on partition 999 of orders.", hot.Caption)
}

func TestOnlyZeroIsWrittenAsZero(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0s", time.Microsecond: "1ms", 250 * time.Millisecond: "250ms", 59900 * time.Millisecond: "59s", time.Hour + 59*time.Second: "1h", 50 * time.Hour: "2d 2h",
	} {
		assert.Equal(t, want, span(d))
	}
	for n, want := range map[float64]string{0: "0/s", 0.0021: "0.0021/s", 9.99: "10/s", 14000.4: "14,000/s"} {
		assert.Equal(t, want, perSecond(n))
	}
}
