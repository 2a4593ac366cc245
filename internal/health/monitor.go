// Package health owns the history of groups and topics, and turns it into rates, times and a status for every
// partition. It does no I/O and reads no clock: all times are readings of the monotonic clock, passed in.
package health

import (
	"cmp"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Monitor judges a series of reports.
type Monitor struct {
	interval   time.Duration
	stallAfter time.Duration // the default policy's, which is the window of the topic rates
	groups     map[groupTopic]*history
	topics     map[string]*flow
}

type groupTopic struct{ group, topic string }

type history struct {
	topic      lag.TopicID
	partitions []progress
}

// NewMonitor returns a monitor for reports that come once per interval.
func NewMonitor(interval, stallAfter time.Duration) *Monitor {
	return &Monitor{interval: interval, stallAfter: stallAfter}
}

// Judge fills in the report's statuses, rates and times, and forgets whatever the report no longer has.
func (m *Monitor) Judge(now time.Duration, report *lag.Report) {
	groups := make(map[groupTopic]*history, len(m.groups))
	for g := range report.Groups {
		group := &report.Groups[g]
		for t := range group.Topics {
			topic := &group.Topics[t]
			h := m.historyOf(group, topic)
			groups[groupTopic{group.Name, topic.Name}] = h
			m.judgeTopic(now, group, topic, h)
		}
	}
	m.groups = groups
	m.judgeFlows(now, report.Topics)
}

func (m *Monitor) historyOf(group *lag.GroupReport, topic *lag.GroupTopic) *history {
	h := m.groups[groupTopic{group.Name, topic.Name}]
	if h == nil || topic.ID.Replaces(h.topic) {
		h = &history{}
	}
	h.topic = cmp.Or(topic.ID, h.topic)
	if missing := len(topic.Partitions) - len(h.partitions); missing > 0 {
		h.partitions = append(h.partitions, make([]progress, missing)...)
	}
	return h
}

func (m *Monitor) judgeTopic(now time.Duration, group *lag.GroupReport, topic *lag.GroupTopic, h *history) {
	sum := newPaceSum()
	for i := range topic.Partitions {
		row := lag.Row{PartitionLag: &topic.Partitions[i], Group: group, Topic: topic, Index: int32(i)}
		backlog, known := row.Backlog.Get()
		if !known {
			row.Status = lag.Unknown
			sum.add(row.Status, false, pace{})
			continue
		}
		p := &h.partitions[i]
		p.observe(now, m.interval, row, backlog)
		pace := p.pace(now, m.interval, group)
		row.Status, row.Late = p.status(now, row, backlog, pace.trend), p.late
		caughtUp := group.Policy.CaughtUp(backlog)
		row.DrainTime = drainTime(caughtUp, p.stuck(now, group.Policy), backlog.Unread, pace)
		sum.add(row.Status, caughtUp, pace)
	}
	topic.ConsumeRate, topic.CatchUpTime = sum.consumeRate(), sum.catchUpTime(topic.Totals().LagSum)
}

// Suspect reports, before the row's report is judged, whether the row has waited long enough at one commit that its
// lag might be nothing but transaction markers. One with no time lag may have.
func (m *Monitor) Suspect(now time.Duration, row lag.Row) bool {
	var p progress
	if h := m.groups[groupTopic{row.Group.Name, row.Topic.Name}]; h != nil && !row.Topic.ID.Replaces(h.topic) && int(row.Index) < len(h.partitions) {
		p = h.partitions[row.Index]
	}
	if p.seen && p.commit != row.Commit {
		return false
	}
	policy := row.Group.Policy
	timeLag, timed := row.TimeLag.Get()
	return !timed || timeLag > lag.Tolerance(policy.DelayTarget, timeLag) || p.stalledFor(now) > policy.StallAfter/2
}
