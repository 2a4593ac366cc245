package kafkalagreceiver

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func page(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// matches returns what the pattern's group matches, each time.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// keysOf returns a struct's keys, and those of the blocks that this module defines.
func keysOf(config reflect.Type, prefix string) (keys []string) {
	for field := range config.Fields() {
		key, option, _ := strings.Cut(field.Tag.Get("mapstructure"), ",")
		block, inside := field.Type, prefix+key+"."
		if block.Kind() == reflect.Slice {
			inside = prefix + key + "[]."
		}
		if block.Kind() == reflect.Slice || block.Kind() == reflect.Pointer {
			block = block.Elem()
		}
		switch {
		case option == "squash" && prefix == "": // an entry's are the top level's again
			keys = append(keys, keysOf(block, prefix)...)
		case key != "" && block.Kind() == reflect.Struct && strings.Contains(block.PkgPath(), "/internal/config"):
			keys = append(append(keys, prefix+key), keysOf(block, inside)...)
		case key != "":
			keys = append(keys, prefix+key)
		}
	}
	return keys
}

func TestTheConfigurationPageHasEveryKeyAndNoOther(t *testing.T) {
	firstColumn := strings.Join(matches(`(?m)^\|([^|]*)\|`, page(t, "docs/configuration.md")), " ")
	documented := slices.DeleteFunc(matches("`([^`]+)`", firstColumn), func(key string) bool {
		return strings.HasPrefix(key, "http.") // the Collector's own block
	})
	assert.ElementsMatch(t, keysOf(reflect.TypeFor[Config](), ""), documented)
}

func pages(t *testing.T) []string {
	paths, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	return paths
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	assert.Subset(t, matches(`(?m)^\| \[[^]]+\]\(([^)]+)\)`, page(t, "README.md")), pages(t))
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	notInAnchors := regexp.MustCompile(`[^\w -]`)
	for _, from := range append(pages(t), "README.md") {
		for _, link := range matches(`\]\(([^):]+)\)`, page(t, from)) {
			to, anchor, anchored := strings.Cut(link, "#")
			if to == "" {
				to = filepath.Base(from)
			}
			to = filepath.Join(filepath.Dir(from), to)
			if _, err := os.Stat(to); !assert.NoError(t, err, from) || !anchored {
				continue
			}
			var anchors []string
			for _, heading := range matches(`(?m)^#+ (.*)`, page(t, to)) {
				anchors = append(anchors, strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
			}
			assert.Contains(t, anchors, anchor, "%s links to %s", from, link)
		}
	}
}

func TestAPageHasAdviceForEveryCause(t *testing.T) {
	causes := matches(`Cause = "(\w+)"`, page(t, "internal/lag/incident.go"))
	require.Contains(t, causes, "poison_record")
	assert.Subset(t, append(matches(`eq \$cause "(\w+)"`, page(t, "deploy/prometheus/alerts.yaml")), "unknown"), causes)
}
