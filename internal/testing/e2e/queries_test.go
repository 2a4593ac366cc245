package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// The demo has a group in most kinds of trouble, so it emits the series that exist only then.
func TestEveryShippedQueryRunsAndNamesOnlyWhatIsEmitted(t *testing.T) {
	t.Parallel()
	var rules ruleFile
	require.NoError(t, yaml.Unmarshal([]byte(fastRules(t)), &rules))
	addr := freeAddr()
	startDemo(t, addr)
	objective := readFile(t, deploy+"prometheus/slo.yaml")
	var optional ruleFile
	require.NoError(t, yaml.Unmarshal([]byte(objective), &optional))
	p := startPrometheus(t, addr, fastRules(t), rules.alwaysFiring(t), strings.Replace(objective, "interval: 1m", "interval: 1s", 1))
	awaitDemoStatuses(t, addr)

	kafkatest.Await(t, p.rulesAreHealthy)
	kafkatest.Await(t, func(ctx context.Context) error { return p.annotationsExpand(ctx, rules) })
	for _, query := range dashboardQueries(t) {
		p.query(query).await(t, func(s samples) error {
			if len(s) == 0 {
				return fmt.Errorf("no data for %s", query)
			}
			return nil
		})
	}

	// Only the receiver's shards, other scopes, external_url, teams, a store, outages, Kafka's own trouble and the rules
	// themselves add names that the demo does not emit.
	knownSeries := append(p.emitted(t, "label/__name__/values"), "kafka_lag_incident", storeSeries)
	knownLabels := append(p.emitted(t, "labels"), "shard", "otel_scope_version", "url", "team", "outage")
	for _, rule := range append(rules.all(), optional.all()...) {
		if rule.Record != "" {
			knownSeries = append(knownSeries, rule.Record)
		}
	}
	ran := p.queriesRun(t)
	require.True(t, slices.ContainsFunc(ran, func(q string) bool { return strings.Contains(q, `group="indexer"`) }), "the annotations' queries are logged")
	for _, query := range ran {
		tree, err := ask[*node](t.Context(), p, "parse_query", url.Values{"query": {query}})
		require.NoError(t, err)
		series, labels := tree.names()
		for _, name := range series {
			assert.True(t, slices.ContainsFunc(knownSeries, regexp.MustCompile("^("+name+")$").MatchString), "%s in %s", name, query)
		}
		assert.Subset(t, knownLabels, labels, query)
		assert.NotEmpty(t, series, query)
	}
}

type ruleFile struct{ Groups []ruleGroup }

type ruleGroup struct {
	Name, Interval string
	Rules          []rule
}

type rule struct {
	Record, Alert, Expr string `yaml:",omitempty"`
	Labels, Annotations labels `yaml:",omitempty"`
}

func (f ruleFile) all() (all []rule) {
	for _, group := range f.Groups {
		all = append(all, group.Rules...)
	}
	return all
}

const forced = "Forced"

// alwaysFiring has a twin of each alert that fires for the demo's indexer, since only an active alert runs its templates.
func (f ruleFile) alwaysFiring(t *testing.T) string {
	t.Helper()
	twins := ruleGroup{Name: forced, Interval: "1s"}
	for _, r := range f.all() {
		if r.Alert != "" {
			twins.Rules = append(twins.Rules, rule{
				Alert:       forced + r.Alert,
				Expr:        `group by (kafka_cluster_alias, group, topic) (kafka_consumer_group_lag{group=~"indexer"})`,
				Annotations: r.Annotations,
			})
		}
	}
	text, err := yaml.Marshal(ruleFile{[]ruleGroup{twins}})
	require.NoError(t, err)
	return string(text)
}

func (p *prometheus) rulesAreHealthy(ctx context.Context) error {
	data, err := ask[struct {
		Groups []struct {
			Rules []struct{ Name, Health, LastError string }
		}
	}](ctx, p, "rules", nil)
	for _, group := range data.Groups {
		for _, rule := range group.Rules {
			if rule.Health != "ok" {
				return fmt.Errorf("rule %v", rule)
			}
		}
	}
	return err
}

