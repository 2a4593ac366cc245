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
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/pmetric/pmetricotlp"
	"google.golang.org/grpc"
	_ "google.golang.org/grpc/encoding/gzip" // the exporter compresses

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const lagMetric = "kafka.consumer_group.lag"

func TestPointsArriveOverOTLP(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)
	for protocol, serve := range map[string]func(*backend, *testing.T) []string{"gRPC": (*backend).serveGRPC, "HTTP": (*backend).serveHTTP} {
		t.Run(protocol, func(t *testing.T) {
			b := &backend{}
			startCollector(t, "otlp.yaml", kafka.Addrs(), watching(name), serve(b, t)...)

			got := b.awaitLags(t, 1)[0]

			assert.Equal(t, sample{lagMetric, labels{"kafka.cluster.alias": "kafka_lag", "group": name, "topic": name, "partition": "0"}, 7}, got)
		})
	}
}

func TestScrapeAboveTheGRPCLimitArrivesWhole(t *testing.T) {
	t.Parallel()
	const groups, partitions, limit = 30, 1000, 4 << 20
	fake := startFake(t, kfake.SeedTopics(partitions, "orders"))
	client := connect(t, fake)
	for g := range groups {
		commitZero(t, client, fmt.Sprint("group-", g), "orders", partitions)
	}
	b := &backend{}
	// There is one scrape, so that a later one cannot make up for a dropped batch.
	c := startCollector(t, "otlp.yaml", fake.ListenAddrs(), "receivers: {kafka_lag: {collection_interval: 1h, stall_after: 3h}}", b.serveGRPC(t)...)

	b.awaitLags(t, groups*partitions)
	require.Zero(t, c.stop(), "exit code")

	pairs := map[[2]string]bool{}
	for _, lag := range b.points.of(lagMetric, nil) {
		pairs[[2]string{lag.labels["group"], lag.labels["partition"]}] = true
	}
	assert.Equal(t, groups*partitions, len(pairs))
	assert.Equal(t, groups*partitions, len(b.points.of("kafka.consumer_group.time_lag", nil)))
	assert.NoError(t, b.points.has("kafka.lag.up", nil, 1))
	assert.Greater(t, b.bytes, limit)
	assert.LessOrEqual(t, slices.Max(b.batches), 4096)
}

// A backend takes OTLP, with gRPC's default limits. It keeps the points of gauges that have a value.
type backend struct {
	pmetricotlp.UnimplementedGRPCServer

	mu      sync.Mutex
	points  samples
	batches []int // points in each
	bytes   int
}

// serveGRPC returns the environment that points otlp.yaml at the backend.
func (b *backend) serveGRPC(t *testing.T) []string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	pmetricotlp.RegisterGRPCServer(server, b)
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
	b.mu.Lock()
	defer b.mu.Unlock()
	b.batches = append(b.batches, request.Metrics().DataPointCount())
	b.bytes += new(pmetric.ProtoMarshaler).MetricsSize(request.Metrics())
	b.points = append(b.points, liveGauges(request.Metrics())...)
	return pmetricotlp.NewExportResponse(), nil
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
