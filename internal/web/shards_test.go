package web

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Of three shards, billing belongs to shard 0 and notifications to 1.
func shardStage() *stage {
	s := stageOf(group("billing", caughtUp))
	s.shard = lag.Shard{Index: 0, Count: 3}
	return s
}

func TestAnotherShardsGroupIsA404ThatNamesTheShard(t *testing.T) {
	s := shardStage()
	for _, route := range []string{"/api/v1/groups/notifications", "/api/v1/groups/notifications/scale"} {
		response := s.get(route)
		assert.Equal(t, http.StatusNotFound, response.Code)
		assert.JSONEq(t, `{"error": "group \"notifications\" belongs to shard 1 of 3, and this is shard 0", "shard": 1}`, response.Body.String())
	}
	assert.Equal(t, http.StatusNotFound, s.get("/?group=notifications").Code)
	assert.Contains(t, s.read("/?group=notifications"), "Group notifications belongs to shard 1.")
	assert.Equal(t, http.StatusOK, s.get("/api/v1/groups/billing").Code)
}

func TestAShardSaysThatItShowsOnlyAPart(t *testing.T) {
	s := shardStage()
	assert.Equal(t, api.Shard{Index: 0, Count: 3}, s.list(t).Shard)
	assert.Contains(t, s.read("/"), "prod, shard 0 of 3")
	assert.Contains(t, s.read("/"), "only this shard's groups")
	assert.Contains(t, s.read("/?q=notifications"), "A group named exactly notifications belongs to shard 1.")
	assert.NotContains(t, stageOf(group("billing", caughtUp)).read("/"), "shard")
}
