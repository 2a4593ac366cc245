package collector

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestEntriesForTopics(t *testing.T) {
	t.Setenv("QUIET", "1d")
	selection := settingsOf(t, `topics:
  - {name: orders, silent_after: 10m, page: true}
  - {name: dlt-ledger, silent_after: "${env:QUIET}", dead_letters: false}
  - {match: -parked$, dead_letters: true}
  - {match: ^audit-, silent_after: never}`).Selection
	assert.Equal(t, lag.TopicEntry{Name: "orders", SilentAfter: 10 * time.Minute, Page: true}, selection.TopicEntryFor("orders"))
	assert.Equal(t, 24*time.Hour, selection.TopicEntryFor("dlt-ledger").SilentAfter)
	assert.Equal(t, lag.Known(true), selection.TopicEntryFor("audit-parked").DeadLetters)
	assert.True(t, selection.TopicEntryFor("audit-eu").NeverSilent)
	assert.Zero(t, selection.TopicEntryFor("clicks"))
}

func TestAMistakeInTopicsIsNamed(t *testing.T) {
	for yaml, words := range map[string]string{
		"orders":                       "topic_match",
		"[orders]":                     "- {name: orders}",
		"[{page: true}]":               "topics[0]: it needs either name or match",
		"[{name: a, match: b}]":        "topics[0]: it needs either name or match",
		`[{name: "orders.*"}]`:         "match for a regexp",
		`[{match: "*-dlq"}]`:           "write '-dlq$'",
		"[{match: ^a}, {name: audit}]": `topics[1]: "audit" can never apply`,

		"[{name: a, silent_after: 600}]":         "600 has no unit",
		"[{name: a, silent_after: off}]":         "or never",
		"[{name: a, silent_after: false}]":       "or never",
		"[{name: a, silent_after: 0s}]":          "not above zero",
		"[{name: a, silent_after: 10s}]":         "at least 30s",
		"[{name: a, silence_after: 10m}]":        "silent_after",
		"[{name: orders.DLT, silent_after: 1h}]": "never silent",
	} {
		c, err := decode(resolve(t, "topics: "+yaml))
		if err == nil {
			_, err = SettingsOf(c)
		}
		assert.ErrorContains(t, err, words, yaml)
	}
}
