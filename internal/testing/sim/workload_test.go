package sim

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A style is one of the ways in which real consumers commit.
type style string

const (
	prompt      style = "prompt"
	lastOffset  style = "commits its last offset"
	fromLatest  style = "starts at latest"
	retry       style = "waits by design"
	checkpoints style = "checkpoints, no members"
	mirrored    style = "mirrored"
	timedSink   style = "sink, by time"
	countedSink style = "sink, by count"
	job         style = "job"
)

var styles = []style{prompt, lastOffset, fromLatest, retry, checkpoints, mirrored, timedSink, countedSink, job}

// A workload is one topic's producers and a group with a habit, drawn from a seed.
type workload struct {
	*Cluster
	r     *rand.Rand
	style style
	name  string
	group *Group
	parts []*part

	rate, speed   float64 // records a second on each partition: produced by day, and readable
	nightRate     float64
	dusk, dawn    time.Duration
	period, delay time.Duration
	step          int64
	members       int

	nextCommit, nextRun, deployedAt time.Duration
	running                         bool // a job is
	generation                      int  // of its members
	fault
}

// A fault is what is wrong with a workload. The zero fault is nothing.
type fault struct {
	dead, looping    bool
	frozen           func(partition int) bool
	slowed, surge    float64 // its speed, and its traffic, in usual traffics
	hot, transaction bool    // on its first partition
}

type part struct {
	lag.Partition
	log              *Log
	position, commit int64
	expired          int64 // what the next sweep of retention deletes
	credit           float64
	committedAt      time.Duration
}

func newWorkload(r *rand.Rand, s style, lowestRate float64) *workload {
	w := &workload{Cluster: NewCluster(), r: r, style: s, name: "app", rate: logUniform(r, lowestRate, 500), members: 1 + r.IntN(3)}
	w.speed = max(w.rate*(2+4*r.Float64()), 5)
	w.period = []time.Duration{time.Second, 5 * time.Second, 30 * time.Second}[r.IntN(3)]
	w.dusk = w.between(2*time.Hour, 14*time.Hour)
	w.dawn, w.nightRate = w.dusk+w.between(4*time.Hour, 10*time.Hour), min(w.rate, float64(r.IntN(2))/1800)
	switch s {
	case retry:
		w.delay = w.logBetween(30*time.Second, 30*time.Minute)
	case checkpoints:
		w.period, w.members, w.delay = w.logBetween(30*time.Second, 15*time.Minute), 0, w.between(0, 5*time.Second)
	case mirrored:
		w.period, w.members, w.step = time.Minute, 0, 100
	case timedSink:
		w.name, w.period, w.delay = "connect-files", w.logBetween(time.Minute, time.Hour), w.between(0, 8*time.Second)
	case countedSink:
		w.name, w.period, w.step = "connect-files", time.Minute, []int64{100, 1000, 10_000}[r.IntN(3)]
	case job:
		w.period, w.speed = w.logBetween(5*time.Minute, day), max(w.rate*logUniform(r, 2, 100), 5)
		w.nextRun = w.between(0, w.period)
	}
	w.group = w.Group(w.name)
	partitions := max(w.members, 1)*2 + r.IntN(2)
	if s == fromLatest {
		partitions++ // its last gets next to no records
	}
	for i := range partitions {
		p := &part{Partition: lag.Partition{Topic: "events", Index: int32(i)}}
		p.log, w.parts = w.Log(p.Partition), append(w.parts, p)
		if s == fromLatest {
			p.log.Append(500, w.Now)
			p.position, p.commit = 500, 500
		} else {
			w.group.Commit(p.Partition, 0)
		}
	}
	w.deploy()
	return w
}

func (w *workload) between(lo, hi time.Duration) time.Duration {
	return (lo + time.Duration(w.r.Int64N(int64(hi-lo)))).Truncate(time.Second)
}

func (w *workload) logBetween(lo, hi time.Duration) time.Duration {
	return time.Duration(logUniform(w.r, lo.Seconds(), hi.Seconds())) * time.Second
}

// deploy replaces the members.
func (w *workload) deploy() {
	w.generation++
	w.group.Members = nil
	if w.members > 0 && !w.dead && (w.style != job || w.running) {
		for i, p := range w.parts {
			w.group.Assign(fmt.Sprintf("pod-%d-%d", w.generation, i%w.members), p.Partition)
		}
	}
}

