package probe

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/stall"
)

const (
	// One look is lost before unread records are seen, and one after the window: a stall shows within 1.2 windows.
	looksPerWindow = 10
	// A connection or an answer may take this share of the window, so that a dead socket is replaced well within it.
	answersPerWindow = 4
	// settle is the longest pause between an assignment and the look that it brings forward. It gathers a rebalance's
	// assignments into one look.
	settle = 250 * time.Millisecond
)

func (p *Probe) period() time.Duration {
	return max(p.settings.Window/looksPerWindow, time.Millisecond)
}

// watch looks at Kafka on a schedule of its own, so that requests for the verdict neither wait for Kafka nor load it.
func (p *Probe) watch(ctx context.Context) {
	var tick, early <-chan time.Time
	var assigned <-chan struct{}
	if p.settings.Looks == nil {
		ticker := time.NewTicker(p.period())
		defer ticker.Stop()
		tick, assigned = ticker.C, p.assigned
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-assigned:
			if early == nil {
				early = time.After(min(settle, p.period()/2))
			}
		case <-early:
			early = nil
			p.look(ctx, &p.running)
		case <-tick:
			p.look(ctx, &p.running)
		case over := <-p.settings.Looks:
			var leaders sync.WaitGroup
			p.look(ctx, &leaders)
			leaders.Wait()
			close(over)
		}
	}
}

// look reads the commits, and then the logs. It does not wait for the leaders, so a hung one holds up no other.
func (p *Probe) look(ctx context.Context, leaders *sync.WaitGroup) {
	stamps := p.ledger.Begin(p.settings.Now())
	if len(stamps) == 0 {
		return
	}
	partitions := slices.Collect(maps.Keys(stamps))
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
		p.ledger.Record(partition, stamps[partition], reading, p.settings.Now())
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
	if !answered || len(unconfirmed) == 0 && !p.ledger.Waits(commits) {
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
// period; the next look goes on from there.
func (p *Probe) inspect(ctx context.Context, leader string, queue []stall.Partition) {
	for began := time.Now(); len(queue) > 0 && time.Since(began) < p.period()/2; queue = queue[1:] {
		partition := queue[0]
		from, doubtful := p.ledger.Doubt(partition)
		if !doubtful {
			continue
		}
		finding := p.kafka.Inspect(ctx, leader, partition, from)
		p.ledger.Learn(partition, from, finding, p.settings.Now())
		if finding.Err == nil && finding.Next > from {
			queue = append(queue, partition)
		}
	}
}
