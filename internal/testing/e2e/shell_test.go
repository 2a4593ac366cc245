package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A shell runs a user's commands. They compile, so they yield to the tests that are timed.
type shell struct {
	*testing.T
	dir string
	env []string
}

func (s shell) try(command ...string) (string, error) {
	cmd := exec.CommandContext(s.Context(), "nice", append([]string{"-n", "19"}, command...)...)
	cmd.Dir = s.dir
	cmd.Env = append(cmd.Environ(), s.env...)
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (s shell) run(command ...string) string {
	s.Helper()
	output, err := s.try(command...)
	require.NoError(s, err, "%s:\n%s", command, output)
	return output
}

func (s shell) write(name, text string) {
	require.NoError(s, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644))
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	return path
}