// tick plays one second.
func (w *workload) tick() {
	w.Now = w.Now.Add(time.Second)
	now := w.Now.Monotonic
	for i, p := range w.parts {
		w.produce(i, p)
		if now%time.Hour == 0 {
			p.log.DeleteBefore(max(p.expired, p.log.Start))
			p.expired = p.commit - 1
		}
	}

	// A service is deployed about once in six hours, which takes up to 45 s.
	if w.looping && now%(40*time.Second) == 0 || w.isNone() && w.members > 0 && w.style != job && w.r.IntN(6*3600) == 0 {
		w.deployedAt = now + w.between(2*time.Second, 45*time.Second)
		w.deploy()
	}
	if w.group.Rebalancing = now < w.deployedAt; w.group.Rebalancing || w.dead || w.looping {
		return
	}
	if w.style == job && !w.running {
		if now < w.nextRun {
			return
		}
		for w.running = true; w.nextRun <= now; {
			w.nextRun += w.period
		}
		w.deploy()
	}
	w.consume()
}

func (f fault) isNone() bool {
	return !f.dead && !f.looping && f.frozen == nil && f.slowed == 0 && f.surge == 0 && !f.hot && !f.transaction
}

func (w *workload) produce(i int, p *part) {
	mean := w.rate
	switch at := w.Now.Monotonic % day; {
	case w.style == fromLatest && i == len(w.parts)-1:
		mean = 1 / (2 * day).Seconds()
	case w.dusk <= at && at < w.dawn:
		mean = w.nightRate
	case w.hot && i == 0:
		mean = 3 * w.speed
	case w.surge > 0:
		mean *= w.surge
	}
	p.log.Append(int64(mean*(0.5+w.r.Float64())+w.r.Float64()), w.Now)
}

func (w *workload) consume() {
	now, speed, period := w.Now.Monotonic, w.speed, w.period
	if w.slowed > 0 {
		speed = w.slowed * w.rate
	}
	if w.style == job {
		period = 5 * time.Second
	}
	commits, done := now >= w.nextCommit, true
	if commits {
		w.nextCommit = now + time.Duration(float64(period)*(0.95+0.1*w.r.Float64()))
	}
	for i, p := range w.parts {
		if w.frozen != nil && w.frozen(i) {
			done = false
			continue
		}
		p.credit += speed
		p.position = max(p.position, min(p.position+int64(p.credit), p.log.EndAt(now-w.delay), p.log.Stable()))
		p.credit -= float64(int64(p.credit))
		done = done && p.position == p.log.End

		offset := p.position / max(w.step, 1) * max(w.step, 1)
		if w.style == lastOffset {
			offset--
		}
		if commits && offset > p.commit {
			p.commit, p.committedAt = offset, now
			w.group.Commit(p.Partition, offset)
		}
	}
	if w.style == job && commits && done {
		w.running = false
		w.deploy()
	}
}

// A watch is a receiver that scrapes a workload, and is restarted about once in eight hours, for up to five minutes.
type watch struct {
	*workload
	storage  bool
	receiver *Receiver
	saved    []byte
	backAt   time.Duration
	away     time.Duration // in all
	pages    pages
}

// startWatching lets the workload run for a while first, so that the receiver meets it at any point of its period.
func startWatching(w *workload, storage bool) *watch {
	for until := w.period + w.delay + w.between(0, w.period+time.Minute); w.Now.Monotonic < until; {
		w.tick()
	}
	return &watch{workload: w, storage: storage, pages: pages{}}
}

// next plays up to the next scrape, and returns the group as that found it.
func (w *watch) next() *lag.GroupReport {
	for w.tick(); w.Now.Monotonic%Interval != 0 || w.Now.Monotonic < w.backAt; {
		w.tick()
	}
	if w.receiver == nil {
		w.receiver = ResumeReceiver(Defaults(), Interval, w.saved)
	}
	report := w.receiver.Scrape(w.Cluster)
	w.pages.count(report)
	if w.r.IntN(int(8*time.Hour/Interval)) == 0 {
		if w.storage {
			w.saved = w.receiver.Save()
		}
		away := w.between(0, 5*time.Minute)
		w.receiver, w.backAt, w.away = nil, w.Now.Monotonic+away, w.away+away+Interval
	}
	return &report.Groups[0]
}
