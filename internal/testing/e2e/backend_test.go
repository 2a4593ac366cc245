package e2e

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/pmetric/pmetricotlp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	_ "google.golang.org/grpc/encoding/gzip" // the exporter compresses
	"google.golang.org/grpc/status"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A backend takes OTLP, with gRPC's default limits. It keeps the points of gauges that have a value.
type backend struct {
	pmetricotlp.UnimplementedGRPCServer

	away atomic.Bool
	logs *logBackend // nil if it takes none

	mu      sync.Mutex
	points  samples
	batches []int // points in each
	bytes   int

	service    string
	series     map[string]lastPoint
	outOfOrder int
}

type lastPoint struct {
	sample
	at    pcommon.Timestamp
	ended bool
}

// serveGRPC returns the environment that points otlp.yaml at the backend.
func (b *backend) serveGRPC(t *testing.T) []string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	pmetricotlp.RegisterGRPCServer(server, b)
	if b.logs != nil {
		plogotlp.RegisterGRPCServer(server, b.logs)
	}
	go func() { _ = server.Serve(listener) }() // a failure shows as points that never come
	t.Cleanup(server.Stop)
	return []string{"OTLP_GRPC_ENDPOINT=" + listener.Addr().String(), "OTLP_GRPC_INSECURE=true"}
}

func (b *backend) serveHTTP(t *testing.T) []string {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/metrics", func(_ http.ResponseWriter, r *http.Request) {
		assert.NoError(t, b.exportBody(r.Context(), r.Body))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return []string{"OTLP_EXPORTER=otlp_http", "OTLP_HTTP_ENDPOINT=" + server.URL}
}

func (b *backend) exportBody(ctx context.Context, compressed io.Reader) error {
	body, err := gzip.NewReader(compressed)
	if err != nil {
		return err
	}
	message, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	request := pmetricotlp.NewExportRequest()
	if err := request.UnmarshalProto(message); err != nil {
		return err
	}
	_, err = b.Export(ctx, request)
	return err
}

func (b *backend) Export(_ context.Context, request pmetricotlp.ExportRequest) (pmetricotlp.ExportResponse, error) {
	if b.away.Load() {
		return pmetricotlp.NewExportResponse(), status.Error(codes.Unavailable, "away")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.series == nil {
		b.series = map[string]lastPoint{}
	}
	for s, point := range gauges(request.Metrics()) {
		key := fmt.Sprint(s.name, s.labels)
		if point.Timestamp() < b.series[key].at {
			b.outOfOrder++
			continue
		}
		b.series[key] = lastPoint{s, point.Timestamp(), point.Flags().NoRecordedValue()}
	}
	b.service = serviceOf(request.Metrics().ResourceMetrics().At(0).Resource())
	b.batches = append(b.batches, request.Metrics().DataPointCount())
	b.bytes += new(pmetric.ProtoMarshaler).MetricsSize(request.Metrics())
	b.points = append(b.points, liveGauges(request.Metrics())...)
	return pmetricotlp.NewExportResponse(), nil
}

// latest returns the last value of each series that has not been ended.
func (b *backend) latest(context.Context) (live samples, _ error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, last := range b.series {
		if !last.ended {
			live = append(live, last.sample)
		}
	}
	return live, nil
}

func (b *backend) awaitLags(t *testing.T, count int) (lags samples) {
	t.Helper()
	kafkatest.Await(t, func(context.Context) error {
		b.mu.Lock()
		defer b.mu.Unlock()
		if lags = b.points.of(lagMetric, nil); len(lags) < count {
			return fmt.Errorf("%d of %d lags have arrived", len(lags), count)
		}
		return nil
	})
	return lags
}

func serviceOf(resource pcommon.Resource) string {
	name, _ := resource.Attributes().Get("service.name")
	return name.AsString()
}

// A logBackend keeps each event as a sample of its name.
type logBackend struct {
	plogotlp.UnimplementedGRPCServer

	mu     sync.Mutex
	events samples
}

func (b *logBackend) Export(_ context.Context, request plogotlp.ExportRequest) (plogotlp.ExportResponse, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, resource := range request.Logs().ResourceLogs().All() {
		for _, record := range resource.ScopeLogs().At(0).LogRecords().All() {
			b.events = append(b.events, sample{record.EventName(), labels{"service": serviceOf(resource.Resource())}, 1})
		}
	}
	return plogotlp.NewExportResponse(), nil
}

func (b *logBackend) all(context.Context) (samples, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.events), nil
}