// What the annotations that query say about the indexer. The demo has no scrape errors to give reasons for.
var indexerAnnotations = map[string]*regexp.Regexp{
	"partitions": regexp.MustCompile(`^orders/1( stalled at offset \d+, owner "indexer-1" at ".+")?$`),
	"time_lag":   regexp.MustCompile(`^\d+m \d+s on orders$`),
	"retention":  regexp.MustCompile(`^6d 23h .* left on orders$`),
}

func (p *prometheus) annotationsExpand(ctx context.Context, rules ruleFile) error {
	alerts, err := p.alerts(ctx)
	if err != nil {
		return err
	}
	for _, r := range rules.all() {
		i := slices.IndexFunc(alerts, func(a alert) bool { return a.Labels["alertname"] == forced+r.Alert })
		if r.Alert != "" && i < 0 {
			return fmt.Errorf("the twin of %s is not active", r.Alert)
		}
		for key := range r.Annotations {
			text, want := alerts[i].Annotations[key], indexerAnnotations[key]
			if strings.Contains(text, "error expanding template") || want != nil && !want.MatchString(text) {
				return fmt.Errorf("%s has %s: %s", r.Alert, key, text)
			}
		}
	}
	return nil
}

type panel struct {
	Panels  []panel
	Targets []struct{ Expr string }
}

func (p panel) queries() (all []string) {
	for _, target := range p.Targets {
		all = append(all, target.Expr)
	}
	for _, inner := range p.Panels {
		all = append(all, inner.queries()...)
	}
	return all
}

var labelValues = regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)

// dashboardQueries returns the queries of the panels and the variables, filled in as Grafana would.
func dashboardQueries(t *testing.T) []string {
	t.Helper()
	var dashboard struct {
		panel
		Templating struct {
			List []struct{ Type, Query string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(readFile(t, deploy+"grafana/kafka-lag.json")), &dashboard))
	queries := dashboard.queries()
	require.NotEmpty(t, queries)
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			require.Regexp(t, labelValues, variable.Query)
			queries = append(queries, labelValues.ReplaceAllString(variable.Query, "group by ($2) ($1)"))
		}
	}
	// No one group has data for every panel: these are stalled, draining, losing records and keeping up.
	values := strings.NewReplacer("${cluster:regex}", "demo", "${group:regex}", "(indexer|backfill|analytics|checkout)", "${topic:regex}", ".*", "$__range", "1h")
	for i := range queries {
		queries[i] = values.Replace(queries[i])
	}
	return queries
}

// emitted lists names among the series that were scraped from the collector.
func (p *prometheus) emitted(t *testing.T, route string) []string {
	t.Helper()
	names, err := ask[[]string](t.Context(), p, route, url.Values{"match[]": {`{job="lag", kafka_cluster_alias="demo"}`}})
	require.NoError(t, err)
	return names
}

// queriesRun returns each query that Prometheus has evaluated: for rules, for templates and for its API.
func (p *prometheus) queriesRun(t *testing.T) (queries []string) {
	t.Helper()
	log := readFile(t, p.queryLog)
	// The last line may be half written.
	for line := range strings.Lines(log[:strings.LastIndexByte(log, '\n')+1]) {
		var entry struct {
			Params struct{ Query string }
			Error  string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &entry))
		require.Empty(t, entry.Error, entry.Params.Query)
		queries = append(queries, entry.Params.Query)
	}
	slices.Sort(queries)
	return slices.Compact(queries)
}

// A node is part of a query as Prometheus parses it.
type node struct {
	Matchers              []struct{ Name, Value string }
	Grouping              []string
	Matching              struct{ Labels, Include []string }
	Expr, LHS, RHS, Param *node
	Args                  []*node
}

// names returns each series as a pattern.
func (n *node) names() (series, labels []string) {
	if n == nil {
		return nil, nil
	}
	labels = slices.Concat(n.Grouping, n.Matching.Labels, n.Matching.Include)
	for _, matcher := range n.Matchers {
		labels = append(labels, matcher.Name)
		if matcher.Name == "__name__" {
			series = append(series, matcher.Value)
		}
	}
	for _, child := range append(n.Args, n.Expr, n.LHS, n.RHS, n.Param) {
		childSeries, childLabels := child.names()
		series, labels = append(series, childSeries...), append(labels, childLabels...)
	}
	return series, labels
}
