package web

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func withIncident(g lag.GroupReport, kind lag.Kind, severity lag.Severity, cause lag.Cause) lag.GroupReport {
	g.Severity, g.Incident = lag.Known(severity), &lag.Incident{
		Kind: kind, Severity: severity, Cause: cause, Since: emptyStage().now.Wall.Add(-7 * time.Minute), Summary: "It stands <still>.", Action: "Restart it.",
	}
	return g
}

func TestIncidentsLeadWithTheirCauseAndAge(t *testing.T) {
	stalled := standing(lag.Stalled, 5, time.Hour)
	s := stageOf(
		group("no incident yet", standing(lag.DataLost, 5, time.Hour)), withIncident(group("warned", stalled), lag.KindUnconfirmed, lag.Warning, lag.CauseUnknown),
		withIncident(group("stuck", stalled), lag.KindStuck, lag.Page, lag.CauseMemberHung),
		withIncident(group("at risk", standing(lag.CatchingUp, 5, time.Hour)), lag.KindDataAtRisk, lag.Page, lag.CauseTrafficSurge),
	)
	assert.Equal(t, []string{"at risk", "stuck", "warned", "no incident yet"}, s.listed("/"))
	assert.Equal(t, []string{"?group=at+risk"}, s.find("/", `<tr data-key="([^"]*)" class="loss">`))
	assert.Contains(t, s.read("/"), "Page About to lose data A surge of traffic")
	assert.Contains(t, s.read("/?group=stuck"), "JSON stuck Page Stuck for 7m One member hangs It stands <still>. What to do: Restart it.")
	assert.NotContains(t, s.get("/?group=stuck").Body.String(), "<still>")
}

func TestAPartitionTellsItsStory(t *testing.T) {
	began := emptyStage().now.Wall.Add(-13 * time.Hour)
	blocked, lost, dark := standing(lag.Blocked, 5, time.Hour), standing(lag.DataLost, 5, time.Hour), unreadable
	blocked.Commit, blocked.Unowned, blocked.Trouble = lag.Known[int64](12345), true, lag.Trouble{
		Since: lag.Known(began), Earlier: true, LastOwner: lag.Known(lag.Owner{ClientID: "ledger-1", ClientHost: "/10.0.0.7"}),
		Transaction: &lag.Transaction{ID: "<pay>\n", ProducerID: 7, Start: lag.Known(began), Timeout: time.Minute},
	}
	lost.Backlog, dark.Backlog = lag.Known(lag.Backlog{Lost: 1200}), lag.UnknownFor[lag.Backlog](lag.NoLeader)
	g := group("g", blocked, lost, lost, dark)
	g.Topics[0].RetentionHeadroom = lag.Known(7 * day)
	s := stageOf(g)

	page := s.read("/?group=g")
	assert.Regexp(t, `Blocked at least since 28 Feb 23:00 UTC by producer "<pay>\\n", open since 28 Feb 23:00 UTC, timeout 1m .* 12345 .*nobody last ledger-1 at /10.0.0.7`, page)
	assert.Contains(t, page, "Records lost at least 2,400")
	assert.NotContains(t, page, "Retention left")
	assert.Contains(t, s.read("/"), "unknown (no leader) and at least 2,400 lost")
	body := s.get("/api/v1/groups/g").Body.String()
	assert.Contains(t, body, `"transaction":{"transactional_id":"\u003cpay\u003e\n","producer_id":7,"start":"2026-02-28T23:00:00Z","timeout_seconds":60}`)
	assert.Contains(t, body, `"unknown_reason":"no_leader"`)
}

func TestThePageAndTheAPIShareTheirFilters(t *testing.T) {
	owned := standing(lag.OK, 3, 0)
	owned.Owner = lag.Known(lag.Owner{ClientID: "pod-1", ClientHost: "/10.0.0.7"})
	both, other := withIncident(group("both", standing(lag.Stalled, 100, time.Hour)), lag.KindStuck, lag.Page, lag.CauseUnknown), group("other", caughtUp)
	both.Team, both.Topics = "pay", append(both.Topics, lag.GroupTopic{Name: "orders-dlq", Partitions: lag.Pack(owned)})
	other.Topics[0].Name, other.Severity = "Orders", lag.Known(lag.Fine)
	s := stageOf(both, other)

	for query, want := range map[string][]string{
		"topic=orders": {"both"}, "topic=Orders": {"other"}, "topic=ORDERS-DLQ&status=OK": {"both"}, "topic=orders-dlq&status=stalled": nil,
		"team=PAY": {"both"}, "member=Pod-1": {"both"}, "member=10.0.0.7": {"both"}, "member=pod-1&topic=orders": nil,
		"severity=Page": {"both"}, "severity=0": {"other"}, "q=OTHER": {"other"}, "q=Pay": {"both"}, "member=gone": nil, "status=&team=": {"both", "other"},
	} {
		assert.Equal(t, want, s.listed("/?"+query), query)
		var (
			body  api.GroupsBody
			names []string
		)
		require.NoError(t, json.Unmarshal(s.get("/api/v1/groups?"+query).Body.Bytes(), &body))
		for _, g := range body.Groups {
			names = append(names, g.Name)
		}
		assert.Equal(t, want, names, query)
	}
	assert.Contains(t, s.read("/?topic=orders-dlq"), "✔ OK 1 partition 0s within its target of 1m 3 ")

	assert.Contains(t, s.read("/?member=job-7"), "No group has a member job-7 now.")

	for query, choices := range map[string]string{
		"status=stuck": "stalled, stopped", "severity=3": "fine, page, unknown, warning", "topic=order": "Orders, orders, orders-dlq", "team=x": "pay",
	} {
		for _, target := range []string{"/?" + query, "/api/v1/groups?" + query} {
			assert.Equal(t, http.StatusBadRequest, s.get(target).Code, target)
			assert.Regexp(t, "the choices are .*"+choices, s.read(target))
		}
	}
}

