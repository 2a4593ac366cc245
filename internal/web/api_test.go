package web

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestAGroupHasEveryFieldAndNullForWhatIsUnknown(t *testing.T) {
	stalled := standing(lag.Stalled, 2234, 279*time.Second)
	stalled.Commit, stalled.DrainTime, stalled.Owner = lag.Known[int64](17), lag.Known(day), lag.Known(lag.Owner{ClientID: "indexer-1", ClientHost: "/10.0.0.7"})
	s := emptyStage()
	s.Publish(&lag.Report{Up: true, Duration: time.Second, Groups: []lag.GroupReport{group("indexer", stalled, unreadable)},
		Topics: []lag.TopicReport{{Name: "orders", Leaders: []int32{2, lag.NoBroker}, Partitions: []lag.Maybe[lag.Offsets]{lag.Known(lag.Offsets{Start: 3, End: 2251}), {}}}}})
	s.now = s.now.Add(4 * time.Second)

	response := s.get("/api/v1/groups/indexer")

	assert.Equal(t, "application/json", response.Header().Get("Content-Type"))
	assert.JSONEq(t, `{
		"cluster": "prod", "up": true, "scraped_at": "2026-03-01T12:00:00Z", "age_seconds": 4, "stale": false, "duration_seconds": 1, "incidents": [],
		"name": "indexer", "path": "/api/v1/groups/indexer", "state": "stable", "protocol": "classic", "expected": false, "members": 1,
		"severity": null, "team": "", "commit_period_seconds": null, "incident": null,
		"usual_wait_seconds": null, "pages_after_seconds": 240, "last_active": null,
		"outlook": "It commits as usual; if it stopped now, it would page after 4m with records unread.",
		"delay_target_seconds": 60, "restore_lag": null, "desired_replicas": null, "scaling_limit": null,
		"status": "stalled", "statuses": {"stalled": 1, "unknown": 1}, "lag_sum": null, "time_lag_max_seconds": 279, "catch_up_time_seconds": null,
		"lost_sum": null, "worst_partition": {"last_owner": null, "topic": "orders", "partition": 0, "owner": {"client_id": "indexer-1", "client_host": "/10.0.0.7"}, "unowned": false},
		"topics": [{
			"lost_sum": null,
			"name": "orders", "lag_max": 2234, "drain_time_max_seconds": 86400, "consume_rate": null, "retention_headroom_seconds": null,
			"status": "stalled", "statuses": {"stalled": 1, "unknown": 1}, "lag_sum": null, "time_lag_max_seconds": 279, "catch_up_time_seconds": null,
			"partitions": [
				{"partition": 0, "leader": 2, "status": "stalled", "lag": 2234, "lost": 0, "offset": 17, "start_offset": 3, "end_offset": 2251, "time_lag_seconds": 279, "drain_time_seconds": 86400,
					"owner": {"client_id": "indexer-1", "client_host": "/10.0.0.7"}, "unowned": false, "since": null, "last_owner": null, "transaction": null},
				{"partition": 1, "leader": -1, "status": "unknown", "lag": null, "lost": null, "offset": null, "start_offset": null, "end_offset": null, "time_lag_seconds": null, "drain_time_seconds": null,
					"owner": null, "unowned": false, "since": null, "last_owner": null, "transaction": null}
			]
		}]
	}`, response.Body.String())
}

func (s *stage) list(t *testing.T) (body api.GroupsBody) {
	t.Helper()
	require.NoError(t, json.Unmarshal(s.get("/api/v1/groups").Body.Bytes(), &body))
	return body
}

func TestTheListHasTheErrorsOfAnOutage(t *testing.T) {
	s := emptyStage()
	s.Publish(&lag.Report{Faults: []lag.Fault{{Reason: lag.Unreachable, Broker: "a:9092", Cause: "cannot connect", Remedy: "start it"}}})

	assert.JSONEq(t, `{
		"cluster": "prod", "up": false, "scraped_at": "2026-03-01T12:00:00Z", "age_seconds": 0, "stale": false, "duration_seconds": 0, "groups": [], "incidents": [],
		"errors": [{"reason": "unreachable", "message": "broker a:9092: cannot connect", "remedy": "start it"}]
	}`, s.get("/api/v1/groups").Body.String())
}

func TestAGroupAddsUpItsTopics(t *testing.T) {
	draining := func(unread int64, timeLag, catchUp time.Duration) lag.GroupTopic {
		return lag.GroupTopic{Partitions: lag.Pack(standing(lag.CatchingUp, unread, timeLag)), CatchUpTime: lag.Known(catchUp)}
	}
	g := group("g", standing(lag.OK, 1, time.Second))
	g.Topics = append(g.Topics, draining(20, time.Hour, time.Minute), draining(300, 2*time.Minute, 5*time.Minute))
	assert.Equal(t, api.Summary{
		Status: lag.CatchingUp, Statuses: map[lag.Status]int{lag.OK: 1, lag.CatchingUp: 2}, LagSum: new(int64(321)), TimeLagMax: new(api.Seconds(3600)), CatchUpTime: new(api.Seconds(300)),
		LostSum: new(int64(0)),
	}, stageOf(g).list(t).Groups[0].Summary)

	g.Topics = append(g.Topics, lag.GroupTopic{Partitions: lag.Pack(unreadable)})
	partial := stageOf(g).list(t).Groups[0]
	assert.Nil(t, partial.LagSum)
	assert.Nil(t, partial.CatchUpTime)
	assert.Equal(t, new(api.Seconds(3600)), partial.TimeLagMax)

	assert.Nil(t, stageOf(group("no topics")).list(t).Groups[0].LagSum)
}

