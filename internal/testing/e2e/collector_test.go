package e2e

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A collector is the built one, with a shipped configuration.
type collector struct {
	*process
	addr    string // of its Prometheus exporter
	metrics source
}

// startCollector lays the overlay, which is YAML, over a file in deploy/collector.
func startCollector(t *testing.T, config string, brokers []string, overlay string, env ...string) *collector {
	t.Helper()
	addr := freeAddr()
	env = append(env, "KAFKA_BROKERS="+strings.Join(brokers, ","), "METRICS_ENDPOINT="+addr, "TELEMETRY_PORT="+freePort())
	return &collector{
		process: start(t, env, collectorBinary, "--config", deploy+"collector/"+config, "--config", "yaml:"+overlay),
		addr:    addr,
		metrics: exporter(addr),
	}
}

// watching is an overlay that scrapes often, and keeps to the groups with the prefix.
func watching(prefix string) string {
	return "receivers: {kafka_lag: {collection_interval: 1s, stall_after: 4s, group_match: " + prefix + "}}"
}

var (
	sampleLine = regexp.MustCompile(`(?m)^(\w+)(?:\{(.*)\})? (\S+)$`)
	labelPair  = regexp.MustCompile(`(\w+)="([^"]*)"`)
)

// exporter reads Prometheus's text format, for names that need no escapes.
func exporter(addr string) source {
	return func(ctx context.Context) (samples, error) {
		page, err := kafkatest.Get(ctx, "http://"+addr+"/metrics")
		if err != nil {
			return nil, err
		}
		var all samples
		for _, line := range sampleLine.FindAllStringSubmatch(string(page), -1) {
			s := sample{name: line[1], labels: labels{}}
			for _, pair := range labelPair.FindAllStringSubmatch(line[2], -1) {
				s.labels[pair[1]] = pair[2]
			}
			if s.value, err = strconv.ParseFloat(line[3], 64); err != nil {
				return nil, err
			}
			all = append(all, s)
		}
		return all, nil
	}
}
