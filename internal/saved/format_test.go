package saved

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/sim"
)

// The samples are what released versions stored. They never change: a new format gets a new one.
const sampleV1 = "../../testdata/stores/v1.json.gz"

func TestTheSampleStoreOpensWhole(t *testing.T) {
	value, err := os.ReadFile(sampleV1)
	require.NoError(t, err)
	state, err := Decode(value)
	require.NoError(t, err)

	// A cluster that has not changed since, a minute later.
	c := sim.NewCluster()
	c.Now.Wall = state.SavedAt.Add(time.Minute)
	for _, g := range state.Groups {
		for _, topic := range g.Topics {
			for _, p := range topic.Partitions {
				partition := lag.Partition{Topic: topic.Name, Index: p.Index}
				c.Log(partition).Append(1_000_000, c.Now)
				if commit, committed := p.LastCommit.Get(); committed {
					c.Group(g.Name).Commit(partition, commit)
				}
			}
		}
		c.Group(g.Name)
	}
	saved, err := json.Marshal(state)
	require.NoError(t, err)
	groups := map[string]lag.GroupReport{}
	for _, g := range sim.ResumeReceiver(sim.Defaults(), sim.Interval, saved).Scrape(c).Groups {
		groups[g.Name] = g
	}
	require.Equal(t, lag.Known(10*time.Minute), groups["flink"].Habit.Period)
	require.Equal(t, lag.Known[int64](1000), groups["connect-s3"].Habit.Step)
	dead := groups["billing"].Incident
	require.Equal(t, lag.Incident{
		Kind: lag.KindStuck, Severity: lag.Page, Cause: lag.CauseMembersGone, Since: time.Date(2027, 1, 15, 8, 34, 0, 0, time.UTC),
		Summary: dead.Summary, Action: dead.Action, Began: dead.Since.Add(-4 * time.Minute), Paged: dead.Since,
	}, *dead)
	require.Contains(t, dead.Summary, `"billing-1"`)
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
