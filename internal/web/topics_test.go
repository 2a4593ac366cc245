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

func topicsStage() *stage {
	s := emptyStage()
	silence := &lag.Incident{Kind: lag.KindSilent, Severity: lag.Warning, Since: s.now.Wall, Began: s.now.Wall.Add(-20 * time.Minute), Summary: "No record has <b>come</b>."}
	flood := &lag.Incident{Kind: lag.KindDeadLetters, Severity: lag.Page, Since: s.now.Wall, Summary: "It has got 300 records."}
	billing := group("billing", caughtUp)
	billing.Severity, billing.Topics[0].Silence = lag.Known(lag.Fine), silence
	s.Publish(&lag.Report{Up: true, Groups: []lag.GroupReport{billing}, Topics: []lag.TopicReport{
		{Name: "clicks", TopicVerdict: lag.TopicVerdict{Watched: true, Severity: lag.Known(lag.Fine)}},
		{Name: "orders", TopicVerdict: lag.TopicVerdict{
			Watched: true, Severity: lag.Known(lag.Warning), Incident: silence, LastRecord: lag.Known(silence.Began.Unix()), SilentAfter: lag.Known(15 * time.Minute),
		}},
		{Name: "orders.DLT", TopicVerdict: lag.TopicVerdict{Watched: true, DeadLetters: true, Source: "orders", Team: "shop", Severity: lag.Known(lag.Page), Incident: flood}},
		{Name: "only a source"},
	}})
	return s
}

func TestTopicsAreListedGravestFirstAndFiltered(t *testing.T) {
	s := topicsStage()
	ask := func(query string) (names []string, body api.TopicsBody) {
		require.NoError(t, json.Unmarshal(s.get(api.TopicsPath+query).Body.Bytes(), &body))
		for _, topic := range body.Topics {
			names = append(names, topic.Name)
		}
		return names, body
	}
	names, body := ask("")
	require.Equal(t, []string{"orders.DLT", "orders", "clicks"}, names)
	assert.Equal(t, []string{"billing"}, body.Topics[0].Groups, "those of its source")
	assert.Equal(t, s.now.Wall.Add(-20*time.Minute), *body.Topics[1].LastRecord)
	assert.Equal(t, api.Seconds(900), *body.Topics[1].SilentAfter)
	assert.Nil(t, body.Topics[2].SilentAfter)
	for query, want := range map[string][]string{"?team=shop": {"orders.DLT"}, "?severity=fine": {"clicks"}, "?q=ORD": {"orders.DLT", "orders"}, "?topic=clicks": {"clicks"}} {
		names, _ = ask(query)
		assert.Equal(t, want, names, query)
	}
	assert.Equal(t, http.StatusBadRequest, s.get(api.TopicsPath+"?team=nobody").Code)
}

func TestThePageShowsTopicsInTroubleAndWhyAGroupHasNothingToRead(t *testing.T) {
	s := topicsStage()
	for _, target := range []string{"/", "/?group=billing"} {
		assert.Contains(t, s.read(target), "Warning Silent orders for 20m No record has <b>come</b>.", target)
		assert.Contains(t, s.read(target), "Page Dead letters orders.DLT for 0s, team shop", target)
	}
	assert.Contains(t, s.read("/"), "Its topic orders is silent")
	assert.Contains(t, s.read("/?group=billing"), "silent since 1 Mar 11:40 UTC")
	assert.NotContains(t, s.read("/?q=clicks"), "Silent")
	assert.Contains(t, s.read("/"+s.find("/", `<a href="([^"]*)">What to do`)[1]), "Topic orders Warning Silent")
}
