package chart

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestValuesThatMakeNoSenseAreRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	cases := 0
	for line := range strings.Lines(readFile(t, "testdata/mistakes.txt")) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		cases++
		values, reason, found := strings.Cut(line, " => ")
		require.True(t, found, line)
		t.Run(values, func(t *testing.T) {
			t.Parallel()
			_, err := template(t, least, "{"+values+"}")
			require.Error(t, err)
			assert.Regexp(t, reason, err.Error())
			assert.NotContains(t, err.Error(), "hunter2")
		})
	}
	require.NotZero(t, cases)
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