func TestEventsAreListedMarkedAndOutlastTheirGroup(t *testing.T) {
	s := emptyStage()
	report := lag.Report{Up: true, Groups: []lag.GroupReport{group("g", caughtUp)}, Recent: []lag.Event{
		{Name: lag.Gone, At: s.now.Wall, Group: "old", Summary: "It <left>."}, {Name: lag.Rebalanced, At: s.now.Wall.Add(interval), Group: "g", Summary: "It rebalanced."},
	}}
	for scrape := range 5 {
		next := report
		if next.Groups = []lag.GroupReport{group("g", standing(lag.OK, int64(scrape), 0))}; scrape == 2 {
			next.Groups[0] = group("g", unreadable)
		}
		s.Publish(&next)
		s.now = s.now.Add(interval)
	}
	assert.Equal(t, "M0.00 100.00H0.00L25.00 75.00H25.00M75.00 25.00H75.00L100.00 0.00H100.00", s.find("/?group=g", `<path class="first" d="([^"]*)"`)[1], "unknown is a gap")
	assert.Equal(t, []string{"25.00", "25.00", "25.00"}, s.find("/?group=g", `<circle cx="([^%]*)%"`))
	assert.Contains(t, s.read("/"), "Events ▲ 12:00:00 UTC It <left>. Left out: 1 rebalance of groups with no incident.")
	assert.Contains(t, s.read("/?group=old"), "It <left>.")

	for query, want := range map[string]string{"": "g old", "group=OLD": "old", "name=Rebalanced": "g", "since=2026-03-01T13:00:01+01:00": "g", "team=none": ""} {
		var (
			body   api.EventsBody
			groups []string
		)
		require.NoError(t, json.Unmarshal(s.get("/api/v1/events?"+query).Body.Bytes(), &body))
		for _, e := range body.Events {
			groups = append(groups, e.Group)
		}
		assert.Equal(t, want, strings.Join(groups, " "), query)
	}
	for _, target := range []string{"/api/v1/events?name=x", "/api/v1/events?since=03:12", "/api/v1/groups/g/history?range=month", "/?group=g&range=month"} {
		assert.Equal(t, http.StatusBadRequest, s.get(target).Code, target)
	}
}

func TestThePageSaysWhatItCannotJudgeYetAndDimsWhatIsOld(t *testing.T) {
	g := group("g", caughtUp)
	g.Policy.StallAfter, g.Policy.LearnWindow = 3*time.Minute, true
	s := stageOf(g)
	assert.Contains(t, s.read("/"), "it cannot yet tell stuck from slow: that takes at least 4m. It has yet to learn the habit of 1 group.")
	s.now = s.now.Add(4 * time.Minute)
	assert.Contains(t, s.get("/").Body.String(), `id="report" class="old"`)

	restarted := emptyStage()
	restarted.Publish(&lag.Report{Up: true, Groups: []lag.GroupReport{g}, History: lag.Known(day)})
	assert.NotContains(t, restarted.read("/"), "cannot yet tell", "its store has watched for longer")

	g.Habit.Period = lag.Known(10 * time.Minute)
	s.Publish(&lag.Report{Up: true, Groups: []lag.GroupReport{g}})
	assert.NotContains(t, s.read("/"), "cannot yet tell")
	assert.NotContains(t, s.get("/").Body.String(), `class="old"`)
	assert.Contains(t, s.read("/?group=g"), "usually wait up to 10m for the next commit.")
}

func TestAStoppedGroupWithNoIncidentSaysWhyAndUntilWhen(t *testing.T) {
	job, console := group("job", standing(lag.Stopped, 5, time.Hour)), group("console", standing(lag.Stopped, 5, time.Hour))
	job.Severity, console.Severity = lag.Known(lag.Fine), lag.Known(lag.Fine)
	job.Outlook = lag.Outlook{
		UsualWait: lag.Known(6 * time.Hour), PagesAfter: lag.Known(7 * time.Hour), Standing: time.Hour, LastActive: lag.Known(emptyStage().now.Wall.Add(-time.Hour)),
	}
	console.Outlook = lag.Outlook{Because: "it is a console consumer"}
	s := stageOf(job, console)

	assert.Regexp(t, "console .* Would not page .* job .* Pages in 7h if it does not commit", s.read("/"))
	assert.Regexp(t, "up to 6h is usual at this hour; it pages in 7h .* Usual wait at this hour up to 6h With no more commits pages in 7h Last progress 11:00:00 UTC", s.read("/?group=job"))
	assert.Contains(t, s.read("/?group=console"), "It would not page if it stopped now, because it is a console consumer.")
	assert.Contains(t, s.get("/api/v1/groups/job").Body.String(), `"usual_wait_seconds":21600,"pages_after_seconds":25200,"last_active":"2026-03-01T11:00:00Z"`)
	assert.Contains(t, s.get("/api/v1/groups/console").Body.String(), `"pages_after_seconds":null`)
}