func TestScaleAnswersOnlyWhatCanBeActedOn(t *testing.T) {
	scaled := func(name string, replicas lag.Maybe[int64]) lag.GroupReport {
		g := group(name, caughtUp)
		g.Policy.Scaling, g.DesiredReplicas = lag.Known(lag.Scaling{}), replicas
		return g
	}
	hot := scaled("hot", lag.Known[int64](7))
	hot.ScalingLimit = lag.Known(lag.HotPartition)
	s := stageOf(hot, scaled("idle", lag.Known[int64](0)), scaled("dark", lag.Maybe[int64]{}), group("plain", caughtUp))
	refused := func(name, why string) {
		t.Helper()
		response := s.get("/api/v1/groups/" + name + "/scale")
		assert.Equal(t, http.StatusServiceUnavailable, response.Code)
		assert.Contains(t, response.Body.String(), why)
		assert.NotContains(t, response.Body.String(), "desired_replicas")
	}

	s.now = s.now.Add(3 * interval)
	s.now.Wall = s.now.Wall.Add(time.Hour) // a step of the wall clock ages nothing
	assert.JSONEq(t, `{"group": "hot", "desired_replicas": 7, "scaling_limit": "hot_partition", "members": 1, "age_seconds": 45}`, s.get("/api/v1/groups/hot/scale").Body.String())
	assert.JSONEq(t, `{"group": "idle", "desired_replicas": 0, "scaling_limit": null, "members": 1, "age_seconds": 45}`, s.get("/api/v1/groups/idle/scale").Body.String())
	refused("dark", "too little is known")
	refused("plain", "scaling block")

	s.now = s.now.Add(time.Second)
	refused("hot", "46s old")
	assert.True(t, s.list(t).Stale)
}

func TestEveryNameIsReachedByItsPath(t *testing.T) {
	var groups []lag.GroupReport
	for name := range awkwardNames {
		g := group(name, standing(lag.OK, int64(len(groups)), 0))
		g.DesiredReplicas = lag.Known(int64(len(groups)))
		groups = append(groups, g)
	}
	s := stageOf(groups...)

	list := s.list(t).Groups
	require.Len(t, list, len(awkwardNames))
	for _, listed := range list {
		var whole api.GroupBody
		require.NoError(t, json.Unmarshal(s.get(listed.Path).Body.Bytes(), &whole), listed.Path)
		assert.Equal(t, listed.LagSum, whole.LagSum, listed.Path)

		var scale api.ScaleBody
		require.NoError(t, json.Unmarshal(s.get(listed.Path+"/scale").Body.Bytes(), &scale), listed.Path)
		assert.Equal(t, listed.Name, scale.Group)

		var past api.HistoryBody
		require.NoError(t, json.Unmarshal(s.get(listed.Path+"/history").Body.Bytes(), &past), listed.Path)
		require.Len(t, past.Points, 1, listed.Path)
		assert.EqualValues(t, *listed.LagSum, *past.Points[0].Lag, listed.Path)
		assert.Equal(t, *listed.LagSum, scale.DesiredReplicas, listed.Path)
	}
	assert.NotContains(t, s.get("/api/v1/groups").Body.String(), "<script>")
}

func TestWhatIsNotThereIs404AndOtherMethodsAre405(t *testing.T) {
	s := stageOf(group("a", caughtUp))
	for _, target := range []string{"/api/v1/groups/b", "/api/v1/groups/b/scale", "/api/v1/groups/a/b", "/api/v1/groups/%FF", "/?group=b", "/healthz", "/assets/none.js"} {
		assert.Equal(t, http.StatusNotFound, s.get(target).Code, target)
	}
	for _, target := range []string{"/", "/assets/page.js", "/api/v1/groups", "/api/v1/groups/a", "/api/v1/groups/a/scale"} {
		for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions} {
			response := s.ask(method, target)
			assert.Equal(t, http.StatusMethodNotAllowed, response.Code, method, target)
			assert.Equal(t, "GET, HEAD", response.Header().Get("Allow"))
		}
	}
}

func TestBeforeTheFirstScrapeEveryRouteSaysSo(t *testing.T) {
	s := emptyStage()
	assert.Contains(t, s.read("/"), "The first scrape has not ended yet")
	assert.Contains(t, s.read("/?group=a"), "The first scrape has not ended yet")
	for _, target := range []string{"/api/v1/groups", "/api/v1/groups/a", "/api/v1/groups/a/scale", "/api/v1/groups/a/history", "/api/v1/events"} {
		response := s.get(target)
		assert.Equal(t, http.StatusServiceUnavailable, response.Code)
		assert.JSONEq(t, `{"error": "the first scrape has not ended yet"}`, response.Body.String())
	}
}

func TestAGroupWhoseCommitsAreUnknownIsNotOneWithNoPartitions(t *testing.T) {
	body := stageOf(lag.GroupReport{Name: "billing", State: lag.Empty, CommitsUnknown: true}).get("/api/v1/groups/billing").Body.String()
	assert.Regexp(t, `"status": ?"unknown"`, body)
}
