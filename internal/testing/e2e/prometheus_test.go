package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A prometheus is a real server that scrapes one collector.
type prometheus struct {
	addr     string
	queryLog string
}

func startPrometheus(t *testing.T, target string, ruleFiles ...string) *prometheus {
	t.Helper()
	return startPrometheusWith(t, fmt.Sprintf("scrape_configs: [{job_name: lag, static_configs: [{targets: [%q]}]}]", target), ruleFiles...)
}

// startPrometheusWith takes the rest of its configuration.
func startPrometheusWith(t *testing.T, config string, ruleFiles ...string) *prometheus {
	t.Helper()
	dir := t.TempDir()
	p := &prometheus{addr: freeAddr(), queryLog: filepath.Join(dir, "queries.log")}
	for i, rules := range ruleFiles {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".rules")), []byte(rules), 0o600))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), fmt.Appendf(nil, `
global: {scrape_interval: 500ms, query_log_file: %q}
rule_files: ["*.rules"]
%s`, p.queryLog, config), 0o600))
	p.start(t, dir)
	return p
}

func (p *prometheus) start(t *testing.T, dir string, flags ...string) {
	t.Helper()
	start(t, nil, prometheusBinary, append(flags, "--config.file", filepath.Join(dir, "prometheus.yml"), "--storage.tsdb.path", filepath.Join(dir, "data"),
		"--web.listen-address", p.addr, "--log.level", "warn")...)
}

var duration = regexp.MustCompile(`\b(\d+)([smhd])\b`)

// fastRules is the shipped rules with every minute made a second: in intervals, waits, ranges and subquery steps.
func fastRules(t *testing.T) string {
	t.Helper()
	return spedUp(t, readFile(t, deploy+"prometheus/alerts.yaml"))
}

// patientRules leave the hold of 10 minutes as it is, for a busy machine to start a collector in.
func patientRules(t *testing.T) string { return strings.ReplaceAll(fastRules(t), "[10000ms]", "[10m]") }

func spedUp(t *testing.T, config string) string {
	t.Helper()
	units := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}
	return duration.ReplaceAllStringFunc(config, func(text string) string {
		parts := duration.FindStringSubmatch(text)
		count, err := strconv.Atoi(parts[1])
		require.NoError(t, err)
		return fmt.Sprint((time.Duration(count) * units[parts[2]] / 60).Milliseconds(), "ms")
	})
}

// ask returns the data of an answer from the HTTP API.
func ask[Data any](ctx context.Context, p *prometheus, route string, params url.Values) (Data, error) {
	var answer struct{ Data Data }
	body, err := kafkatest.Get(ctx, "http://"+p.addr+"/api/v1/"+route+"?"+params.Encode())
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	return answer.Data, err
}

// query reads an instant vector.
func (p *prometheus) query(promQL string) source {
	return func(ctx context.Context) (samples, error) {
		vector, err := ask[struct {
			Result []struct {
				Metric labels
				Value  [2]json.Number
			}
		}](ctx, p, "query", url.Values{"query": {promQL}})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", promQL, err)
		}
		var all samples
		for _, series := range vector.Result {
			value, err := series.Value[1].Float64()
			if err != nil {
				return nil, err
			}
			all = append(all, sample{series.Metric["__name__"], series.Metric, value})
		}
		return all, nil
	}
}

type alert struct {
	State               string
	Labels, Annotations labels
}

func (p *prometheus) alerts(ctx context.Context) ([]alert, error) {
	data, err := ask[struct{ Alerts []alert }](ctx, p, "alerts", nil)
	return data.Alerts, err
}
