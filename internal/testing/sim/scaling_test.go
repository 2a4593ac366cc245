package sim

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

var (
	seeds = flag.Int("seeds", 0, "print the table of docs/autoscaling.md, with each scenario played this many times")
	only  = flag.String("scenario", "", "keep that table to the scenarios whose names hold this")
)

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

func TestScalingTable(t *testing.T) {
	if *seeds == 0 {
		t.Skip("give -seeds")
	}
	autoscaler, scalers := shippedHPA(t, "metrics-api.yaml"), []scaler{byCPU(), byKEDA(), byLag(), untuned()}
	row := func(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }
	header := []string{"scenario"}
	for _, by := range scalers {
		header = append(header, by.name)
	}
	row(header...)
	totals := make([]outcome, len(scalers))
	for _, s := range append(scenarios, unprepared) {
		if !strings.Contains(s.name, *only) {
			continue
		}
		cells := []string{s.name}
		for i, by := range scalers {
			var sum outcome
			for seed := range *seeds {
				sum.add(s.play(by, autoscaler, seed))
			}
			totals[i].add(sum)
			cells = append(cells, fmt.Sprintf("%.0f s, %s", sum.p99.Seconds(), sum.costs()))
		}
		row(cells...)
	}
	cells := []string{"in all"}
	for _, total := range totals {
		cells = append(cells, total.costs())
	}
	row(cells...)
}

// add keeps the worse delay, and sums the costs.
func (o *outcome) add(other outcome) {
	o.p99, o.podMinutes, o.rebalances = max(o.p99, other.p99), o.podMinutes+other.podMinutes, o.rebalances+other.rebalances
}

func (o *outcome) costs() string {
	return fmt.Sprintf("%.0f, %.0f", float64(o.podMinutes)/float64(*seeds), float64(o.rebalances)/float64(*seeds))
}
