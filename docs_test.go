package kafkalagreceiver

import (
	"os"
	"reflect"
	"regexp"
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

func TestTheConfigurationPageHasEveryKey(t *testing.T) {
	text := page(t, "docs/configuration.md")
	var visit func(reflect.Type)
	visit = func(config reflect.Type) {
		for field := range config.Fields() {
			switch key, option, _ := strings.Cut(field.Tag.Get("mapstructure"), ","); {
			case option == "squash":
				visit(field.Type)
			case key != "":
				assert.Contains(t, text, "| `"+key+"` |")
			}
		}
	}
	visit(reflect.TypeFor[Config]())
	visit(reflect.TypeFor[GroupConfig]())
	visit(reflect.TypeFor[ScalingConfig]())
	for _, foreign := range foreignKeys {
		assert.Contains(t, text, "`"+strings.ReplaceAll(foreign.key, "::", ".")+"`")
	}
}

func TestTheSamplesAreValid(t *testing.T) {
	for _, path := range []string{"README.md", "docs/configuration.md", "docs/http.md", "docs/autoscaling.md"} {
		samples := regexp.MustCompile("(?s)```yaml\n(receivers:\n  kafka_lag:.*?)```").FindAllStringSubmatch(page(t, path), -1)
		require.NotEmpty(t, samples, path)
		for _, sample := range samples {
			conf, err := resolve(t, sample[1]).Sub("receivers::kafka_lag")
			require.NoError(t, err)
			_, err = decode(conf)
			require.NoError(t, err, sample[1])
		}
	}
}
