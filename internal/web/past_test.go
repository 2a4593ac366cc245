package web

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestEveryKindAndCauseHasWords(t *testing.T) {
	files, err := filepath.Glob("../lag/*.go")
	require.NoError(t, err)
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, name := range regexp.MustCompile(` (?:Kind|Cause) += "(\w+)"`).FindAllStringSubmatch(string(source), -1) {
			assert.NotEmpty(t, kindWords[lag.Kind(name[1])]+causeWords[lag.Cause(name[1])], name[1])
		}
	}
}

func TestEachTimeOfAnIncidentIsNamed(t *testing.T) {
	ago := func(d time.Duration) time.Time { return emptyStage().now.Wall.Add(-d) }
	dated := func(name string, kind lag.Kind, began, paged time.Duration) lag.GroupReport {
		g := withIncident(group(name, standing(lag.Stalled, 5, time.Hour)), kind, lag.Page, lag.CauseUnknown)
		g.Incident.Began, g.Incident.Since, g.Incident.Paged = ago(began), ago(paged), ago(paged)
		return g
	}
	old, risk := dated("old", lag.KindStuck, 20*time.Minute, 5*time.Minute), dated("risk", lag.KindDataAtRisk, 40*time.Second, 40*time.Second)
	old.Incident.BeganEarlier, risk.Topics[0].Expiry = true, lag.Known(lag.Expiry{In: 35 * time.Minute})
	s := stageOf(dated("lost", lag.KindDataLost, 20*time.Second, 630*time.Second), dated("stuck", lag.KindStuck, 5*time.Minute, time.Minute), old, risk)

	assert.Regexp(t, "Has lost data for 20s .* About to lose data in 35m .* Stuck for at least 20m .* Stuck for 5m ", s.read("/"))
	assert.Contains(t, s.read("/?group=stuck"), "This trouble began at 11:55:00 UTC, 5m ago. It paged at 11:59:00 UTC, 1m ago.")
	assert.Contains(t, s.read("/?group=old"), "at least since the receiver began to watch, at 11:40:00 UTC.")
}

func TestAGroupThatOnlyKeepsPaceWillNotCatchUp(t *testing.T) {
	for consumed, want := range map[float64]string{100: "not at this pace", 300: "unknown"} {
		g, s := group("g", standing(lag.Behind, 5, time.Hour)), emptyStage()
		g.Topics[0].ConsumeRate = lag.Known(consumed)
		s.Publish(&lag.Report{Up: true, Groups: []lag.GroupReport{g}, Topics: []lag.TopicReport{{Name: "orders", ProduceRate: lag.Known(100.0)}}})
		assert.Contains(t, s.read("/?group=g"), "Time to catch up "+want)
		assert.True(t, strings.HasSuffix(s.read("/"), want))
	}
}

func TestAnIncidentHasATimelineThatOutlastsItsGroup(t *testing.T) {
	s := emptyStage()
	g := withIncident(group("g", standing(lag.Stalled, 5, time.Hour)), lag.KindStuck, lag.Page, lag.CauseAllHung)
	g.Incident.Began, g.Team = s.now.Wall.Add(-11*time.Minute), "pay"
	s.Publish(&lag.Report{Up: true, Groups: []lag.GroupReport{g}})
	address := "/" + s.find("/?group=g", `<a href="([^"]*)">Timeline`)[0]
	s.now = s.now.Add(time.Hour)
	s.Publish(&lag.Report{Up: true, Groups: []lag.GroupReport{group("g", caughtUp)}})
	s.now = s.now.Add(30 * day)
	s.Publish(&lag.Report{Up: true})

	assert.Regexp(t, `Sun 1 Mar 2026 11:49:00 UTC The trouble began. ✖ Sun 1 Mar 2026 11:53:00 UTC It paged: Stuck. All members hang. It stands <still>. `+
		`What to do: Restart it. ✔ Sun 1 Mar 2026 13:00:00 UTC It ended, 1h 11m after the trouble began.`, s.read(address))
	for _, target := range []string{"/?view=incidents", "/?view=incidents&team=PAY&since=5w", "/?group=g"} {
		assert.Contains(t, s.read(target), "Sun 1 Mar 11:53 UTC g team pay Page Stuck All members hang 1h 7m", target)
	}
	assert.Contains(t, s.read("/?view=incidents&since=7d"), "No incident is on record")
	assert.Contains(t, s.read("/?view=report&since=5w"), "g team pay Stuck All members hang 1 , for 1h none")
	for target, code := range map[string]int{
		"/?incident=x": 404, "/api/v1/incidents/x": 404, "/?view=x": 400, "/api/v1/incidents?since=x": 400,
		"/api/v1/report?since=7": 400, "/api/v1/report?since=2030-01-01T00:00:00Z": 400, "/?view=report&team=x": 400, "/api/v1/report?page=x": 200,
	} {
		assert.Equal(t, code, s.get(target).Code, target)
	}
}

