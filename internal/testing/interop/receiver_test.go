package interop

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/envprovider"
	"go.opentelemetry.io/collector/confmap/provider/yamlprovider"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/kafkalagreceiver/kafkalagreceiver"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// Every password, token and key of these tests has one of these in it. No receiver may ever say them.
const (
	secret        = "hunter2"
	numericSecret = "73914628"
	pemSecret     = "PRIVATE KEY"
)

func requireNoSecret(t *testing.T, text string, more ...string) {
	t.Helper()
	for _, s := range append(more, secret, numericSecret, pemSecret) {
		require.NotContains(t, text, s)
	}
}

func resolve(t *testing.T, yaml string) *confmap.Conf {
	t.Helper()
	resolver, err := confmap.NewResolver(confmap.ResolverSettings{
		URIs:              []string{"yaml:" + yaml},
		ProviderFactories: []confmap.ProviderFactory{yamlprovider.NewFactory(), envprovider.NewFactory()},
	})
	require.NoError(t, err)
	conf, err := resolver.Resolve(t.Context())
	require.NoError(t, err)
	return conf
}

// load does with a receiver's block what a collector does.
func load(t *testing.T, conf *confmap.Conf) (component.Config, error) {
	t.Helper()
	config := kafkalagreceiver.NewFactory().CreateDefaultConfig()
	if err := conf.Unmarshal(&config); err != nil {
		return nil, err
	}
	if err := confmap.Validate(config); err != nil {
		return nil, err
	}
	requireNoSecret(t, printed(t, config))
	return config, nil
}

// printed returns a config in every form in which a collector or a debugging developer shows one.
func printed(t *testing.T, config component.Config) string {
	t.Helper()
	marshalled := confmap.New()
	require.NoError(t, marshalled.Marshal(config))
	encoded, err := json.Marshal(config)
	require.NoError(t, err)
	c := config.(*kafkalagreceiver.Config)
	return fmt.Sprintf("%v %s %+v %#[3]v", marshalled.ToStringMap(), encoded, []any{c, c.TLS, c.Auth.SASL, c.Auth.Kerberos})
}

type extensions = map[component.ID]component.Component

// A run is a receiver, and the collector around it.
type run struct {
	sink       consumertest.MetricsSink
	logs       *observer.ObservedLogs
	extensions extensions
	read       int // scrapes that the test has looked at

	mu     sync.Mutex
	events []*componentstatus.Event
}

func (r *run) GetExtensions() extensions { return r.extensions }

func (r *run) Report(event *componentstatus.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, event)
}

// tryStart starts a receiver that scrapes at once. When the test ends, it must not have said a secret.
func tryStart(t *testing.T, available extensions, yaml ...string) (*run, error) {
	t.Helper()
	config, err := load(t, resolve(t, "initial_delay: 0s\n"+strings.Join(yaml, "\n")))
	if err != nil {
		return nil, err
	}
	factory := kafkalagreceiver.NewFactory()
	core, logs := observer.New(zap.DebugLevel)
	r := &run{logs: logs, extensions: available}
	settings := receivertest.NewNopSettings(factory.Type())
	settings.Logger = zap.New(core)
	receiver, err := factory.CreateMetrics(t.Context(), settings, config, &r.sink)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() {
		require.NoError(t, receiver.Shutdown(context.Background()))
		if t.Failed() || testing.Verbose() && r.said() != "" {
			t.Log("the receiver said:\n" + r.said())
		}
		requireNoSecret(t, r.said())
	})
	return r, receiver.Start(t.Context(), r)
}

func start(t *testing.T, available extensions, yaml ...string) *run {
	t.Helper()
	r, err := tryStart(t, available, yaml...)
	require.NoError(t, err)
	return r
}

func brokers(address string) string { return "brokers: [" + address + "]" }

// every gives a scrape all of its interval, for the sake of busy machines.
func every(interval string) string {
	return "collection_interval: " + interval + "\ntimeout: " + interval
}

// once is for a test that reads only the first scrape, and lets that take long.
const once = "collection_interval: 2m\ndial_timeout: 1m"

// said returns the log and the status events.
func (r *run) said() string {
	var text strings.Builder
	for _, entry := range r.logs.All() {
		fmt.Fprintln(&text, entry.Level, entry.Message, entry.ContextMap())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, event := range r.events {
		fmt.Fprintln(&text, event.Status(), event.Err())
	}
	return text.String()
}

func (r *run) status() componentstatus.Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.events) == 0 {
		return componentstatus.StatusOK
	}
	return r.events[len(r.events)-1].Status()
}

// next returns the first scrape that the test has not yet seen.
func (r *run) next(t *testing.T) scrape {
	t.Helper()
	return r.await(t, func(scrape) bool { return true })
}

// await reads on until a scrape is as wanted.
func (r *run) await(t *testing.T, wanted func(scrape) bool) (s scrape) {
	t.Helper()
	kafkatest.Await(t, func(context.Context) error {
		for _, metrics := range r.sink.AllMetrics()[r.read:] {
			r.read++
			if s = scrapeOf(metrics); wanted(s) {
				return nil
			}
		}
		return fmt.Errorf("no scrape was as wanted; the last one:\n%s", s)
	})
	return s
}

// awaitSeries reads on until a scrape has no errors, and has all of the given series.
func (r *run) awaitSeries(t *testing.T, wanted scrape) scrape {
	t.Helper()
	return r.await(t, func(s scrape) bool { return len(s.errors()) == 0 && s.has(wanted) })
}

// all returns every scrape so far.
func (r *run) all() (scrapes []scrape) {
	for _, metrics := range r.sink.AllMetrics() {
		scrapes = append(scrapes, scrapeOf(metrics))
	}
	return scrapes
}
