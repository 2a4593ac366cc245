package saved

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/sim"
)

// The samples are what released versions stored. They never change: a new format gets a new one.
const (
	sampleV1 = "../../testdata/stores/v1.json.gz"
	sampleV2 = "../../testdata/stores/v2.json.gz"
)

func unzip(t *testing.T, value []byte) string {
	unzipper, err := gzip.NewReader(bytes.NewReader(value))
	require.NoError(t, err)
	text, err := io.ReadAll(unzipper)
	require.NoError(t, err)
	return string(text)
}

func zip(t *testing.T, text string) []byte {
	var value bytes.Buffer
	zipper := gzip.NewWriter(&value)
	_, err := io.WriteString(zipper, text)
	require.NoError(t, errors.Join(err, zipper.Close()))
	return value.Bytes()
}

// resume scrapes a cluster that has not changed since the state was saved, from a minute later, and returns the
// groups of the last scrape.
func resume(t *testing.T, value []byte, scrapes int) (engine.State, map[string]lag.GroupReport) {
	state, err := Decode(value)
	require.NoError(t, err)
	c := sim.NewCluster()
	c.Now.Wall = state.SavedAt.Add(time.Minute)
	for _, g := range state.Groups {
		for _, topic := range g.Topics {
			c.Log(lag.Partition{Topic: topic.Name})
			c.Group(g.Name).Commit(lag.Partition{Topic: topic.Name}, 0)
			for _, p := range topic.Partitions {
				partition := lag.Partition{Topic: topic.Name, Index: p.Index}
				c.Log(partition).Append(1_000_000, c.Now)
				if commit, committed := p.LastCommit.Get(); committed {
					c.Group(g.Name).Commit(partition, commit)
				}
			}
		}
	}
	saved, err := json.Marshal(state)
	require.NoError(t, err)
	groups, receiver := map[string]lag.GroupReport{}, sim.ResumeReceiver(sim.Defaults(), sim.Interval, saved)
	for range scrapes {
		for _, g := range receiver.Scrape(c).Groups {
			groups[g.Name] = g
		}
		c.Now = c.Now.Add(sim.Interval)
	}
	return state, groups
}

func TestFormat1KeepsItsHabitsAndIncidents(t *testing.T) {
	value, err := os.ReadFile(sampleV1)
	require.NoError(t, err)
	state, groups := resume(t, value, 1)
	assert.Equal(t, lag.Known(10*time.Minute), groups["flink"].Habit.Period)
	assert.Equal(t, lag.Known(20*time.Minute), lag.Known(groups["flink"].Policy.StallAfter))
	assert.Equal(t, lag.Known(104*time.Second), groups["retry"].Habit.Delay)
	assert.Equal(t, lag.Known[int64](1000), groups["connect-s3"].Habit.Step)
	assert.NotEmpty(t, state.Events)
	open := 0
	for _, g := range state.Groups {
		if was, is := g.Judgment.Incident, groups[g.Name].Incident; was != nil && assert.NotNil(t, is, g.Name) {
			open++
			assert.Equal(t, was.Since, is.Since, g.Name)
			assert.Equal(t, was.Severity, is.Severity, g.Name)
		}
	}
	assert.Equal(t, 7, open)
	dead := groups["billing"].Incident
	assert.Equal(t, lag.Incident{
		Kind: lag.KindStuck, Severity: lag.Page, Cause: lag.CauseMembersGone, Since: time.Date(2027, 1, 15, 8, 34, 0, 0, time.UTC),
		Summary: dead.Summary, Action: dead.Action, Began: dead.Since.Add(-4 * time.Minute), Paged: dead.Since,
	}, *dead)
	assert.Contains(t, dead.Summary, `"billing-1"`)
}

func TestAGroupThatFormat1TookForRetiredDoesNotPageAfterTheUpgrade(t *testing.T) {
	value, err := os.ReadFile(sampleV1)
	require.NoError(t, err)
	const page = `"kind":"stuck","severity":2,"cause":"members_gone"`
	text := unzip(t, value)
	require.Contains(t, text, page)
	text = strings.ReplaceAll(strings.ReplaceAll(text, page, `"kind":"abandoned","severity":1,"cause":"members_gone"`), `"urgent":true,`, "")
	_, groups := resume(t, zip(t, text), 80)
	assert.Equal(t, lag.Known(lag.Warning), groups["billing"].Severity)
}

func TestFormat2OpensWhole(t *testing.T) {
	value, err := os.ReadFile(sampleV2)
	require.NoError(t, err)
	state, groups := resume(t, value, 1)
	again, err := Encode(state)
	require.NoError(t, err)
	require.JSONEq(t, unzip(t, value), unzip(t, again), "a field was dropped or renamed")
	assert.InDelta(t, time.Hour, groups["archiver"].Outlook.UsualWait.Or(0), float64(5*time.Minute))
	assert.Equal(t, lag.Known(lag.Page), groups["billing"].Severity)
	assert.Equal(t, lag.CauseReplaced, groups["pay"].Incident.Cause)
}

// BenchmarkStore has groups with a habit that read five topics each. One in a hundred is stuck.
func BenchmarkStore(b *testing.B) {
	const groups = 10_000
	c, r := sim.NewCluster(), sim.NewReceiver(sim.Defaults(), sim.Interval)
	for scrape := range int64(20) {
		c.Now = c.Now.Add(sim.Interval)
		for g := range groups {
			for t := range 5 {
				p := lag.Partition{Topic: fmt.Sprint("topic-", (5*g+t)%groups)}
				if 5*g < groups {
					c.Log(p).Append(100+int64(g%97), c.Now)
				}
				if g%100 > 0 || scrape < 4 {
					c.Group(fmt.Sprint("group-", g)).Commit(p, c.Log(p).End-int64(g%7))
				}
			}
		}
		r.Scrape(c)
	}
	var state engine.State
	require.NoError(b, json.Unmarshal(r.Save(), &state))
	var size int
	for b.Loop() {
		value, err := Encode(state)
		require.NoError(b, err)
		size = len(value)
	}
	b.ReportMetric(float64(size)/1024, "KiB")
}
