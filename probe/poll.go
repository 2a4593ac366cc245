package probe

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/settings"
	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/stall"
)

const (
	// One poll is lost before unread records are seen, and one after the window: a stall shows within 1.2 windows.
	pollsPerWindow = 10
	// A connection or an answer may take this share of the window, so that a dead socket is replaced well within it.
	answersPerWindow = 4
	// settle is the longest pause between an assignment and the poll that it brings forward. It gathers a rebalance's
	// assignments into one poll.
	settle = 250 * time.Millisecond
)

func (p *Probe) period() time.Duration {
	return max(p.settings.Window/pollsPerWindow, time.Millisecond)
}

// schedule polls Kafka by a timer of its own, so that requests for the verdict neither wait for Kafka nor load it.
func (p *Probe) schedule(ctx context.Context, poll settings.Poll) {
	ticker := time.NewTicker(p.period())
	defer ticker.Stop()
	var early <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.assigned:
			if early == nil {
				early = time.After(min(settle, p.period()/2))
			}
		case <-early:
			early = nil
			poll(ctx, &p.running)
		case <-ticker.C:
			poll(ctx, &p.running)
		}
	}
}

// poll reads the commits, and then the logs. It does not wait for the leaders, so a hung one holds up no other.
func (p *Probe) poll(ctx context.Context, leaders *sync.WaitGroup) {
	starts := p.tracker.Begin(p.settings.Now())
	if len(starts) == 0 {
		return
	}
	partitions := slices.Collect(maps.Keys(starts))
	routes := p.kafka.Locate(ctx, partitions)
	commits := p.kafka.Commits(ctx, routes.Coordinator, partitions)
	group := p.describe(ctx, routes.Coordinator, commits)
	// A rebalance is no excuse for the handler that it is waiting for.
	leaving := map[stall.Partition]bool{}
	for c := range p.dueCalls() {
		leaving[c.partition] = true
	}
	record := func(partition stall.Partition, log stall.Log) {
		reading := stall.Reading{Commit: commits[partition], Log: log, Rebalancing: group.Rebalancing && !leaving[partition]}
		p.tracker.Record(partition, starts[partition], reading, p.settings.Now())
	}

	led := map[string][]stall.Partition{}
	for _, partition := range partitions {
		if leader := routes.Leaders[partition]; commits[partition].Err != nil || leader.Err != nil {
			record(partition, stall.Log{Err: leader.Err})
		} else {
			led[leader.Address] = append(led[leader.Address], partition)
		}
	}
	for leader, partitions := range led {
		if _, busy := p.awaited.LoadOrStore(leader, true); busy {
			continue
		}
		leaders.Go(func() {
			defer p.awaited.Delete(leader)
			for partition, log := range p.kafka.Logs(ctx, leader, partitions) {
				record(partition, log)
			}
			p.inspect(ctx, leader, partitions)
		})
	}
}

// describe asks about the group only if a verdict may depend on it, because the answer grows with the group.
func (p *Probe) describe(ctx context.Context, coordinator kafka.Route, commits map[stall.Partition]stall.Commit) kafka.Group {
	answered := slices.ContainsFunc(slices.Collect(maps.Values(commits)), func(c stall.Commit) bool { return c.Err == nil })
	unconfirmed := p.calls.unconfirmed()
	if !answered || len(unconfirmed) == 0 && !p.tracker.Waits(commits) {
		return kafka.Group{}
	}
	group := p.kafka.Describe(ctx, coordinator)
	// sarama does not tell a handler of a cooperative revocation until it has drained its claim. The coordinator does.
	for c, generation := range unconfirmed {
		if assignment, member := group.Assignments[c.session.MemberID()]; member {
			p.calls.confirm(c, generation, slices.Contains(assignment[c.partition.Topic], c.partition.Index))
		}
	}
	return group
}

// inspect finds out whether offsets that stay unread are records. It takes turns among the partitions, for half a
// period; the next poll goes on from there.
func (p *Probe) inspect(ctx context.Context, leader string, queue []stall.Partition) {
	for began := time.Now(); len(queue) > 0 && time.Since(began) < p.period()/2; queue = queue[1:] {
		partition := queue[0]
		from, needsFetch := p.tracker.NeedsFetch(partition)
		if !needsFetch {
			continue
		}
		fetched := p.kafka.Inspect(ctx, leader, partition, from)
		p.tracker.RecordFetch(partition, from, fetched, p.settings.Now())
		if fetched.Err == nil && fetched.Next > from {
			queue = append(queue, partition)
		}
	}
}
