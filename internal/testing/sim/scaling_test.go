package sim

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// seeds is how often each scenario is played for the table of docs/measurements.md.
const seeds = 10

var table = flag.Bool("table", false, "play the table of docs/measurements.md, which takes half a minute")

func TestUntunedScalingHoldsTheTargetWhereKEDADoesWithFewerPods(t *testing.T) {
	autoscaler := shippedHPA(t, "metrics-api.yaml")
	ours, ourPodMinutes, theirPodMinutes := map[string]outcome{}, 0, 0
	for _, s := range scenarios {
		we, they := s.play(untuned(), autoscaler, 0), s.play(byKEDA(), autoscaler, 0)
		ours[s.name], ourPodMinutes, theirPodMinutes = we, ourPodMinutes+we.podMinutes, theirPodMinutes+they.podMinutes
		if they.p99 <= DelayTarget {
			assert.LessOrEqual(t, we.p99, DelayTarget, s.name)
		}
		assert.Less(t, we.rebalances, they.rebalances, s.name)
	}
	assert.LessOrEqual(t, ourPodMinutes, theirPodMinutes)

	for _, s := range []scenario{dailyCycle, doubling, tooMany, restart} {
		assert.Empty(t, ours[s.name].limits, s.name)
	}
	assert.Greater(t, ours[slower.name].limits[lag.PartitionCount], 9*time.Minute, "of the 10 in which 24 pods cannot keep up")
	assert.Greater(t, ours[hot.name].limits[lag.HotPartition], 17*time.Minute, "of 20")
	assert.Greater(t, ours[dead.name].limits[lag.NoProgress], 18*time.Minute, "of 20")
	pods := ours[dead.name].pods
	assert.Equal(t, slices.Repeat(pods[:1], 20), pods[:20], "a dead dependency gets no more pods, and no fewer")
}

// This is the one published case in which KEDA holds the target and we do not. It must not get worse.
func TestABurstBeforeTheCapacityIsKnownMissesTheTargetByAQuarterAtMost(t *testing.T) {
	assert.LessOrEqual(t, unprepared.play(untuned(), shippedHPA(t, "metrics-api.yaml"), 0).p99, DelayTarget*5/4)
}

func TestLagPerReplicaFollowsASlowDependencyWhereCPUDoesNot(t *testing.T) {
	autoscaler := shippedHPA(t, "metrics-api.yaml")
	cpu := slow.play(byCPU(), autoscaler, 0).pods
	assert.Less(t, cpu[19], cpu[0])
	assert.Equal(t, partitionCount, slow.play(byLag(), autoscaler, 0).pods[5])
}

func TestTheManualsScalingTableIsTheSimulations(t *testing.T) {
	if !*table {
		t.Skip("give -table")
	}
	manual, err := os.ReadFile("../../../docs/measurements.md")
	require.NoError(t, err)
	hasRow := func(name string, cells []string) {
		figures := "| " + strings.Join(cells, " | ") + " |"
		row := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(name) + ` \|[^|]*(\|.*)$`).FindSubmatch(manual)
		if assert.NotNil(t, row, "the manual lacks the row %q, with %s", name, figures) {
			assert.Equal(t, figures, string(row[1]), name)
		}
	}
	autoscaler, scalers := shippedHPA(t, "metrics-api.yaml"), []scaler{byCPU(), byKEDA(), byLag(), untuned()}
	totals := make([]outcome, len(scalers))
	for _, s := range append(scenarios, unprepared) {
		var cells []string
		for i, by := range scalers {
			var sum outcome
			for seed := range seeds {
				sum.add(s.play(by, autoscaler, seed))
			}
			totals[i].add(sum)
			cells = append(cells, fmt.Sprintf("%.0f s, %s", sum.p99.Seconds(), sum.costs()))
		}
		hasRow(s.name, cells)
	}
	var cells []string
	for _, total := range totals {
		cells = append(cells, total.costs())
	}
	hasRow("in all", cells)
}

// add keeps the worse delay, and sums the costs.
func (o *outcome) add(other outcome) {
	o.p99, o.podMinutes, o.rebalances = max(o.p99, other.p99), o.podMinutes+other.podMinutes, o.rebalances+other.rebalances
}

func (o *outcome) costs() string {
	return fmt.Sprintf("%.0f, %.0f", float64(o.podMinutes)/seeds, float64(o.rebalances)/seeds)
}
