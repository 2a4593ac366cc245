package collector

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHabitsFileMustBeThereAndWhole(t *testing.T) {
	const sample = "../../../testdata/stores/v1.json.gz"
	whole, err := os.ReadFile(sample)
	require.NoError(t, err)
	dir := t.TempDir()
	cut := filepath.Join(dir, "cut")
	require.NoError(t, os.WriteFile(cut, whole[:len(whole)-5], 0o600))

	c := Default()
	for path, want := range map[string]string{filepath.Join(dir, "absent"): "absent", cut: "it is damaged", dir: "is not a file"} {
		c.HabitsFile = path
		assert.ErrorContains(t, c.Validate(), want)
		assert.ErrorContains(t, c.Validate(), "kafkalag replay --save")
	}
	c.HabitsFile = sample
	settings, err := SettingsOf(c)
	require.NoError(t, err)
	assert.EqualValues(t, whole, settings.Habits)
}
