// Package web serves the last report as JSON and as a status page. It knows nothing of Kafka, so no request can reach
// it, and all its work is done for a request, never in a scrape.
package web

import (
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// staleAfter is the age, in intervals, beyond which a report must not be acted on.
const staleAfter = 3

// A Site answers requests from the report that it was last given.
type Site struct {
	cluster  string
	shard    lag.Shard
	interval time.Duration
	clock    lag.Clock
	history  *history.History

	latest       atomic.Pointer[cachedReport]
	routes       *http.ServeMux
	requestLimit *rate.Limiter // for every request
	renderLimit  *renderLimit  // for those whose cost follows the size of the report
}

// NewSite returns a site for reports that come once per interval.
func NewSite(cluster string, shard lag.Shard, interval time.Duration, clock lag.Clock) *Site {
	s := &Site{
		cluster: cluster, shard: shard, interval: interval, clock: clock, history: history.New(interval), routes: http.NewServeMux(),
		requestLimit: rate.NewLimiter(requestsPerSecond, 1), renderLimit: newRenderLimit(),
	}
	s.routes.Handle("GET /{$}", s.renderLimit.handler(s.page))
	s.routes.Handle("GET /assets/{file}", http.FileServerFS(assets))
	s.routes.Handle("GET /api/v1/groups", s.renderLimit.handler(s.groupsJSON))
	s.routes.Handle("GET /api/v1/topics", s.renderLimit.handler(s.topicsJSON))
	s.routes.Handle("GET /api/v1/events", s.renderLimit.handler(s.eventsJSON))
	s.routes.Handle("GET /api/v1/incidents", s.renderLimit.handler(s.incidentsJSON))
	s.routes.Handle("GET /api/v1/incidents/{id}", s.renderLimit.handler(s.incidentJSON))
	s.routes.Handle("GET /api/v1/report", s.renderLimit.handler(s.reviewJSON))
	s.routes.HandleFunc("GET /api/v1/groups/{name...}", s.serveGroup)
	return s
}

// History is what the site shows of the past. It is the caller's to fill.
func (s *Site) History() *history.History { return s.history }

// Handle adds a route. It must be called before the site serves.
func (s *Site) Handle(pattern string, handler http.Handler) { s.routes.Handle(pattern, handler) }

// Publish replaces the report, which must never change again. It waits for no request's rendering.
func (s *Site) Publish(report *lag.Report) {
	cached := newCachedReport(report, s.clock())
	cached.upSince = lag.KnownIf(cached.at.Monotonic, report.Up)
	if last := s.latest.Load(); last != nil && last.upSince.IsKnown() && last.ClusterID == report.ClusterID {
		cached.upSince = last.upSince
	}
	s.latest.Store(cached)
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'self'")
	if s.requestLimit.Wait(r.Context()) != nil {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	s.routes.ServeHTTP(w, r)
}

func (s *Site) age(report *cachedReport) (age time.Duration, stale bool) {
	age = s.clock().Monotonic - report.at.Monotonic
	return age, age > staleAfter*s.interval
}
