package interop

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func manual(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile("../../../docs/" + page)
	require.NoError(t, err)
	return string(text)
}

// blocks returns the security page's code blocks in one language.
func blocks(t *testing.T, language string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(manual(t, "security.md"), -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found)
	return found
}

func TestNoSampleLoginPrintsItsSecret(t *testing.T) {
	t.Setenv("KAFKA_PASSWORD", secret)
	t.Setenv("OAUTH_CLIENT_SECRET", secret)
	for _, sample := range blocks(t, "yaml") {
		if strings.Contains(sample, "gomod:") { // for the builder
			continue
		}
		block, err := resolve(t, sample).Sub("receivers::kafka_lag")
		require.NoError(t, err, sample)
		require.True(t, block.IsSet("brokers"), sample)
		_, err = load(t, block)
		require.NoError(t, err, sample)
	}
}
