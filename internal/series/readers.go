package series

import (
	"slices"
	"strconv"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// readers has a line for each metric of metadata.yaml. Attributes come in the order that they have there.
var readers = map[string]reader{
	"kafka.consumer_group.lag": ofPartition(func(c *Cursor, p *lag.PartitionLag) {
		if backlog, known := p.Backlog.Get(); known {
			c.int(backlog.Unread)
		}
	}),
	"kafka.consumer_group.lost": ofPartitionIf(lag.PartitionLags.AnyLost, func(c *Cursor, p *lag.PartitionLag) {
		if backlog, known := p.Backlog.Get(); known && backlog.Lost > 0 {
			c.int(backlog.Lost)
		}
	}),
	"kafka.consumer_group.offset":     ofPartition(func(c *Cursor, p *lag.PartitionLag) { c.count(p.Commit) }),
	"kafka.consumer_group.time_lag":   ofPartition(func(c *Cursor, p *lag.PartitionLag) { c.seconds(p.TimeLag) }),
	"kafka.consumer_group.time_span":  ofPartition(func(c *Cursor, p *lag.PartitionLag) { c.seconds(p.TimeSpan) }),
	"kafka.consumer_group.drain_time": ofPartition(func(c *Cursor, p *lag.PartitionLag) { c.seconds(p.DrainTime) }),
	"kafka.consumer_group.status":     claim(ofTrouble(func(c *Cursor, p *lag.PartitionLag) { c.int(1, text(p.Status)) })),
	"kafka.consumer_group.owner": claim(ofTrouble(func(c *Cursor, p *lag.PartitionLag) {
		owner, owned := p.Owner.Get()
		if !owned {
			owner, owned = p.Trouble.LastOwner.Get()
		}
		if owned {
			c.int(1, text(owner.ClientID), text(owner.ClientHost))
		}
	})),
	"kafka.consumer_group.stuck_offset": ofTrouble(func(c *Cursor, p *lag.PartitionLag) {
		if p.Status == lag.Stalled || p.Status == lag.Stopped || p.Status == lag.Blocked {
			c.count(p.Commit)
		}
	}),

	"kafka.consumer_group.lag_sum":            ofGroupTopic(func(c *Cursor, t *lag.GroupTopic) { c.count(t.Totals().LagSum) }),
	"kafka.consumer_group.lag_max":            ofGroupTopic(func(c *Cursor, t *lag.GroupTopic) { c.count(t.Totals().LagMax) }),
	"kafka.consumer_group.time_lag_max":       ofGroupTopic(func(c *Cursor, t *lag.GroupTopic) { c.seconds(t.Totals().TimeLagMax) }),
	"kafka.consumer_group.drain_time_max":     ofGroupTopic(func(c *Cursor, t *lag.GroupTopic) { c.seconds(t.Totals().DrainTimeMax) }),
	"kafka.consumer_group.catch_up_time":      ofGroupTopic(func(c *Cursor, t *lag.GroupTopic) { c.seconds(t.CatchUpTime) }),
	"kafka.consumer_group.retention_headroom": ofGroupTopic(func(c *Cursor, t *lag.GroupTopic) { c.seconds(t.RetentionHeadroom) }),
	"kafka.consumer_group.consume_rate":       ofGroupTopic(func(c *Cursor, t *lag.GroupTopic) { c.rate(t.ConsumeRate) }),
	"kafka.consumer_group.partitions":         claim(ofGroupTopic(countStatuses)),

	"kafka.consumer_group.members":          ofGroup(func(c *Cursor, g *lag.GroupReport) { c.count(g.Members) }),
	"kafka.consumer_group.delay_target":     ofGroup(func(c *Cursor, g *lag.GroupReport) { c.double(g.Policy.DelayTarget.Seconds()) }),
	"kafka.consumer_group.restore_lag":      ofGroup(func(c *Cursor, g *lag.GroupReport) { c.count(g.RestoreLag) }),
	"kafka.consumer_group.desired_replicas": ofGroup(func(c *Cursor, g *lag.GroupReport) { c.count(g.DesiredReplicas) }),
	"kafka.consumer_group.commit_period":    ofGroup(func(c *Cursor, g *lag.GroupReport) { c.seconds(g.Habit.Period) }),
	"kafka.consumer_group.rebalances":       ofGroup(func(c *Cursor, g *lag.GroupReport) { c.int(g.Rebalances) }),
	"kafka.consumer_group.late_time":        ofGroup(func(c *Cursor, g *lag.GroupReport) { c.double(g.LateTime.Seconds()) }),
	"kafka.consumer_group.watched_time":     ofGroup(func(c *Cursor, g *lag.GroupReport) { c.double(g.WatchedTime.Seconds()) }),
	"kafka.consumer_group.state": claim(ofGroup(func(c *Cursor, g *lag.GroupReport) {
		c.int(1, text(g.State), text(g.Protocol), text(strconv.FormatBool(g.Expected)))
	})),
	"kafka.consumer_group.scaling_limit": claim(ofGroup(func(c *Cursor, g *lag.GroupReport) {
		if limit, limited := g.ScalingLimit.Get(); limited {
			c.int(1, text(limit))
		}
	})),
	"kafka.consumer_group.severity": claim(ofGroup(func(c *Cursor, g *lag.GroupReport) {
		if severity, judged := g.Severity.Get(); judged {
			c.int(int64(severity), text(g.Team))
		}
	})),
	"kafka.consumer_group.incident": claim(ofGroup(func(c *Cursor, g *lag.GroupReport) {
		if i := g.Incident; i != nil {
			c.int(1, text(g.Team), text(i.Kind), number(i.Severity), text(i.Cause), moment(i.Outage))
		}
	})),

	"kafka.topic.produce_rate":       ofTopic(func(c *Cursor, t *lag.TopicReport) { c.rate(t.ProduceRate) }),
	"kafka.topic.idle_time":          ofTopic(func(c *Cursor, t *lag.TopicReport) { c.seconds(t.IdleTime) }),
	"kafka.partition.current_offset": ofLog(func(o lag.Offsets) int64 { return o.End }),
	"kafka.partition.oldest_offset":  ofLog(func(o lag.Offsets) int64 { return o.Start }),

	"kafka.topic.severity": claim(ofTopic(func(c *Cursor, t *lag.TopicReport) {
		if severity, judged := t.Severity.Get(); judged {
			c.int(int64(severity), text(t.Team))
		}
	})),
	"kafka.topic.incident": claim(ofTopic(func(c *Cursor, t *lag.TopicReport) {
		if i := t.Incident; i != nil {
			c.int(1, text(t.Team), text(i.Kind), number(i.Severity))
		}
	})),

	"kafka.lag.incident": claim(ofCluster(func(c *Cursor, s *Scrape) {
		for _, incident := range s.Incidents {
			c.int(1, text(incident.Kind))
		}
	})),
	"kafka.lag.severity":         ofCluster(func(c *Cursor, s *Scrape) { c.int(int64(s.Severity)) }),
	"kafka.lag.scrape.groups":    ofCluster(func(c *Cursor, s *Scrape) { c.count(s.GroupsSeen) }),
	"kafka.lag.scrape.failures":  ofCluster(func(c *Cursor, s *Scrape) { c.int(s.Failures) }),
	"kafka.lag.scrape.duration":  ofCluster(func(c *Cursor, s *Scrape) { c.double(s.Took.Seconds()) }),
	"kafka.lag.scrape.unsettled": ofCluster(func(c *Cursor, s *Scrape) { c.int(s.Unsettled) }),
	"kafka.lag.scrape.errors":    ofCluster(countFaults),
	"kafka.lag.start_time":       ofCluster(func(c *Cursor, s *Scrape) { c.double(float64(s.Started.UnixMilli()) / 1000) }),
	"kafka.lag.history":          ofCluster(func(c *Cursor, s *Scrape) { c.seconds(s.History) }),
	"kafka.lag.up":               ofCluster(func(c *Cursor, s *Scrape) { c.int(oneIf(s.Up)) }),
	"kafka.lag.store.up":         ofCluster(func(c *Cursor, s *Scrape) { c.count(lag.KnownIf(oneIf(s.StoreFault == ""), s.HasStore)) }),
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func countStatuses(c *Cursor, t *lag.GroupTopic) {
	var counts [len(lag.Statuses)]int64
	if t.Partitions.AllOK() {
		counts[slices.Index(lag.Statuses[:], lag.OK)] = int64(t.Partitions.Len())
	} else {
		for partitions, i := c.partitions(), 0; i < len(partitions); i++ {
			counts[slices.Index(lag.Statuses[:], partitions[i].Status)]++
		}
	}
	for i, status := range lag.Statuses {
		if counts[i] > 0 || status == lag.OK || status == lag.Unknown {
			c.int(counts[i], text(status))
		}
	}
}

func countFaults(c *Cursor, s *Scrape) {
	counts := map[lag.Reason]int64{}
	for _, fault := range s.Faults {
		counts[fault.Reason]++
	}
	for _, reason := range lag.Reasons {
		c.int(counts[reason], text(reason.String()))
	}
}
