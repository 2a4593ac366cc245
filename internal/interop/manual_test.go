package interop

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func manual(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/security.md")
	require.NoError(t, err)
	return string(text)
}

// blocks returns the manual's code blocks in one language.
func blocks(t *testing.T, language string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(manual(t), -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found)
	return found
}

func TestEverySampleLoads(t *testing.T) {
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

func TestExtensionInTheManualIsOfOurCollectorRelease(t *testing.T) {
	builder, err := os.ReadFile("../../builder-config.yaml")
	require.NoError(t, err)
	release := regexp.MustCompile(`healthcheckextension (v\S+)`).FindSubmatch(builder)
	require.NotNil(t, release)
	require.Contains(t, manual(t), "/extension/oauth2clientauthextension "+string(release[1])+"\n")
}