func TestNamesStayTextInThePastAndInMarkdown(t *testing.T) {
	names := map[string]string{"a`b": "`` a`b ``", "``": "``` `` ```", "[x](http://y) @all": "`[x](http://y) @all`"}
	for name, shown := range awkwardNames {
		names[name] = "`" + shown + "`"
	}
	for name, span := range names {
		g := withIncident(group(name, caughtUp), lag.KindStuck, lag.Page, lag.CauseUnknown)
		g.Team, g.Incident.Summary = name, "<b> at "+strconv.Quote(name)+"."
		s := stageOf(g)
		var list api.IncidentsBody
		require.NoError(t, json.Unmarshal(s.get("/api/v1/incidents").Body.Bytes(), &list))
		var one api.IncidentBody
		require.NoError(t, json.Unmarshal(s.get("/api/v1/incidents/"+list.Incidents[0].ID).Body.Bytes(), &one))
		assert.Contains(t, one.Markdown, "## "+span+": Stuck\n")
		assert.Contains(t, one.Markdown, `\<b\> at `+span+".\n")
		assert.Equal(t, 3, strings.Count(one.Markdown, span))
		for _, target := range []string{"/?view=incidents", "/?view=report", "/?incident=" + one.ID} {
			assert.Equal(t, http.StatusOK, s.get(target).Code)
			assert.NotContains(t, s.get(target).Body.String(), "<script>")
		}
	}
}

func TestTheOverviewOpensWithWhatExplainsManyGroups(t *testing.T) {
	s := emptyStage()
	report := &lag.Report{Up: true, Groups: []lag.GroupReport{group("held", unreadable)}, Incidents: []lag.ClusterIncident{
		{Kind: lag.KindPartitionsOffline, Since: s.now.Wall.Add(-time.Minute), Summary: "It lacks broker 2.", Action: "Start it.", Groups: []string{"held"}},
	}}
	for _, name := range []string{"a", "b"} {
		g := withIncident(group(name, standing(lag.Stalled, 5, time.Hour)), lag.KindStuck, lag.Page, lag.CauseAllHung)
		g.Incident.Outage, g.Incident.Shared = s.now.Wall.Add(-11*time.Minute), "They share a host"
		report.Groups = append(report.Groups, g)
	}
	s.Publish(report)

	assert.Regexp(t, `Kafka has partitions with no leader for 1m, since 11:59:00 UTC It lacks broker 2. .* Groups: held `+
		`Page An outage of 2 groups for 11m, since 11:49:00 UTC They share a host. .* Groups: a , b .* All 3`, s.read("/"))
	assert.NotContains(t, s.read("/?group=a"), "broker 2")
	assert.Contains(t, s.read("/?group=held"), "broker 2")
	links := s.find("/", `<a href="([^"]*)">Timeline`)
	assert.Contains(t, s.read("/"+links[0]), "It paged: Kafka has partitions with no leader. It lacks broker 2.")
	assert.Regexp(t, "They share a host. .* Its groups .* a Page Stuck .* b Page Stuck", s.read("/"+links[1]))
	assert.Len(t, s.find("/?view=incidents", `<tr data-key="([^"]*)"`), 2)
	assert.Contains(t, s.get("/api/v1/groups").Body.String(), `"action":"Start it.","brokers":[],"groups":["held"]}]`)
	assert.Contains(t, s.get("/api/v1/groups/a").Body.String(), `"outage":"2026-03-01T11:49:00Z"`)
}

func TestAxesHaveRoundTicks(t *testing.T) {
	labels := func(ticks []tick) (all string) {
		for _, t := range ticks {
			all += t.Label + " "
		}
		return strings.TrimSpace(all)
	}
	for want, c := range map[string]struct {
		unit
		highest float64
	}{
		"0s 1m 2m 3m 4m": {inSeconds, 240}, "0s 12h 1d 1d 12h": {inSeconds, 26 * 3600}, "0 1": {inRecords, 0},
		"0 500k 1M 1.5M": {inRecords, 1_234_567}, "0/s 0.1/s 0.2/s 0.3/s": {inRates, 0.27},
	} {
		_, ticks := c.valueAxis(c.highest)
		assert.Equal(t, want, labels(ticks))
	}
	to := emptyStage().now.Wall.Add(7 * time.Second)
	for length, want := range map[time.Duration]string{
		0: "12:00:07", time.Minute: "11:59:30 12:00:00", time.Hour: "11:15 11:30 11:45 12:00", day: "18:00 Sun 06:00 12:00", week: "Mon Tue Wed Thu Fri Sat Sun",
	} {
		assert.Equal(t, want, labels(timeAxis{to.Add(-length), to}.ticks()))
	}
}

func TestATopicsIncidentIsInItsTeamsReview(t *testing.T) {
	s := emptyStage()
	s.Publish(&lag.Report{Up: true, Topics: []lag.TopicReport{{Name: "orders.DLT", TopicVerdict: lag.TopicVerdict{Watched: true, Team: "shop", Incident: &lag.Incident{
		Kind: lag.KindDeadLetters, Severity: lag.Warning, Since: s.now.Wall,
	}}}}})
	s.now = s.now.Add(time.Minute)
	assert.Regexp(t, "Topic orders.DLT team shop .* none 1 , for 1m", s.read("/?view=report&team=shop"))
	assert.NotContains(t, s.read("/"+s.find("/?view=incidents", `<tr data-key="([^"]*)"`)[0]), "trouble began", "nothing has told when")
}
