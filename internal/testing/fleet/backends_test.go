package fleet

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func freeAddr(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// The offsets are exported only to explain a result.
const bothExporters = `yaml:{receivers: {kafka_lag: {metrics: {kafka.consumer_group.offset: {enabled: true}}}},
  service: {pipelines: {metrics: {exporters: [prometheus, otlp_http]}}, telemetry: {metrics: {level: none}}}}`

// startCollector runs both shipped configs as one. The function that it returns kills it, and starts it on the same storage.
func startCollector(t *testing.T, broker, metrics, sink string) (restart func()) {
	env := []string{"KAFKA_BROKERS=" + broker, "METRICS_ENDPOINT=" + metrics, "OTLP_EXPORTER=otlp_http", "OTLP_HTTP_ENDPOINT=" + sink}
	return startRestartable(t, env, "--config", root+"deploy/collector/prometheus.yaml", "--config", root+"deploy/collector/otlp.yaml", "--config", bothExporters)
}

func startRestartable(t *testing.T, env []string, args ...string) (restart func()) {
	env = append(env, "STORAGE_DIR="+t.TempDir())
	run := func() *process { return start(t, "collector", env, root+"_build/otelcol-kafkalag", args...) }
	collector := run()
	return func() {
		collector.kill()
		collector = run()
	}
}

// startSink serves OTLP over HTTP, and enters each severity in the history. It writes every point to a file.
func startSink(t *testing.T, h *history) (url string) {
	points, err := os.Create(records + "points.log")
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if request.URL.Path != "/v1/metrics" { // events
			return
		}
		metrics, err := readMetrics(request.Body)
		if err != nil {
			t.Log("the sink:", err) // as when the collector is killed in a request
			return
		}
		for _, resource := range metrics.ResourceMetrics().All() {
			for _, scope := range resource.ScopeMetrics().All() {
				for _, metric := range scope.Metrics().All() {
					if metric.Type() == pmetric.MetricTypeGauge {
						_, err := points.WriteString(enter(h, metric))
						assert.NoError(t, err)
					}
				}
			}
		}
	}))
	t.Cleanup(func() {
		server.Close()
		assert.NoError(t, points.Close())
	})
	return server.URL
}

func readMetrics(body io.Reader) (pmetric.Metrics, error) {
	unzipped, err := gzip.NewReader(body)
	if err != nil {
		return pmetric.Metrics{}, err
	}
	message, err := io.ReadAll(unzipped)
	if err != nil {
		return pmetric.Metrics{}, err
	}
	return new(pmetric.ProtoUnmarshaler).UnmarshalMetrics(message)
}

// enter returns the gauge's points as lines of text.
func enter(h *history, gauge pmetric.Metric) string {
	var lines strings.Builder
	for _, point := range gauge.Gauge().DataPoints().All() {
		if point.Flags().NoRecordedValue() {
			continue
		}
		labels := map[string]string{}
		for key, value := range point.Attributes().All() {
			labels[key] = value.AsString()
		}
		delete(labels, "kafka.cluster.alias")
		fmt.Fprintf(&lines, "%s %s %v %.6g\n", h.now(), gauge.Name(), labels, float64(point.IntValue())+point.DoubleValue())
		switch gauge.Name() {
		case "kafka.consumer_group.severity", "kafka.lag.severity":
			h.set(bySeverity, labels["group"], point.IntValue())
		case "kafka.consumer_group.incident":
			if point.IntValue() == 1 {
				h.explain(labels["group"], labels["severity"], labels["kind"], labels["cause"])
			}
		}
	}
	return lines.String()
}

// runPrometheus runs the shipped rules at Prometheus's default scrape interval.
func runPrometheus(t *testing.T, target string, alertmanagers ...string) (addr string) {
	rules, err := filepath.Abs(root + "deploy/prometheus/alerts.yaml")
	require.NoError(t, err)
	addr = freeAddr(t)
	config := writeFile(t, `{rule_files: [%q], scrape_configs: [{job_name: lag, static_configs: [{targets: [%q]}]}],
  alerting: {alertmanagers: [{static_configs: [{targets: %q}]}]}}`, rules, target, alertmanagers)
	start(t, "prometheus", nil, root+"_build/tools/prometheus", "--config.file", config, "--storage.tsdb.path", records+"prometheus", "--web.listen-address", addr)
	return addr
}

// startPrometheus returns a function that enters the alerts that fire now in the history.
func startPrometheus(t *testing.T, target string, h *history) (poll func()) {
	addr := runPrometheus(t, target)
	severities := map[string]int64{}
	return func() {
		var answer struct {
			Data struct {
				Alerts []struct {
					State  string
					Labels struct{ Group, Severity string }
				}
			}
		}
		kafkatest.Await(t, func(ctx context.Context) error {
			body, err := kafkatest.Get(ctx, "http://"+addr+"/api/v1/alerts")
			if err != nil {
				return err
			}
			return json.Unmarshal(body, &answer)
		})
		for group := range severities {
			severities[group] = 0
		}
		for _, alert := range answer.Data.Alerts {
			if group := alert.Labels.Group; alert.State == "firing" {
				severities[group] = max(severities[group], map[string]int64{"warning": 1, "critical": page}[alert.Labels.Severity])
			}
		}
		for group, severity := range severities {
			h.set(byPrometheus, group, severity)
		}
	}
}
