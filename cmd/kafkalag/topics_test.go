package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/saved"
)

func TestTopicsAreATableAndTheirIncidentsAreText(t *testing.T) {
	t.Parallel()
	r := kafkalag(t, "topics", "--url", answering(t, `{"up": true, "scraped_at": "2026-03-01T12:00:00Z", "topics": [
		{"name": "orders", "severity": 1, "groups": ["billing"], "last_record": "2026-03-01T11:40:00Z", "usual_gap_seconds": 120, "silent_after_seconds": 900,
		 "incident": {"kind": "silent", "severity": 1, "began": "2026-03-01T11:40:00Z", "summary": "No\u001b[2J record.", "action": "Look."}},
		{"name": "orders.DLT", "dead_letters": true}]}`))
	require.Zero(t, r.status, r.stderr)
	assert.Subset(t, r.words(), []string{"orders warning silent 20m ago 2m 15m 1", "orders.DLT ? - ? - - 0", "orders: silent for 20m", `No\x1b[2J record.`})
	kafkalag(t, "topics", "--url", answering(t, `{"up": false, "scraped_at": "2026-03-01T12:00:00Z"}`)).assertFailed(t, exitError, "cannot read Kafka")
}

// The recording has a week of rows with no group, more than a log keeps apart. Then billing is watched from a Monday
// on: orders rests at night, stops at noon on Wednesday for two hours, and goes to its dead-letter topic on Thursday.
func TestAReplayHasTheIncidentsOfTopics(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	monday := time.Date(2026, 3, 9, 0, 0, 0, 0, time.UTC)
	var (
		csv             strings.Builder
		orders, letters int
	)
	csv.WriteString("time,group,topic,partition,committed,end\n")
	for since := -7 * day; since < 4*day; since += time.Minute {
		at := monday.Add(since)
		if at.Hour() >= 8 && (since < 2*day+12*time.Hour || since >= 2*day+14*time.Hour) {
			orders += 50
		}
		if since >= 3*day+12*time.Hour && since < 3*day+13*time.Hour {
			letters += 50
		}
		if fmt.Fprintf(&csv, "%d,,orders,0,,%d\n%[1]d,,orders.DLT,0,,%[3]d\n", at.Unix(), orders, letters); since >= -12*time.Hour {
			fmt.Fprintf(&csv, "%d,billing,orders,0,%d,%[2]d\n", at.Unix(), orders)
		}
	}
	recording, habits := filepath.Join(t.TempDir(), "shop.csv"), filepath.Join(t.TempDir(), "habits.json.gz")
	require.NoError(t, os.WriteFile(recording, []byte(csv.String()), 0o600))

	var answer struct{ Incidents []history.Incident }
	require.NoError(t, json.Unmarshal([]byte(kafkalag(t, "replay", recording, "--json").stdout), &answer))
	var incidents []string
	for _, i := range answer.Incidents {
		incidents = append(incidents, fmt.Sprint(i.Topic, " ", i.Kind, i.Since.Format(" Mon 15:04"), i.Closed.Or(monday).Format(" 15:04")))
	}
	assert.Equal(t, []string{"orders silent Wed 12:15 14:00", "orders.DLT dead_letters Thu 12:01 13:09"}, incidents)
	assert.Contains(t, kafkalag(t, "replay", recording).words(), "Wed 2026-03-11 12:15 orders: silent for 1h45m")

	require.Zero(t, kafkalag(t, "replay", recording, "--until", "2026-03-11T13:00:00Z", "--save", habits).status)
	file, err := saved.ReadHabits(habits)
	require.NoError(t, err)
	state, err := saved.Decode(file)
	require.NoError(t, err)
	assert.Less(t, state.Topics[0].Gaps.Since(), monday.Add(-6*day).Unix())
	assert.Zero(t, state.Topics[0].Judgment, "a receiver must see trouble for itself")
}
