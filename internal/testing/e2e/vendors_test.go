package e2e

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// pushAsToDatadog lays a sample over otlp.yaml, for a backend that wants its key and takes only delta sums.
func pushAsToDatadog(t *testing.T, sample string) {
	name, gotSum := kafkatest.Prefix(), make(chan struct{}, 1)
	stageLag(t, name, name, 7)
	intake := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "secret", r.Header.Get("Dd-Api-Key"))
		body, err := gzip.NewReader(r.Body)
		if !assert.NoError(t, err) || r.URL.Path != "/v1/metrics" {
			return
		}
		message, err := io.ReadAll(body)
		assert.NoError(t, err)
		metrics, err := new(pmetric.ProtoUnmarshaler).UnmarshalMetrics(message)
		assert.NoError(t, err)
		for _, metric := range metrics.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
			if metric.Type() == pmetric.MetricTypeSum && assert.Equal(t, pmetric.AggregationTemporalityDelta, metric.Sum().AggregationTemporality()) {
				select {
				case gotSum <- struct{}{}:
				default:
				}
			}
		}
	}))
	t.Cleanup(intake.Close)
	startCollector(t, "otlp.yaml", kafka.Addrs(), sample+watching(name), "OTLP_EXPORTER=otlp_http", "OTLP_HTTP_ENDPOINT="+intake.URL, "DD_API_KEY=secret")
	select {
	case <-gotSum:
	case <-time.After(kafkatest.Patience):
		t.Fatal("no sum has arrived")
	}
}

// serveSeries stands in for receivers, with the page that the function gives.
func serveSeries(t *testing.T, page func() string) (addr string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		fmt.Fprint(w, page())
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestTheManualsMonitorsNoticeOneShardThatVanishes(t *testing.T) {
	t.Parallel()
	manual := readFile(t, root+"docs/alerts.md")
	vendors := regexp.MustCompile(`(?m)^(?:min\(|SELECT ).*kafka\.lag\.severity.*`).FindAllString(manual, -1)
	require.Len(t, vendors, 2)
	for _, query := range vendors {
		assert.Contains(t, query, "shard")
	}

	var vanished atomic.Bool
	p := startPrometheus(t, serveSeries(t, func() string {
		page := `kafka_lag_severity{kafka_cluster_alias="prod", shard="0"} 0` + "\n"
		if !vanished.Load() {
			page += strings.Replace(page, `shard="0"`, `shard="1"`, 1)
		}
		return page
	}))
	monitor := p.query(spedUp(t, regexp.MustCompile(`(?m)^max .*\(kafka_lag_severity\).*(\n  .*)*`).FindString(manual)))
	p.query("count(kafka_lag_severity)").awaitValue(t, "", nil, 2)
	monitor.await(t, func(firing samples) error { return firing.lacks("", nil) })
	vanished.Store(true)
	monitor.await(t, func(firing samples) error {
		return errors.Join(firing.has("", labels{"shard": "1"}, 1), firing.lacks("", labels{"shard": "0"}))
	})
}
