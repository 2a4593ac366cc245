package sim

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A race is retention against one consumer, in a model that knows which records were read.
type race struct {
	*Cluster
	r   *rand.Rand
	p   lag.Partition
	log *Log

	produced, speed          int64 // records a second
	retention, sweep, period time.Duration
	transactional, purges    bool
	toLatest, dies           bool
	troubleAt, troubleFor    time.Duration
	troubleSpeed             int64

	position, commit int64
	lost             int64 // real records that it will never be given
	provable         bool  // it lost more than it could have read in two scrapes, at twice its pace
}

func newRace(seed int) *race {
	r := rand.New(rand.NewPCG(uint64(seed), 5))
	seconds := func(lo, hi int) time.Duration { return time.Duration(lo+r.IntN(hi-lo+1)) * time.Second }
	c := &race{Cluster: NewCluster(), r: r, p: lag.Partition{Topic: "events"}, produced: int64(logUniform(r, 2, 2000))}
	c.speed, c.period = c.produced*int64(2+r.IntN(5)), seconds(1, 5)
	c.retention, c.sweep = time.Duration(logUniform(r, 8, 600))*time.Second, []time.Duration{time.Second, 30 * time.Second, 5 * time.Minute}[r.IntN(3)]
	c.transactional, c.purges, c.toLatest, c.dies = r.IntN(4) == 0, r.IntN(5) == 0, r.IntN(2) == 0, r.IntN(2) == 0
	if r.IntN(4) > 0 {
		c.troubleAt, c.troubleFor, c.troubleSpeed = seconds(300, 600), seconds(30, 1200), c.produced*int64(r.IntN(3))/5
	}
	if c.purges {
		c.p.Topic = "app-repartition"
	}
	c.log = c.Log(c.p)
	c.Group("app").Commit(c.p, 0)
	return c
}

func (c *race) tick() {
	c.Now = c.Now.Add(time.Second)
	now, group, speed := c.Now.Monotonic, c.Group("app"), c.speed
	if now < 25*time.Minute { // and then the topic is quiet until it is empty
		if c.transactional {
			c.log.Begin()
		}
		c.log.Append(c.produced, c.Now)
		if c.transactional {
			c.log.Finish(true, c.Now)
		}
	}
	group.Members = []lag.Member{c.Member("pod-1", c.p.Topic)}
	if now >= c.troubleAt && now < c.troubleAt+c.troubleFor {
		if speed = c.troubleSpeed; speed == 0 {
			c.position = c.commit // what it had read and not committed went down with it
			if c.dies {
				group.Members = nil
			}
		}
	}

	if speed > 0 {
		if c.position < c.log.Start {
			if c.position = c.log.Start; c.toLatest {
				c.position = c.log.End
			}
		}
		c.position = min(c.position+speed, c.log.End)
		if now%c.period == 0 {
			// As the Go clients do, it stops before a trailing marker.
			if c.commit = c.position; c.transactional && c.position == c.log.End {
				c.commit--
			}
			group.Commit(c.p, c.commit)
		}
	}

	if now%c.sweep == 0 {
		start := max(c.log.EndAt(now-c.retention), c.log.Start)
		if c.purges {
			start = max(c.commit, c.log.Start)
		}
		if unread := start - max(c.position, c.log.Start); unread > 0 {
			c.lost += unread
			// A pace is known once it has held for a window, and a retention of seconds hides it.
			settled := c.retention >= time.Minute && now-c.troubleAt > StallAfter && now+2*Interval < c.troubleAt+c.troubleFor
			c.provable = c.provable || settled && unread > 4*speed*int64(Interval/time.Second)+1
		}
		c.log.DeleteBefore(start)
	}
}

// justSpedUp reports whether a slow consumer got faster since the last scrape. If it then beat retention to its commit,
// it has left the same offsets as one that lost and reset itself.
func (c *race) justSpedUp() bool {
	since := c.Now.Monotonic - c.troubleAt - c.troubleFor
	return c.troubleFor > 0 && since >= 0 && since <= Interval+c.period
}

func TestLossIsNeverFalseAndNeverMissedWhereOffsetsProveIt(t *testing.T) {
	var losses, proven, clean, ties int
	for seed := range 30 * *days {
		c, receiver, claimed := newRace(seed), NewReceiver(Defaults(), Interval), false
		var provenAt lag.Maybe[time.Duration]
		for c.Now.Monotonic < 45*time.Minute {
			if c.tick(); c.provable && !provenAt.IsKnown() {
				provenAt = lag.Known(c.Now.Monotonic)
			}
			if c.Now.Monotonic%Interval != 0 {
				continue
			}
			lost := receiver.Scrape(c.Cluster).Groups[0].Topics[0].Partitions.Slice()[0].Backlog.Or(lag.Backlog{}).Lost
			if lost > 0 && c.lost == 0 && c.justSpedUp() {
				ties++
				break
			}
			require.False(t, lost > 0 && c.lost == 0, "seed %d, at %v: %d lost, but all were read", seed, c.Now.Monotonic, lost)
			claimed = claimed || lost > 0
			if at, ok := provenAt.Get(); ok && c.Now.Monotonic-at >= 2*Interval {
				require.True(t, claimed, "seed %d: records were lost at %v", seed, at)
			}
		}
		switch {
		case c.lost == 0:
			clean++
		case c.provable:
			proven++
		case claimed:
			losses++
		}
	}
	require.LessOrEqual(t, ties, 1+*days/10)
	require.Greater(t, min(clean, proven), 3**days)
	t.Logf("%d runs: %d lost nothing, %d lost provably, %d more were found, %d lost records unseen, %d were claimed in a tie",
		30**days, clean, proven, losses, 30**days-clean-proven-losses, ties)
}
