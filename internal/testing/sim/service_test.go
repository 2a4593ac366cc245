package sim

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const day = 24 * time.Hour

// A service is a topic's producers and the one consumer that keeps up with them, drawn from a seed.
type service struct {
	*Cluster
	r      *rand.Rand
	group  *Group
	shares []*share

	rate, capacity float64 // records a second on each partition: produced by day on average, and readable
	transactional  bool
	commitPeriod   time.Duration // 0 commits every record
	dusk, dawn     time.Duration // the night, as times of day
	nightRate      float64

	nextCommit, pausedUntil time.Duration
}

// A share is the consumer's work on one partition.
type share struct {
	lag.Partition
	log              *Log
	position, commit int64
	committedAt      time.Duration // when the commit last changed
	frozen           bool
}

func newService(r *rand.Rand) *service {
	s := &service{Cluster: NewCluster(), r: r, rate: logUniform(r, 0.002, 5000), transactional: r.IntN(5) == 0}
	s.capacity = max(s.rate*(2+8*r.Float64()), 5)
	s.commitPeriod = []time.Duration{0, time.Second, 5 * time.Second, 30 * time.Second, s.between(time.Second, 30*time.Second)}[r.IntN(5)]
	s.dusk = s.between(0, 14*time.Hour)
	s.dawn = s.dusk + s.between(4*time.Hour, 10*time.Hour)
	s.nightRate = min(s.rate, float64(r.IntN(2))/1800)
	s.group = s.Group("app")
	for i := range 1 + r.IntN(3) {
		p := lag.Partition{Topic: "events", Index: int32(i)}
		s.shares = append(s.shares, &share{Partition: p, log: s.Log(p)})
		s.group.Commit(p, 0)
	}
	s.join()
	return s
}

func (s *service) join() { s.group.Members = []lag.Member{s.Member("pod-1", "events")} }

func logUniform(r *rand.Rand, lo, hi float64) float64 { return lo * math.Pow(hi/lo, r.Float64()) }

func (s *service) between(lo, hi time.Duration) time.Duration {
	return lo + time.Duration(s.r.Int64N(int64(hi-lo)))
}

// onceIn is true in one second of that long, on average.
func (s *service) onceIn(d time.Duration) bool { return s.r.Int64N(int64(d/time.Second)) == 0 }

// tick plays the second that ends now.
func (s *service) tick() {
	now := s.Now.Monotonic
	if now >= s.pausedUntil && s.onceIn(2*time.Hour) {
		s.pausedUntil = now + s.between(2*time.Second, 45*time.Second)
		if s.r.IntN(2) == 0 { // a crash: what was not committed is read again
			for _, p := range s.shares {
				p.position = p.commit
			}
		}
	}
	s.group.Rebalancing = now < s.pausedUntil
	commits := !s.group.Rebalancing && now >= s.nextCommit
	if commits {
		s.nextCommit = now + time.Duration(float64(s.commitPeriod)*(0.8+0.4*s.r.Float64()))
	}
	for _, p := range s.shares {
		s.produce(p)
		if !s.group.Rebalancing && !p.frozen {
			p.position = min(p.position+int64(s.capacity), p.log.End)
			if commits {
				s.commit(p)
			}
		}
		if now%time.Hour == 0 {
			p.log.DeleteBefore(min(p.log.EndAt(now-time.Hour), p.commit))
		}
	}
}

func (s *service) produce(p *share) {
	mean := s.rate
	if at := s.Now.Monotonic % day; s.dusk <= at && at < s.dawn {
		mean = s.nightRate
	}
	n := int64(mean*(0.5+s.r.Float64()) + s.r.Float64())
	// A burst and what is already waiting take up to a third of the target to work off, beside the usual traffic.
	if mean == s.rate && s.onceIn(10*time.Minute) {
		room := (s.capacity-s.rate)*(DelayTarget/3).Seconds() - float64(p.log.End-p.position)
		n += int64(max(room, 0) * min(2*s.r.Float64(), 1))
	}
	switch {
	case n == 0:
	case s.transactional:
		p.log.Begin()
		p.log.Append(n, s.Now)
		p.log.Finish(s.r.IntN(20) > 0, s.Now)
	default:
		p.log.Append(n, s.Now)
	}
}

// commit stores the offset after the last record that was read, as the Go clients do, which leaves markers unread.
func (s *service) commit(p *share) {
	for i := min(p.log.Index(p.position), len(p.log.Batches)-1); i >= 0 && p.log.Batches[i].Last >= p.commit; i-- {
		b := p.log.Batches[i]
		if !b.Deliverable || b.First >= p.position {
			continue
		}
		if offset := min(b.Last+1, p.position); offset != p.commit {
			p.commit, p.committedAt = offset, s.Now.Monotonic
			s.group.Commit(p.Partition, offset)
		}
		return
	}
}
