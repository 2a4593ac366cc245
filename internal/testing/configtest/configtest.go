// Package configtest makes the receiver's configuration from YAML, for tests that run a receiver.
package configtest

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config/collector"
)

// Valid reads the block of a receiver as the Collector does, and fails the test on a mistake.
func Valid(t *testing.T, yaml string) *collector.Config {
	t.Helper()
	conf, err := config.Resolve(t.Context(), yaml)
	require.NoError(t, err)
	cfg := collector.Default()
	require.NoError(t, conf.Unmarshal(cfg))
	require.NoError(t, confmap.Validate(cfg))
	return cfg
}
