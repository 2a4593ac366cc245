package receiver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.uber.org/zap"
	"golang.org/x/net/netutil"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config/collector"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/exposition"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/web"
)

// maxConnections leaves the process its sockets for Kafka. Further clients wait to be accepted.
const maxConnections = 256

const metricsRoute = "GET /metrics"

// A server runs one HTTP endpoint.
type server struct {
	key, serves string // its block in the config, and what it is for
	config      *confighttp.ServerConfig
	externalURL string
	telemetry   component.TelemetrySettings
	handler     http.Handler

	running *http.Server
	serving sync.WaitGroup
}

// newServers returns the servers that the config asks for, and has the settings publish each report to them.
func newServers(cfg *collector.Config, settings *Settings, telemetry component.TelemetrySettings) (servers []*server, err error) {
	if !cfg.HTTP.HasValue() && !cfg.Prometheus.HasValue() {
		return nil, nil
	}
	metrics, err := exposition.NewHandler(settings.EnabledMetrics(), settings.Interval, settings.Clock)
	if err != nil {
		return nil, err
	}
	settings.Expose = metrics.Publish
	add := func(key, serves string, config *confighttp.ServerConfig, handler http.Handler) {
		servers = append(servers, &server{key: key, serves: serves, config: config, externalURL: cfg.ExternalURL, telemetry: telemetry, handler: handler})
	}
	if cfg.HTTP.HasValue() {
		site := web.NewSite(settings.Alias, settings.Selection.Shard, settings.Interval, settings.Clock)
		settings.History = site.History()
		site.Handle(metricsRoute, metrics)
		settings.Publish = site.Publish
		add("http", "the status page and the JSON API", cfg.HTTP.Get(), site)
	}
	if cfg.Prometheus.HasValue() {
		routes := http.NewServeMux()
		routes.Handle(metricsRoute, metrics)
		add("prometheus", "/metrics", cfg.Prometheus.Get(), routes)
	}
	return servers, nil
}

func (s *server) start(ctx context.Context, host component.Host) error {
	listener, err := s.listen(ctx)
	if err != nil {
		return fmt.Errorf("%s: cannot serve at %s: %w", s.key, s.config.NetAddr.Endpoint, err)
	}
	running, err := s.config.ToServer(ctx, host.GetExtensions(), s.telemetry, s.guarded(listener.Addr()))
	if err != nil {
		return errors.Join(fmt.Errorf("%s: %w", s.key, err), listener.Close())
	}
	if auth := s.config.Auth.Get(); auth != nil && auth.Config.AuthenticatorID.Type().String() == "basicauth" {
		running.Handler = withChallenge(running.Handler)
	}
	s.telemetry.Logger.Info("Serving "+s.serves, zap.Stringer("endpoint", listener.Addr()))
	s.running = running
	s.serving.Go(func() {
		if err := running.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			componentstatus.ReportStatus(host, componentstatus.NewFatalErrorEvent(err))
		}
	})
	return nil
}

// listen does what confighttp's ToListener does, with the limit beneath TLS, where net/http needs it to be.
func (s *server) listen(ctx context.Context) (net.Listener, error) {
	listener, err := s.config.NetAddr.Listen(ctx)
	if err != nil {
		return nil, err
	}
	listener = netutil.LimitListener(listener, maxConnections)
	if !s.config.TLS.HasValue() {
		return listener, nil
	}
	config, err := s.config.TLS.Get().LoadTLSConfig(ctx)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	config.NextProtos = []string{"h2", "http/1.1"}
	return tls.NewListener(listener, config), nil
}

// guarded checks host names where loopback is the only protection. Under TLS the browser checks them itself.
func (s *server) guarded(address net.Addr) http.Handler {
	if tcp, ok := address.(*net.TCPAddr); !ok || !tcp.IP.IsLoopback() || s.config.Auth.HasValue() || s.config.TLS.HasValue() {
		return s.handler
	}
	hosts := []string{s.config.NetAddr.Endpoint}
	if external, err := url.Parse(s.externalURL); err == nil {
		hosts = append(hosts, external.Host)
	}
	return web.OnlyForHosts(hosts, s.handler)
}

// withChallenge makes a browser ask for the password. The Collector's own 401 lacks the header that does.
func withChallenge(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="kafka_lag", charset="UTF-8"`)
		next.ServeHTTP(w, r)
	})
}

// stop waits for no client: every request can be repeated, and a slow reader must not hold up the collector's exit.
func (s *server) stop() error {
	if s.running == nil {
		return nil
	}
	defer s.serving.Wait()
	return s.running.Close()
}
