package sim

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTimelines(t *testing.T) {
	paths, err := filepath.Glob("../../../testdata/timelines/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		script, err := os.ReadFile(path)
		require.NoError(t, err)
		timelines, err := ParseTimelines(string(script))
		require.NoError(t, err, path)
		for _, timeline := range timelines {
			t.Run(filepath.Base(path)+"/"+timeline.Title, func(t *testing.T) {
				t.Parallel()
				if err := timeline.Run(); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestMistakenTimelineFails(t *testing.T) {
	for line, want := range map[string]string{
		"at 0s..5m => ok":        "line 3, at 1m15s: want status=ok: got behind",
		"at 0s => lag=1..4":      "got 5",
		"at 0s => lag=none":      "got 5",
		"at 0s => lost=1":        "got none",
		"at 0s => lagg=5":        "no such check",
		"at 0s comit=1 => ok":    "cannot set comit=1",
		"at 7s => ok":            "no scrape falls in its time",
		"at 0s group=typo => ok": "no row",
		"at 0s write=1":          "checks nothing",
	} {
		timelines, err := ParseTimelines("case mistaken\nat 0s end=5 commit=0\n" + line)
		require.NoError(t, err)
		require.ErrorContains(t, timelines[0].Run(), want, line)
	}
}
