package kafkalagreceiver

import (
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/configtest"
)

// silentBroker accepts connections and never answers.
func silentBroker(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func start(t *testing.T, yaml string) (component.Component, *consumertest.MetricsSink, *observer.ObservedLogs) {
	t.Helper()
	cfg := configtest.Valid(t, yaml)
	core, logs := observer.New(zap.DebugLevel)
	set := receivertest.NewNopSettings(metadata.Type)
	set.ID, set.Logger = component.NewIDWithName(metadata.Type, "prod"), zap.New(core)
	sink := new(consumertest.MetricsSink)
	r, err := NewFactory().CreateMetrics(t.Context(), set, cfg, sink)
	require.NoError(t, err)
	require.NoError(t, r.Start(t.Context(), componenttest.NewNopHost()))
	return r, sink, logs
}

func pointOf(t *testing.T, metrics pmetric.Metrics, name string) pmetric.NumberDataPoint {
	t.Helper()
	for _, metric := range metrics.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
		if metric.Name() == name {
			return metric.Gauge().DataPoints().At(0)
		}
	}
	require.FailNow(t, "no such metric", name)
	return pmetric.NumberDataPoint{}
}

func TestAnOutageReachesThePipelineAndIsLoggedOnce(t *testing.T) {
	broker := silentBroker(t).Addr().String()
	r, sink, logs := start(t, "{brokers: '"+broker+"', collection_interval: 50ms, initial_delay: 0s}")
	require.Eventually(t, func() bool { return len(sink.AllMetrics()) >= 3 }, time.Minute, 10*time.Millisecond)
	require.NoError(t, r.Shutdown(t.Context()))

	up := pointOf(t, sink.AllMetrics()[0], "kafka.lag.up")
	assert.Zero(t, up.IntValue())
	assert.Equal(t, map[string]any{"kafka.cluster.alias": "kafka_lag/prod"}, up.Attributes().AsRaw())
	require.Equal(t, 1, logs.FilterMessageSnippet("broker "+broker+": it did not answer in time").FilterLevelExact(zap.WarnLevel).Len())
	assert.Zero(t, logs.FilterLevelExact(zap.ErrorLevel).Len())
}

func TestShutdownInterruptsAScrapeAndEmitsNothing(t *testing.T) {
	broker := silentBroker(t)
	r, sink, logs := start(t, "{brokers: '"+broker.Addr().String()+"', collection_interval: 24h, dial_timeout: 24h, initial_delay: 0s}")
	scraping, err := broker.Accept()
	require.NoError(t, err)
	defer func() { _ = scraping.Close() }()

	require.NoError(t, r.Shutdown(t.Context())) // left alone, the scrape would take hours
	assert.Zero(t, sink.DataPointCount())
	assert.Empty(t, logs.All())
}

func TestTwoReceiversOnOnePortAreBothNamed(t *testing.T) {
	for endpoint, clashes := range map[string]bool{"localhost:9099": true, "127.0.0.1:9099": true, "0.0.0.0:9099": true, ":9099": true, "127.0.0.2:9099": false, "localhost:9100": false} {
		factory := NewFactory()
		create := func(name, yaml string) (component.Component, error) {
			cfg := configtest.Valid(t, yaml)
			set := receivertest.NewNopSettings(metadata.Type)
			set.ID = component.NewIDWithName(metadata.Type, name)
			return factory.CreateMetrics(t.Context(), set, cfg, consumertest.NewNop())
		}
		first, err := create("a", "http:")
		require.NoError(t, err)
		if _, err = create("b", "http: {endpoint: '"+endpoint+"'}"); clashes {
			assert.ErrorContains(t, err, "kafka_lag/a would serve at localhost:9099, and kafka_lag/b at "+endpoint)
		} else {
			assert.NoError(t, err)
		}
		require.NoError(t, first.Shutdown(t.Context()))
		_, err = create("b", "http:")
		assert.NoError(t, err, "after a reload")
	}
}
