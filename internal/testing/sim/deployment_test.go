package sim

import (
	"flag"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

var cooperative = flag.Bool("cooperative", false, "in the scaling scenarios, a rebalance pauses nothing")

const (
	partitionCount = 24
	podRate        = 2_400 // records a second that one pod reads with all of its CPU
	commitPeriod   = 5 * time.Second
)

// A deployment is the pods of one group, on one topic. Time passes in whole seconds.
type deployment struct {
	*Cluster
	r     *rand.Rand
	group *Group
	lanes []*lane

	pods        []*pod
	pausedUntil time.Duration

	delays                 []int64 // how many records waited 0, 1, 2... seconds to be read
	podSeconds, rebalances int
}

// A lane is a partition, and how far its owner has read.
type lane struct {
	lag.Partition
	log              *Log
	position, commit int64
	batch            int // the one that holds position
}

type pod struct {
	readyAt, phase time.Duration
	joined         bool
	lanes          []*lane
	read           int64 // since the autoscaler last looked
}

func newDeployment(r *rand.Rand, pods int) *deployment {
	d := &deployment{Cluster: NewCluster(), r: r}
	d.group = d.Group("app")
	for i := range int32(partitionCount) {
		p := lag.Partition{Topic: "events", Index: i}
		d.lanes = append(d.lanes, &lane{Partition: p, log: d.Log(p)})
		d.group.Commit(p, 0)
	}
	d.resize(pods)
	for _, p := range d.pods {
		p.readyAt, p.joined = 0, true
	}
	d.assign()
	return d
}

func (d *deployment) seconds(lo, hi int) time.Duration {
	return time.Duration(lo+d.r.IntN(hi-lo+1)) * time.Second
}

// resize starts pods, or stops the youngest.
func (d *deployment) resize(replicas int) {
	for len(d.pods) < replicas {
		d.pods = append(d.pods, &pod{readyAt: d.Now.Monotonic + d.seconds(30, 40), phase: d.seconds(0, 4)})
	}
	left := slices.ContainsFunc(d.pods[replicas:], func(p *pod) bool { return p.joined })
	if d.pods = d.pods[:replicas]; left {
		d.rebalance()
	}
}

// rebalance stops the whole group. Pods that come or go meanwhile prolong the pause, and count as one rebalance.
func (d *deployment) rebalance() {
	if !d.group.Rebalancing {
		d.rebalances++
	}
	if d.group.Rebalancing = true; !*cooperative {
		d.pausedUntil = max(d.pausedUntil, d.Now.Monotonic+d.seconds(3, 8))
	}
	d.commit(d.lanes)
	d.assign()
}

// assign deals the partitions out as Kafka's range assignor does.
func (d *deployment) assign() {
	members := slices.DeleteFunc(slices.Clone(d.pods), func(p *pod) bool { return !p.joined })
	rest := d.lanes
	d.group.Members = nil
	for i, p := range members {
		count := (len(rest) + len(members) - i - 1) / (len(members) - i)
		p.lanes, rest = rest[:count], rest[count:]
		var indexes []int32
		for _, l := range p.lanes {
			indexes = append(indexes, l.Index)
		}
		member := d.Member("app", "events")
		member.Assigned = lag.Known(map[string][]int32{"events": indexes})
		d.group.Members = append(d.group.Members, member)
	}
}

func (d *deployment) commit(lanes []*lane) {
	for _, l := range lanes {
		l.commit = l.position
	}
}

// publish shows the commits to whoever asks the coordinator.
func (d *deployment) publish() {
	for _, l := range d.lanes {
		d.group.Commit(l.Partition, l.commit)
	}
}

// tick lets each pod read up to that many records.
func (d *deployment) tick(speed int64) {
	now := d.Now.Monotonic
	d.podSeconds += len(d.pods)
	if now%(10*time.Minute) == 0 {
		d.purge()
	}
	for _, p := range d.pods {
		if !p.joined && now >= p.readyAt {
			p.joined = true
			d.rebalance()
		}
	}
	if d.group.Rebalancing = now < d.pausedUntil; d.group.Rebalancing {
		return
	}
	for _, p := range d.pods {
		p.read += d.work(p.lanes, speed)
		if now%commitPeriod == p.phase {
			d.commit(p.lanes)
		}
	}
}

// work shares a pod's second evenly among those of its partitions that have records.
func (d *deployment) work(lanes []*lane, speed int64) (read int64) {
	for read < speed {
		var waiting int64
		for _, l := range lanes {
			if l.position < l.log.End {
				waiting++
			}
		}
		if waiting == 0 {
			break
		}
		share := max((speed-read)/waiting, 1)
		for _, l := range lanes {
			read += d.read(l, min(share, speed-read))
		}
	}
	return read
}

func (d *deployment) read(l *lane, most int64) int64 {
	from, to := l.position, min(l.position+most, l.log.End)
	for l.position < to {
		b := &l.log.Batches[l.batch]
		count := min(b.Last+1, to) - l.position
		waited := int((d.Now.Monotonic - b.Arrived) / time.Second)
		if missing := waited + 1 - len(d.delays); missing > 0 {
			d.delays = append(d.delays, make([]int64, missing)...)
		}
		d.delays[waited] += count
		if l.position += count; l.position > b.Last {
			l.batch++
		}
	}
	return to - from
}

// purge deletes what is committed and over ten minutes old, to keep a day's run small.
func (d *deployment) purge() {
	for _, l := range d.lanes {
		l.log.DeleteBefore(min(l.log.EndAt(d.Now.Monotonic-10*time.Minute), l.commit))
		l.batch = l.log.Index(l.position)
	}
}

// p99 ends the run. Records that are still unread count with the time that they have waited so far.
func (d *deployment) p99() time.Duration {
	var total, seen int64
	for _, l := range d.lanes {
		d.read(l, l.log.End)
		total += l.log.End
	}
	return time.Second * time.Duration(slices.IndexFunc(d.delays, func(count int64) bool {
		seen += count
		return 100*seen >= 99*total
	}))
}
