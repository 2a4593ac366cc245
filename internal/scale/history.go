package scale

import (
	"cmp"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A history is what is remembered of a group that has no lag_per_replica.
type history struct {
	topics     map[string]*topic
	assignment assignment
	capacity   capacity
}

type topic struct {
	id         lag.TopicID
	partitions []partition
}

// A partition is the flow of records through one partition. A scrape that cannot read it leaves its rates as they were.
type partition struct {
	state   state
	unread  int64
	overdue bool // its time lag is above the target
	queued  bool // it is late, or its owner is late with another: many clients read one partition at a time

	seen                    bool
	commit                  lag.Maybe[int64]
	position, end           int64
	at, movedAt, producedAt time.Duration
	jumped                  bool // the offsets cannot be compared with those of the scrape before

	latestRate, averagedRate float64 // records produced a second
	averagedOver             time.Duration
}

// A state is what a partition says about the size of its group.
type state int

const (
	unclear state = iota // unknown, or above the target but neither late nor halted yet
	calm
	strained // not late yet, but the commit that it just made left records that had waited a while
	late
	halted // above the target, with a commit that has stood still for as long
)

// window is the span over which rates are measured.
func window(policy lag.Policy) time.Duration { return policy.StallAfter / 3 }

func (h *history) observe(now time.Duration, group *lag.GroupReport) {
	topics := make(map[string]*topic, len(group.Topics))
	for t := range group.Topics {
		report := &group.Topics[t]
		if report.Abandoned {
			continue
		}
		known := h.topics[report.Name]
		if known == nil || report.ID.Replaces(known.id) || len(known.partitions) != len(report.Partitions) {
			known = &topic{partitions: make([]partition, len(report.Partitions))}
		}
		known.id, topics[report.Name] = cmp.Or(report.ID, known.id), known
		for i := range report.Partitions {
			known.partitions[i].observe(now, group.Policy, &report.Partitions[i])
		}
	}
	h.topics = topics
	h.assignment = h.assignment.next(now, window(group.Policy), group.StableMembers, topics)
	h.capacity.learn(now, h.assignment)
}

func (p *partition) observe(now time.Duration, policy lag.Policy, standing *lag.PartitionLag) {
	backlog, known := standing.Backlog.Get()
	if !known {
		p.state, p.unread, p.queued, p.jumped = unclear, 0, false, true
		return
	}
	moved := p.seen && standing.Commit != p.commit
	if moved || !p.seen {
		p.movedAt = now
	}
	if !p.seen || backlog.End != p.end {
		p.producedAt = now
	}
	if span := now - p.at; p.seen && span > 0 && backlog.End >= p.end {
		p.latestRate = float64(backlog.End-p.end) / span.Seconds()
		p.averagedOver = min(p.averagedOver+span, max(window(policy), span))
		p.averagedRate += (p.latestRate - p.averagedRate) * span.Seconds() / p.averagedOver.Seconds()
	}
	deleted := backlog.From > p.position && (!moved || backlog.Lost > 0)
	p.jumped = !p.seen || backlog.From < p.position || backlog.End < p.end || deleted
	p.seen, p.at, p.commit, p.position, p.end = true, now, standing.Commit, backlog.From, backlog.End
	p.unread = readable(policy, backlog)
	p.state = p.judge(now, policy, standing, moved)
	p.queued = p.state == late
}

func (p *partition) judge(now time.Duration, policy lag.Policy, standing *lag.PartitionLag, moved bool) state {
	timeLag, timed := standing.TimeLag.Get()
	p.overdue = timed && timeLag > policy.DelayTarget
	switch {
	case p.unread == 0:
		return calm
	case p.overdue && now-p.movedAt >= policy.DelayTarget:
		return halted
	case standing.Late:
		return late
	case !timed || p.overdue:
		return unclear
	case moved && timeLag > lag.Tolerance(policy.DelayTarget, timeLag):
		return strained
	default:
		return calm
	}
}
