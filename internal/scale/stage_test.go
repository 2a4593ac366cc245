package scale_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/sim"
)

// A stage is the group "app" on the topic "events", with a receiver that scrapes it. Nothing acts on the advice.
type stage struct {
	*testing.T
	*sim.Cluster
	group     *sim.Group
	selection lag.Selection
	receiver  *sim.Receiver

	produced     []int64 // records a second, by partition
	speeds       []int64 // records a second, by member
	positions    []int64
	commitPeriod time.Duration
	advice       lag.GroupReport
}

func newStage(t *testing.T, scaling lag.Scaling, partitions, members int) *stage {
	s := &stage{
		T: t, Cluster: sim.NewCluster(), selection: sim.Defaults(),
		produced: make([]int64, partitions), positions: make([]int64, partitions), commitPeriod: time.Second,
	}
	s.group, s.selection.Default.Scaling = s.Group("app"), lag.Known(scaling)
	for i := range partitions {
		s.Log(events(i))
		s.group.Commit(events(i), 0)
	}
	s.deal(members, 0)
	return s
}

func events(i int) lag.Partition { return lag.Partition{Topic: "events", Index: int32(i)} }

// deal hands the partitions out in turn. The members all have the same client id.
func (s *stage) deal(members int, speed int64) {
	s.group.Members, s.speeds = nil, nil
	for m := range members {
		var indexes []int32
		for i := m; i < len(s.produced); i += members {
			indexes = append(indexes, int32(i))
		}
		member := s.Member("app", "events")
		member.ID = fmt.Sprint(m)
		member.Assigned = lag.Known(map[string][]int32{"events": indexes})
		s.group.Members, s.speeds = append(s.group.Members, member), append(s.speeds, speed)
	}
}

func (s *stage) produceEverywhere(rate int64) {
	for i := range s.produced {
		s.produced[i] = rate
	}
}

func (s *stage) fill(counts ...int64) {
	for i, count := range counts {
		s.Log(events(i)).Append(count, s.Now)
	}
}

func (s *stage) scrape() *stage {
	if s.receiver == nil {
		s.receiver = sim.NewReceiver(s.selection, sim.Interval)
	}
	s.advice = s.receiver.Scrape(s.Cluster).Groups[0]
	return s
}

// run plays that long, and scrapes at each interval.
func (s *stage) run(span time.Duration) *stage {
	for range span / time.Second {
		s.Now = s.Now.Add(time.Second)
		s.fill(s.produced...)
		for m := range s.speeds {
			s.read(m)
		}
		if s.Now.Monotonic%s.commitPeriod == 0 {
			for i, position := range s.positions {
				s.group.Commit(events(i), position)
			}
		}
		if s.Now.Monotonic%sim.Interval == 0 {
			s.scrape()
		}
	}
	return s
}

// read takes records from a member's partitions in turn.
func (s *stage) read(member int) {
	for left, before := s.speeds[member], int64(0); left > 0 && left != before; {
		before = left
		for i := member; i < len(s.positions) && left > 0; i += len(s.speeds) {
			if s.positions[i] < s.Log(events(i)).End {
				s.positions[i]++
				left--
			}
		}
	}
}

const unlimited lag.ScalingLimit = ""

func (s *stage) advises(replicas int64, limit lag.ScalingLimit) {
	s.Helper()
	assert.Equal(s, lag.Known(replicas), s.advice.DesiredReplicas, "at %s", s.Now.Monotonic)
	got, _ := s.advice.ScalingLimit.Get()
	assert.Equal(s, limit, got, "at %s", s.Now.Monotonic)
}

// keepsAdvising checks every scrape of the span.
func (s *stage) keepsAdvising(span time.Duration, replicas int64) {
	s.Helper()
	for range span / sim.Interval {
		if s.run(sim.Interval); s.advice.DesiredReplicas != lag.Known(replicas) {
			s.Fatalf("at %s: want %d replicas, have %v", s.Now.Monotonic, replicas, s.advice.DesiredReplicas)
		}
	}
}

func (s *stage) isSilent() {
	s.Helper()
	assert.False(s, s.advice.DesiredReplicas.IsKnown() || s.advice.ScalingLimit.IsKnown(), "at %s: %+v", s.Now.Monotonic, s.advice)
}
