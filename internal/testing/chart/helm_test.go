package chart

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// least is the values that have no default.
const least = "{image: {repository: registry.example.com/otelcol-kafkalag}, receiver: {brokers: [kafka.example.com]}}"

// helm runs with each of the values as a file, and knows no cluster but ours.
func helm(t *testing.T, args []string, values ...string) (string, error) {
	t.Helper()
	home := t.TempDir()
	for i, text := range values {
		file := filepath.Join(home, fmt.Sprint(i, ".yaml"))
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		args = append(args, "--values", file)
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "helm", args...)
	cmd.Env = []string{"HOME=" + home, "KUBECONFIG=" + kubernetes.file("kubeconfig")}
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("helm: %w: %s%s", err, output, &complaints)
	}
	return string(output), err
}

func template(t *testing.T, values ...string) (string, error) {
	t.Helper()
	return helm(t, []string{"template", "kafka-lag", chart}, values...)
}

// render lays the values over the least, and returns the objects by kind.
func render(t *testing.T, values ...string) map[string]object {
	t.Helper()
	text, err := template(t, append([]string{least}, values...)...)
	require.NoError(t, err)
	return parseAll(t, text)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
