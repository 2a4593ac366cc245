package kafkalagreceiver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.uber.org/zap"
)

// A server runs the HTTP endpoint. The zero server does nothing.
type server struct {
	config    *confighttp.ServerConfig
	telemetry component.TelemetrySettings
	handler   http.Handler

	running *http.Server
	serving sync.WaitGroup
}

func (s *server) start(ctx context.Context, host component.Host) error {
	if s.config == nil {
		return nil
	}
	running, err := s.config.ToServer(ctx, host.GetExtensions(), s.telemetry, s.handler)
	if err != nil {
		return fmt.Errorf("http: %w", err)
	}
	listener, err := s.config.ToListener(ctx)
	if err != nil {
		return fmt.Errorf("http: cannot serve at %s: %w", s.config.NetAddr.Endpoint, err)
	}
	s.telemetry.Logger.Info("Serving the status page and the JSON API", zap.Stringer("endpoint", listener.Addr()))
	s.running = running
	s.serving.Go(func() {
		if err := running.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			componentstatus.ReportStatus(host, componentstatus.NewFatalErrorEvent(err))
		}
	})
	return nil
}

// stop waits for no client: every request can be repeated, and a slow reader must not hold up the collector's exit.
func (s *server) stop() error {
	if s.running == nil {
		return nil
	}
	defer s.serving.Wait()
	return s.running.Close()
}
