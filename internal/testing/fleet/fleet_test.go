package fleet

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

var (
	enabled = flag.Bool("fleet", false, "run the fleet")
	speed   = flag.Int("speed", 1, "divide the schedule's times by this, to try the clients; the verdicts then fail")
)

const (
	faultsAt = 17 * time.Minute // past the 15 minutes that a group with no habit is given
	endAt    = faultsAt + noHabitBound + prometheusDelay

	// A scrape of Prometheus and an evaluation of its rules, with 15 s for its answer to be read.
	prometheusDelay = time.Minute + 30*time.Second + 15*time.Second
)

// While all are healthy, between the faults and most pages, and after those.
var restartsAt = []time.Duration{10 * time.Minute, faultsAt + 2*time.Minute, faultsAt + 11*time.Minute}

func TestFleet(t *testing.T) {
	if !*enabled {
		t.Skip("run make fleet")
	}
	require.NoError(t, os.RemoveAll(records))
	require.NoError(t, os.MkdirAll(records, 0o700))
	cluster := kafkatest.NewReal(t, kafkatest.Config{Properties: map[string]string{
		"log.retention.check.interval.ms": "5000", "transaction.max.timeout.ms": "3600000",
	}})
	broker := cluster.Addrs()[0]
	orders := newTopic(t, cluster, "orders", 4, nil).flow(6, 4)
	mirrorRows, mirrorSteps := mirrored(t, broker)
	habitRows, habitSteps := habits(t, cluster, orders)
	changeRows, changeSteps := changes(t, cluster, orders)
	faultRows := faults(t, cluster, orders)
	rows := slices.Concat(frameworks(t, broker, orders), mirrorRows, habitRows, changeRows, faultRows)
	awaitGroups(t, cluster, rows)

	h, metrics := newHistory(t), freeAddr(t)
	restart := startCollector(t, broker, metrics, startSink(t, h))
	poll := startPrometheus(t, metrics, h)
	t.Log("the collector started at", h.began.Format(time.TimeOnly))

	steps := slices.Concat(mirrorSteps, habitSteps, changeSteps, []step{{endAt, poll}})
	for _, r := range rows {
		if r.inflict != nil {
			steps = append(steps, step{faultsAt + r.later, r.inflict})
		}
		if r.learns > 0 {
			steps = append(steps, step{r.learns, func() { h.forgetReasons(r.group) }})
		}
	}
	for _, at := range restartsAt {
		steps = append(steps, step{at, restart})
	}
	play(steps, h.now, poll)

	table, findings := h.judge(rows, faultsAt)
	t.Log("\n" + table)
	assert.NoError(t, os.WriteFile(records+"table.md", []byte(table), 0o600))
	assert.Empty(t, findings)
}

// play does each step at its time, and calls meanwhile about once a second.
func play(steps []step, now func() time.Duration, meanwhile func()) {
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	for _, s := range steps {
		for ; now() < s.at/time.Duration(*speed); time.Sleep(time.Second) {
			meanwhile()
		}
		s.do()
	}
}

// awaitGroups lets the lasting services start first: a group that comes and goes while the receiver watches does not page.
// Flink's and MirrorMaker's groups exist only from their first commits, which take minutes.
func awaitGroups(t *testing.T, cluster *kafkatest.Cluster, rows []row) {
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		listed, err := cluster.Admin().ListGroups(context.Background())
		require.NoError(t, err)
		for _, r := range rows {
			assert.True(t, r.unseen || slices.ContainsFunc(listed.Groups(), r.fits), fmt.Sprint("no group ", r.group))
		}
	}, 10*time.Minute, time.Second)
}
