package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShippedConfigsAreValid(t *testing.T) {
	t.Parallel()
	configs, err := filepath.Glob(deploy + "collector/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, configs)
	for _, config := range configs {
		for _, brokers := range []string{"127.0.0.1:9092", "127.0.0.1:9092, 127.0.0.1:9093", "PLAINTEXT://127.0.0.1:9092"} {
			p := start(t, []string{"KAFKA_BROKERS=" + brokers}, collectorBinary, "validate", "--config", config)
			assert.Zero(t, p.wait(), "%s with %q", config, brokers)
		}
	}
}

func TestValidateSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	for settings, words := range map[string][]string{
		`brokers: "${env:UNSET}"`:                {"kafka_lag", "brokers"},
		`group_match: "^(?!test)"`:               {"group_match", "^(?!test)", "lookahead", "group_exclude"},
		`collection_interval: 10s, timeout: 20s`: {"timeout", "20s", "collection_interval"},
		`stall_after: 20s`:                       {"stall_after", "20s"},
		`groups: [{name: a, match: b}]`:          {"groups", "name", "match"},
		`scrapers: [consumers]`:                  {"scrapers"},
	} {
		t.Run(settings, func(t *testing.T) {
			p := start(t, []string{"KAFKA_BROKERS=127.0.0.1:9092"}, collectorBinary, "validate",
				"--config", deploy+"collector/prometheus.yaml", "--config", "yaml:receivers: {kafka_lag: {"+settings+"}}")
			assert.Equal(t, 1, p.wait(), "exit code")
			for _, word := range words {
				assert.Contains(t, p.output(t), word)
			}
		})
	}
}
