package receiver_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// usualTraffic is the records a second on each partition. A worker can read half as much again.
const usualTraffic = 2

// A workload is a topic and the group of the same name, whose workers fetch, process and commit once in each interval.
type workload struct {
	*stage
	name          string
	traffic       []int   // records a second, by partition
	ends, commits []int64 // the ends are those that can be read
	workers       []*worker
	blocked       bool
	restarts      int // 0, or one more than the intervals for which its workers have been crashing
}

// A worker is a franz-go consumer.
type worker struct {
	*kgo.Client
	capacity int // records in an interval
	poisoned bool

	mu       sync.Mutex
	assigned []int32
}

func (s *stage) newWorkload(name string, partitions, workers int) *workload {
	w := &workload{stage: s, name: name, ends: make([]int64, partitions), commits: make([]int64, partitions)}
	var leaders []int32
	for p := range partitions {
		leaders, w.traffic = append(leaders, int32(p%3)), append(w.traffic, usualTraffic)
	}
	s.topic(name, leaders...)
	for range workers {
		w.hire()
	}
	return w
}

func (w *workload) hire() {
	k, name := &worker{capacity: usualTraffic * len(w.traffic) * 15 * 3 / 2}, w.prefix+w.name
	client, err := kgo.NewClient(append(w.cluster.ClientOptions(), kgo.ClientID("kafkatest-"+kafkatest.Prefix()+"worker"),
		kgo.ConsumerGroup(name), kgo.ConsumeTopics(name), kgo.DisableAutoCommit(),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(200*time.Millisecond), kgo.Balancers(kgo.RangeBalancer()), kgo.HeartbeatInterval(200*time.Millisecond),
		kgo.OnPartitionsAssigned(func(_ context.Context, _ *kgo.Client, assigned map[string][]int32) {
			k.mu.Lock()
			defer k.mu.Unlock()
			k.assigned = assigned[name]
		}))...)
	require.NoError(w, err)
	w.Cleanup(client.Close)
	k.Client, w.workers = client, append(w.workers, k)
}

// settle waits until each partition has one owner, and every worker knows its own.
func (w *workload) settle() {
	w.cluster.AwaitMembers(w, w.prefix+w.name, len(w.workers))
	kafkatest.Await(w, func(context.Context) error {
		for _, k := range w.workers {
			if owned := len(k.partitions()); owned != len(w.traffic)/len(w.workers) {
				return fmt.Errorf("a worker of %s has %d partitions", w.name, owned)
			}
		}
		return nil
	})
}

func (k *worker) partitions() []int32 {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.assigned
}

func (w *workload) produceInterval() {
	for p, perSecond := range w.traffic {
		if w.flow(w.name, int32(p), perSecond, interval); !w.blocked {
			w.ends[p] += int64(perSecond * 15)
		}
	}
}

func (w *workload) consumeInterval() {
	if w.restarts > 0 {
		if w.restarts++; w.restarts%3 == 0 {
			w.workers[0].Close()
			w.workers = w.workers[1:]
			w.hire()
			w.settle()
		}
		return
	}
	ctx, cancel := context.WithTimeout(w.Context(), kafkatest.Patience)
	defer cancel()
	for _, k := range w.workers {
		unread := 0
		for _, p := range k.partitions() {
			if !k.poisoned || p != 0 {
				unread += int(w.ends[p] - w.commits[p])
			}
		}
		var done []*kgo.Record
		for wanted := min(unread, k.capacity); len(done) < wanted; {
			fetches := k.PollRecords(ctx, wanted-len(done))
			require.NoError(w, fetches.Err(), w.name)
			for record := range fetches.RecordsAll() {
				if !k.poisoned || record.Partition != 0 {
					done, w.commits[record.Partition] = append(done, record), record.Offset+1
				}
			}
		}
		require.NoError(w, k.CommitRecords(ctx, done...), w.name)
	}
}

func TestEachCauseWithRealConsumersAtDefaultSettings(t *testing.T) {
	s := newStage(t)
	s.settings.Selection.Default.LearnTarget, s.settings.Selection.Default.LearnWindow = true, true
	var report *lag.Report
	s.settings.Publish = func(r *lag.Report) { report = r }
	const healthy lag.Cause = "healthy"
	faults := map[lag.Cause]struct {
		partitions, workers int
		begin               func(*workload)
	}{
		healthy:                {2, 2, func(*workload) {}},
		lag.CausePoisonRecord:  {2, 1, func(w *workload) { w.workers[0].poisoned = true }},
		lag.CauseMemberHung:    {2, 2, func(w *workload) { w.workers[0].capacity = 0 }},
		lag.CauseAllHung:       {2, 2, func(w *workload) { w.workers[0].capacity, w.workers[1].capacity = 0, 0 }},
		lag.CauseRebalanceLoop: {2, 2, func(w *workload) { w.restarts = 1 }},
		lag.CauseMembersGone: {1, 1, func(w *workload) {
			w.workers[0].Close()
			w.workers = nil
		}},
		lag.CauseOpenTransaction: {1, 1, func(w *workload) {
			w.begin(w.name, 0, 1)
			w.blocked = true
		}},
		lag.CauseTrafficSurge:   {1, 1, func(w *workload) { w.traffic[0] *= 4 }},
		lag.CauseConsumerSlowed: {1, 1, func(w *workload) { w.workers[0].capacity /= 4 }},
		lag.CauseHotPartition:   {3, 3, func(w *workload) { w.traffic[0] *= 20 }},
	}
	workloads := map[lag.Cause]*workload{}
	for cause, fault := range faults {
		workloads[cause] = s.newWorkload(string(cause), fault.partitions, fault.workers)
	}
	for _, w := range workloads {
		w.settle()
	}
	paged := map[lag.Cause]time.Duration{}
	run := func(span time.Duration) {
		began := s.elapsed()
		s.everyInterval(span, func() {
			for _, w := range workloads {
				w.produceInterval()
			}
			for _, w := range workloads {
				w.consumeInterval()
			}
			s.scrape()
			for _, g := range report.Groups {
				if cause := lag.Cause(g.Name[len(s.prefix):]); g.Incident != nil {
					require.Equal(t, cause, g.Incident.Cause, g.Incident.Summary)
					if g.Incident.Severity == lag.Page && paged[cause] == 0 {
						paged[cause] = s.elapsed() - began
						t.Logf("%s, after %s: %s", cause, paged[cause], g.Incident.Summary)
					}
				}
			}
		})
	}

	run(5 * time.Minute)
	require.Empty(t, paged)
	for cause, fault := range faults {
		fault.begin(workloads[cause])
	}
	run(10 * time.Minute)
	for cause := range faults {
		assert.Equal(t, cause != healthy, paged[cause] > 0, "whether %s paged", cause)
	}
}
