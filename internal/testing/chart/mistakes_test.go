package chart

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.yaml.in/yaml/v3"

	"github.com/kafkalagreceiver/kafkalagreceiver"
)

// eachCase runs a test for each line of a file that has the form "keys => reason".
func eachCase(t *testing.T, file string, test func(t *testing.T, keys, reason string)) {
	cases := 0
	for line := range strings.Lines(readFile(t, file)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		cases++
		keys, reason, found := strings.Cut(line, " => ")
		require.True(t, found, line)
		t.Run(strings.ReplaceAll(keys, ",", ""), func(t *testing.T) { // the name goes into a path, which Helm splits at commas
			t.Parallel()
			test(t, "{"+keys+" }", reason)
		})
	}
	require.NotZero(t, cases)
}

func checkReason(t *testing.T, who string, err error, reason string) {
	t.Helper()
	if reason == "fine" {
		assert.NoError(t, err, who)
	} else if assert.Error(t, err, who) {
		assert.Regexp(t, reason, err.Error(), who)
		assert.NotContains(t, err.Error(), "hunter2", who)
	}
}

func TestValuesThatMakeNoSenseAreRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	eachCase(t, "testdata/mistakes.txt", func(t *testing.T, values, reason string) {
		_, err := template(t, least, values)
		checkReason(t, "the chart", err, reason)
	})
}

func TestTheChartAndTheReceiverAgreeOnMistakes(t *testing.T) {
	t.Parallel()
	eachCase(t, "testdata/receiver.txt", func(t *testing.T, keys, reason string) {
		_, err := template(t, least, "receiver: "+keys)
		checkReason(t, "the chart", err, reason)

		var written map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(keys), &written))
		config := kafkalagreceiver.NewFactory().CreateDefaultConfig().(*kafkalagreceiver.Config)
		if err = confmap.NewFromStringMap(written).Unmarshal(config); err == nil {
			err = config.Validate()
		}
		checkReason(t, "the receiver", err, reason)
	})
}

// Git on Windows checks a link out as a file that holds the link's target.
func TestABrokenLinkToTheAlertsIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(chart)))
	require.NoError(t, os.Remove(dir+"/alerts.yaml"))
	require.NoError(t, os.WriteFile(dir+"/alerts.yaml", []byte("../../prometheus/alerts.yaml"), 0o600))
	_, err := helm(t, []string{"template", dir}, least, "prometheusRule: {enabled: true}")
	assert.ErrorContains(t, err, "copy deploy/prometheus/alerts.yaml over it")
}
