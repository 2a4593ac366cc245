package integration

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe"
)

// The scaling run is on the system's clock: it is there to show real rebalances racing the probe's own timer.
const (
	scalingWindow     = 3 * time.Second
	scalingPartitions = 4
)

// A pod is a replica whose probe is asked without pause.
type pod struct {
	*replica
	probe *probe.Probe

	mu       sync.Mutex
	failure  string // the first
	failedAt time.Time
}

func (p *pod) ask() {
	w := httptest.NewRecorder()
	p.probe.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/livez", nil))
	p.mu.Lock()
	defer p.mu.Unlock()
	if w.Code != http.StatusOK && p.failure == "" {
		p.failure, p.failedAt = w.Body.String(), time.Now()
	}
}

func (p *pod) firstFailure() (string, time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failure, p.failedAt
}

// every calls a function until the test ends.
func (s *stage) every(pause time.Duration, do func()) {
	var running sync.WaitGroup
	s.Cleanup(running.Wait)
	running.Go(func() {
		for ; s.Context().Err() == nil; time.Sleep(pause) {
			do()
		}
	})
}

type fleet struct {
	*stage
	running, all []*pod
}

// scaleTo starts or stops one replica at a time, and lets the group settle after each.
func (f *fleet) scaleTo(replicas int) {
	for len(f.running) != replicas {
		if last := len(f.running) - 1; last >= replicas {
			f.running[last].stop()
			f.running = f.running[:last]
		} else {
			p := &pod{probe: f.newProbe(probe.WithStallAfter(scalingWindow))}
			f.every(10*time.Millisecond, p.ask)
			p.replica = f.join(p.probe)
			f.running, f.all = append(f.running, p), append(f.all, p)
		}
		f.cluster.AwaitMembers(f, f.group, len(f.running))
		f.await("the partitions are spread", func() bool {
			var claims, owners int
			for _, p := range f.running {
				owned := len(p.owned())
				claims, owners = claims+owned, owners+min(owned, 1)
			}
			return claims == scalingPartitions && owners == min(len(f.running), scalingPartitions)
		})
	}
}

// hold lets one and a half windows go by, and returns what the naive probe makes of them.
func (f *fleet) hold(naive *naiveProbe) []int32 {
	naive.poll(f.Context())
	time.Sleep(scalingWindow * 3 / 2)
	return naive.poll(f.Context())
}

func (f *fleet) requireNoFailures(except *pod) {
	f.Helper()
	for i, p := range f.all {
		if failure, _ := p.firstFailure(); p != except {
			require.Empty(f, failure, "replica %d", i)
		}
	}
}

func (s *stage) startTraffic() {
	client, err := kgo.NewClient(s.cluster.ClientOptions()...)
	require.NoError(s, err)
	s.Cleanup(client.Close)
	s.every(50*time.Millisecond, func() {
		for partition := range int32(scalingPartitions) {
			client.Produce(context.Background(), &kgo.Record{Topic: s.topic, Partition: partition}, nil)
		}
	})
}

func TestScalingFailsNobodyAndABlockedPartitionOnlyItsOwner(t *testing.T) {
	eachProtocol(t, []int32{0, 1, 2, 0}, func(s *stage) {
		s.startTraffic()
		f := &fleet{stage: s}
		f.scaleTo(1)
		first := f.running[0]
		naive := &naiveProbe{replica: first.replica, remembers: true}
		require.Empty(s, f.hold(naive), "the naive probe is right until the first rebalance")
		require.Len(s, naive.last, scalingPartitions)

		for _, replicas := range []int{scalingPartitions, scalingPartitions + 2, 1} {
			f.scaleTo(replicas)
			failed := f.hold(naive)
			f.requireNoFailures(nil)
			assert.Len(s, failed, scalingPartitions-len(first.owned()), "the naive probe fails for every partition taken away")
		}

		f.scaleTo(3)
		owner := f.running[2]
		blocked := owner.owned()[0]
		owner.trap(onRecord(blocked))
		owner.awaitHang(onRecord(blocked))
		began := time.Now()
		naive = &naiveProbe{replica: first.replica}
		s.await("the naive probe fails a bystander, even with the broker's commits", func() bool {
			return slices.Equal(f.hold(naive), []int32{blocked})
		})
		failure, at := owner.firstFailure()
		assert.Regexp(s, fmt.Sprintf(`^partition %s/%d: stalled for [\d.]+s with records unread \(commit \d+, end \d+\)\n$`, s.topic, blocked), failure)
		assert.WithinRange(s, at, began.Add(scalingWindow*9/10), began.Add(scalingWindow*3/2))

		owner.release()
		released := time.Now()
		s.await("the owner passes again", func() bool { return owner.probe.Check(s.Context()) == nil })
		assert.Less(s, time.Since(released), scalingWindow)
		f.requireNoFailures(owner)
		s.Logf("failed %s after the block, passed %s after the release", at.Sub(began), time.Since(released))
	})
}
