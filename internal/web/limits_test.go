package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestCostlyAnswersGetAQuarterOfTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const cost, answers = 10 * time.Millisecond, 1000
		var starts []time.Time
		handler := newRenderLimit().handler(func(*http.Request) answer {
			starts = append(starts, time.Now())
			time.Sleep(cost)
			return answer{code: http.StatusOK}
		})
		var flood sync.WaitGroup
		for range answers {
			flood.Go(func() { handler(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)) })
		}
		flood.Wait()
		assert.Equal(t, cost, starts[1].Sub(starts[0]), "one at a time, and with no rest while the budget lasts")
		for i := int(2 * longestRender / cost); i < answers; i++ {
			require.InDelta(t, 4*cost, starts[i].Sub(starts[i-1]), float64(10*time.Microsecond), "answer %d", i)
		}
	})
}

func TestCheapRequestsEnterAThousandASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := stageOf(), time.Now()
		var flood sync.WaitGroup
		for range 101 {
			flood.Go(func() { assert.Equal(t, http.StatusNotFound, s.get("/api/v1/groups/a/scale").Code) })
		}
		flood.Wait()
		assert.Equal(t, 100*time.Millisecond, time.Since(began))
	})
}

func TestNeitherAScrapeNorAnAutoscalerWaitsBehindPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := emptyStage()
		s.renderLimit.slot <- struct{}{}
		ctx, leave := context.WithCancel(t.Context())
		var queue sync.WaitGroup
		for _, target := range []string{"/", "/api/v1/groups", "/api/v1/groups/a"} {
			queue.Go(func() {
				response := httptest.NewRecorder()
				s.ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodGet, target, nil))
				assert.Empty(t, response.Body.String(), "%s was answered out of turn", target)
			})
		}
		synctest.Wait()

		g := group("a", caughtUp)
		g.DesiredReplicas = lag.Known[int64](3)
		s.Publish(&lag.Report{Groups: []lag.GroupReport{g}})
		assert.Contains(t, s.get("/api/v1/groups/a/scale").Body.String(), `"desired_replicas":3`)

		leave()
		queue.Wait()
	})
}
