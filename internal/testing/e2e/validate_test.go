package e2e

import (
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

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
		`shard: {index: 3, count: 3}`:            {"shard.index", "from 0 to 2"},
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

func TestAConfigSavedOnWindowsMeansTheSame(t *testing.T) {
	t.Parallel()
	clean := readFile(t, deploy+"collector/prometheus.yaml")
	clean = strings.Replace(clean, "    brokers: ${env:KAFKA_BROKERS}\n", `    brokers: ${env:KAFKA_BROKERS}
    shard:
      index: ${env:SHARD_INDEX}
      count: 3
    group_match: ^заказы$
    groups:
      - name: persister
        stall_after: 5m
        scaling:
`, 1)
	meaning := func(text, lineEnd string) string {
		user := shell{T: t, dir: t.TempDir()}
		user.write("config.yaml", text)
		// A variable that comes from such a file keeps its carriage return.
		env := []string{"KAFKA_BROKERS=127.0.0.1:9092", "STORAGE_DIR=.", "SHARD_INDEX=2" + lineEnd}
		p := start(t, env, collectorBinary, "print-config", "--config", user.dir+"/config.yaml")
		require.Zero(t, p.wait(), "exit code")
		return p.output(t)
	}
	want := meaning(clean, "")
	require.Contains(t, want, "заказы")

	const mark = "\uFEFF"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(mark+windows))) // what PowerShell's > writes
	require.NoError(t, err)
	_, uncommented, _ := strings.Cut(clean, "\nreceivers:")
	for name, text := range map[string]string{
		"CRLF": windows, "mark": mark + clean, "both": mark + windows, "mark before a key": mark + "receivers:" + uncommented, "UTF-16": string(wide),
	} {
		assert.Equal(t, want, meaning(text, ""), name)
	}
	assert.Equal(t, want, meaning(windows, "\r"))
}
