package collector

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
)

func TestTheCommandReadsACollectorsFileAsTheReceiverDoes(t *testing.T) {
	t.Setenv("WINDOW", "20m")
	t.Setenv("NAME", "007")
	const block = `{group_exclude: '^tmp-.*$', groups: [{name: "${env:NAME}", stall_after: "${WINDOW}", scaling: }], teams: [{name: pay, match: ^pay-}]`
	path := writeFile(t, "config.yaml", "exporters: {otlp: {headers: '${vault:x}'}}\nreceivers:\n  otlp:\n  kafka_lag/a: "+block+", auth: '${file:/absent}'}")
	keys, err := config.Load(t.Context(), path, "")
	require.NoError(t, err)
	settings, err := config.EngineSettings(keys, config.DefaultInterval)
	require.NoError(t, err)
	assert.Equal(t, settingsOf(t, block+"}").Selection, settings.Selection)
	assert.Equal(t, 20*time.Minute, settings.Selection.Entries[0].Policy.StallAfter)
	assert.True(t, settings.InspectRecords)
}

func TestTheCommandNamesWhatIsWrongWithACollectorsFile(t *testing.T) {
	for yaml, want := range map[string]string{
		"receivers: {kafka_lag: }":                  "",
		"receivers: {kafka_lagger: }":               "no kafka_lag under receivers",
		"receivers: {kafka_lag: , kafka_lag/b: }":   "name one of its receivers: kafka_lag, kafka_lag/b",
		"receivers: {kafka_lag: {stall_afer: 1m}}":  "write stall_after",
		"receivers: {kafka_lag: {stall_after: 60}}": "60 has no unit",
		"time,group": "not a collector's config",
	} {
		if _, err := config.Load(t.Context(), writeFile(t, "config.yaml", yaml), ""); want == "" {
			assert.NoError(t, err, yaml)
		} else {
			assert.ErrorContains(t, err, want, yaml)
		}
	}
}

func TestTheCommandKnowsEveryKeyThatIsNotItsOwn(t *testing.T) {
	var keysOf func(reflect.Type) []string
	keysOf = func(block reflect.Type) (keys []string) {
		for field := range block.Fields() {
			if key, option, _ := strings.Cut(field.Tag.Get("mapstructure"), ","); key != "" {
				keys = append(keys, key)
			} else if option == "squash" && field.Type != reflect.TypeFor[config.SelectionConfig]() {
				keys = append(keys, keysOf(field.Type)...)
			}
		}
		return keys
	}
	assert.ElementsMatch(t, keysOf(reflect.TypeFor[Config]()), config.CollectorKeys)
}
