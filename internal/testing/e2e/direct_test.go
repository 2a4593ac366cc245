package e2e

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

var escapedPair = regexp.MustCompile(`\w+="(?:[^"\\]|\\.)*"`)

// linesAt returns a page's lines in order, with labels in order too, and each number written one way.
func linesAt(ctx context.Context, addr string) (lines []string, err error) {
	page, err := kafkatest.Get(ctx, "http://"+addr+"/metrics")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(page)) {
		if parts := sampleLine.FindStringSubmatch(line); parts != nil {
			value, err := strconv.ParseFloat(parts[3], 64)
			if err != nil {
				return nil, err
			}
			line = fmt.Sprint(parts[1], slices.Sorted(slices.Values(escapedPair.FindAllString(parts[2], -1))), value)
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines, nil
}

func TestTheReceiversPageHasTheExportersSeriesAndValues(t *testing.T) {
	t.Parallel()
	prefix := kafkatest.Prefix()
	topic := prefix + "orders"
	stageLag(t, prefix+"plain", topic, 7)
	for _, odd := range []string{`"quoted"} 1`, `back\slash\n`, "new\nline", "заказы €", "tab\t{{x}},a=b", strings.Repeat("long", 200)} {
		kafka.Commit(t, prefix+odd, topic, 3)
	}
	kafka.Join(t, kafkatest.Classic, prefix+"live", topic).Commit(t, topic, 1)
	direct, status := freeAddr(), freeAddr()
	c := startCollector(t, "prometheus.yaml", kafka.Addrs(), fmt.Sprintf(`receivers: {kafka_lag: {
  collection_interval: 2s, stall_after: 6s, group_match: %s, cluster_alias: 'a "b" \c', teams: [{name: 'x"y', match: live}],
  prometheus: {endpoint: %q}, http: {endpoint: %q},
  metrics: {kafka.consumer_group.offset: {enabled: true}, kafka.consumer_group.time_span: {enabled: true}, kafka.consumer_group.lag_max: {enabled: false},
    kafka.partition.current_offset: {enabled: true}, kafka.partition.oldest_offset: {enabled: true}}}}`, prefix, direct, status))

	// The scrape's duration differs from one report to the next, so equal pages are of one report.
	kafkatest.Await(t, func(ctx context.Context) error {
		want, err := linesAt(ctx, c.addr)
		if err != nil {
			return err
		}
		for _, part := range []string{"kafka_consumer_group_incident[", "kafka_consumer_group_owner[", `new\nline`, `back\\slash\\n`, "заказы"} {
			if !slices.ContainsFunc(want, func(line string) bool { return strings.Contains(line, part) }) {
				return fmt.Errorf("the exporter has no %s", part)
			}
		}
		for _, addr := range []string{direct, status} {
			if got, err := linesAt(ctx, addr); err != nil || !slices.Equal(got, want) {
				return fmt.Errorf("%w: the exporter has\n%s\nand the receiver\n%s", err, strings.Join(want, "\n"), strings.Join(got, "\n"))
			}
		}
		return nil
	})
}

func TestDirectConfigServesMetricsAndNothingElse(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)
	c := startCollector(t, "direct.yaml", kafka.Addrs(), watching(name))
	c.metrics.awaitValue(t, lagSeries, nil, 7)
	for _, route := range []string{"/", "/api/v1/groups"} {
		_, err := kafkatest.Get(t.Context(), "http://"+c.addr+route)
		require.ErrorContains(t, err, "404", route)
	}
	assert.NotContains(t, c.output(t), "status page")
}

func TestPastTheExportersLimitTheErrorPointsToTheDirectConfig(t *testing.T) {
	t.Parallel()
	const partitions = 200
	fake := startFake(t, kfake.SeedTopics(partitions, "orders"))
	client := connect(t, fake)
	for g := range 50 {
		commitZero(t, client, fmt.Sprint("console-consumer-", g), "orders", 1)
	}
	commitZero(t, client, "shipping", "orders", partitions)

	c := startCollector(t, "prometheus.yaml", fake.ListenAddrs(), watching(".*"), "MAX_PARTITIONS=400")

	page := c.metrics.awaitValue(t, "kafka_lag_scrape_errors", labels{"reason": "limit"}, 1)
	assert.Contains(t, c.output(t), "direct.yaml")
	assert.Len(t, page.of(lagSeries, labels{"group": "shipping"}), partitions)
	assert.Len(t, page.of(lagSeries, nil), 2*partitions)
}
