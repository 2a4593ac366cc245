package receiver

import (
	"strconv"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

// A series tells one line of points from all others of this receiver.
type series struct {
	metric       string
	group, topic string
	partition    int64
	details      [3]string
}

func (s series) of(metric string, details ...string) series {
	s.metric = metric
	copy(s.details[:], details)
	return s
}

// points records the series of a report that it wants.
type points struct {
	builder *metadata.MetricsBuilder
	now     pcommon.Timestamp
	alias   string
	wants   func(series) bool
	ending  bool
}

// claim is the value of a series that says something by being there. Some backends ignore the flag on a series' last
// point. For them an ended lag must repeat its value, since 0 would read as recovery, but an ended status must be 0.
func (p points) claim(value int64) int64 {
	if p.ending {
		return 0
	}
	return value
}

// cluster records the series that are not of a group, and can end.
func (p points) cluster(r *lag.Report) {
	for t := range r.Topics {
		p.topic(&r.Topics[t])
	}
	if seen, ok := r.GroupsSeen.Get(); ok && p.wants(series{metric: "groups"}) {
		p.builder.RecordKafkaLagScrapeGroupsDataPoint(p.now, seen, p.alias)
	}
}

// health records the series that never end.
func (p points) health(r *lag.Report, failures int64, took time.Duration) {
	var up int64
	if r.Up {
		up = 1
	}
	p.builder.RecordKafkaLagUpDataPoint(p.now, up, p.alias)
	p.builder.RecordKafkaLagSeverityDataPoint(p.now, int64(r.Severity), p.alias)
	counts := map[lag.Reason]int64{}
	for _, fault := range r.Faults {
		counts[fault.Reason]++
	}
	for _, reason := range lag.Reasons {
		p.builder.RecordKafkaLagScrapeErrorsDataPoint(p.now, counts[reason], p.alias, reason.String())
	}
	p.builder.RecordKafkaLagScrapeFailuresDataPoint(p.now, failures, p.alias)
	p.builder.RecordKafkaLagScrapeDurationDataPoint(p.now, took.Seconds(), p.alias)
	p.builder.RecordKafkaLagScrapeUnsettledDataPoint(p.now, r.Unsettled, p.alias)
}

func (p points) group(g *lag.GroupReport) {
	b, s := p.builder, series{group: lag.Text(g.Name)}
	if state := lag.Text(g.State); p.wants(s.of("state", state, string(g.Protocol), strconv.FormatBool(g.Expected))) {
		b.RecordKafkaConsumerGroupStateDataPoint(p.now, p.claim(1), p.alias, s.group, state, string(g.Protocol), g.Expected)
	}
	if members, ok := g.Members.Get(); ok && p.wants(s.of("members")) {
		b.RecordKafkaConsumerGroupMembersDataPoint(p.now, members, p.alias, s.group)
	}
	if p.wants(s.of("delay_target")) {
		b.RecordKafkaConsumerGroupDelayTargetDataPoint(p.now, g.Policy.DelayTarget.Seconds(), p.alias, s.group)
	}
	if left, ok := g.RestoreLag.Get(); ok && p.wants(s.of("restore_lag")) {
		b.RecordKafkaConsumerGroupRestoreLagDataPoint(p.now, left, p.alias, s.group)
	}
	if replicas, ok := g.DesiredReplicas.Get(); ok && p.wants(s.of("desired_replicas")) {
		b.RecordKafkaConsumerGroupDesiredReplicasDataPoint(p.now, replicas, p.alias, s.group)
	}
	if limit, ok := g.ScalingLimit.Get(); ok && p.wants(s.of("scaling_limit", string(limit))) {
		b.RecordKafkaConsumerGroupScalingLimitDataPoint(p.now, p.claim(1), p.alias, s.group, string(limit))
	}
	p.verdict(s, g)
	for t := range g.Topics {
		s.topic = lag.Text(g.Topics[t].Name)
		p.groupTopic(s, &g.Topics[t])
	}
}

func (p points) verdict(s series, g *lag.GroupReport) {
	b := p.builder
	if severity, judged := g.Severity.Get(); judged && p.wants(s.of("severity")) {
		b.RecordKafkaConsumerGroupSeverityDataPoint(p.now, p.claim(int64(severity)), p.alias, s.group, g.Team)
	}
	if i := g.Incident; i != nil && p.wants(s.of("incident", string(i.Kind), strconv.Itoa(int(i.Severity)), string(i.Cause))) {
		b.RecordKafkaConsumerGroupIncidentDataPoint(p.now, p.claim(1), p.alias, s.group, g.Team, string(i.Kind), int64(i.Severity), string(i.Cause))
	}
	if period, known := g.Habit.Period.Get(); known && p.wants(s.of("commit_period")) {
		b.RecordKafkaConsumerGroupCommitPeriodDataPoint(p.now, period.Seconds(), p.alias, s.group)
	}
	if p.wants(s.of("sums")) {
		b.RecordKafkaConsumerGroupRebalancesDataPoint(p.now, g.Rebalances, p.alias, s.group)
		b.RecordKafkaConsumerGroupLateTimeDataPoint(p.now, g.LateTime.Seconds(), p.alias, s.group)
		b.RecordKafkaConsumerGroupWatchedTimeDataPoint(p.now, g.WatchedTime.Seconds(), p.alias, s.group)
	}
}

func (p points) groupTopic(s series, t *lag.GroupTopic) {
	b, totals := p.builder, t.Totals()
	count := func(metric string, value lag.Maybe[int64], record func(pcommon.Timestamp, int64, string, string, string)) {
		if v, ok := value.Get(); ok && p.wants(s.of(metric)) {
			record(p.now, v, p.alias, s.group, s.topic)
		}
	}
	seconds := func(metric string, value lag.Maybe[time.Duration], record func(pcommon.Timestamp, float64, string, string, string)) {
		if v, ok := value.Get(); ok && p.wants(s.of(metric)) {
			record(p.now, v.Seconds(), p.alias, s.group, s.topic)
		}
	}
	count("lag_sum", totals.LagSum, b.RecordKafkaConsumerGroupLagSumDataPoint)
	count("lag_max", totals.LagMax, b.RecordKafkaConsumerGroupLagMaxDataPoint)
	seconds("time_lag_max", totals.TimeLagMax, b.RecordKafkaConsumerGroupTimeLagMaxDataPoint)
	seconds("drain_time_max", totals.DrainTimeMax, b.RecordKafkaConsumerGroupDrainTimeMaxDataPoint)
	seconds("catch_up_time", t.CatchUpTime, b.RecordKafkaConsumerGroupCatchUpTimeDataPoint)
	seconds("retention_headroom", t.RetentionHeadroom, b.RecordKafkaConsumerGroupRetentionHeadroomDataPoint)
	if rate, ok := t.ConsumeRate.Get(); ok && p.wants(s.of("consume_rate")) {
		b.RecordKafkaConsumerGroupConsumeRateDataPoint(p.now, rate, p.alias, s.group, s.topic)
	}

	statuses := map[lag.Status]int64{}
	for i := range t.Partitions {
		statuses[t.Partitions[i].Status]++
		p.partition(series{group: s.group, topic: s.topic, partition: int64(t.Partitions[i].Index)}, &t.Partitions[i])
	}
	for _, status := range lag.Statuses {
		if n := statuses[status]; (n > 0 || status == lag.OK || status == lag.Unknown) && p.wants(s.of("partitions", string(status))) {
			b.RecordKafkaConsumerGroupPartitionsDataPoint(p.now, p.claim(n), p.alias, s.group, s.topic, string(status))
		}
	}
}

func (p points) partition(s series, partition *lag.PartitionLag) {
	b := p.builder
	count := func(metric string, value int64, known bool, record func(pcommon.Timestamp, int64, string, string, string, int64)) {
		if known && p.wants(s.of(metric)) {
			record(p.now, value, p.alias, s.group, s.topic, s.partition)
		}
	}
	seconds := func(metric string, value lag.Maybe[time.Duration], record func(pcommon.Timestamp, float64, string, string, string, int64)) {
		if v, ok := value.Get(); ok && p.wants(s.of(metric)) {
			record(p.now, v.Seconds(), p.alias, s.group, s.topic, s.partition)
		}
	}
	backlog, known := partition.Backlog.Get()
	commit, committed := partition.Commit.Get()
	count("lag", backlog.Unread, known, b.RecordKafkaConsumerGroupLagDataPoint)
	count("lost", backlog.Lost, known && backlog.Lost > 0, b.RecordKafkaConsumerGroupLostDataPoint)
	count("offset", commit, committed, b.RecordKafkaConsumerGroupOffsetDataPoint)
	seconds("time_lag", partition.TimeLag, b.RecordKafkaConsumerGroupTimeLagDataPoint)
	seconds("time_span", partition.TimeSpan, b.RecordKafkaConsumerGroupTimeSpanDataPoint)
	seconds("drain_time", partition.DrainTime, b.RecordKafkaConsumerGroupDrainTimeDataPoint)

	if partition.Status == lag.OK {
		return
	}
	if status := string(partition.Status); p.wants(s.of("status", status)) {
		b.RecordKafkaConsumerGroupStatusDataPoint(p.now, p.claim(1), p.alias, s.group, s.topic, s.partition, status)
	}
	if owner, owned := partition.Owner.Get(); owned {
		if id, host := lag.Text(owner.ClientID), lag.Text(owner.ClientHost); p.wants(s.of("owner", id, host)) {
			b.RecordKafkaConsumerGroupOwnerDataPoint(p.now, p.claim(1), p.alias, s.group, s.topic, s.partition, id, host)
		}
	}
}

func (p points) topic(t *lag.TopicReport) {
	b, s := p.builder, series{topic: lag.Text(t.Name)}
	if rate, ok := t.ProduceRate.Get(); ok && p.wants(s.of("produce_rate")) {
		b.RecordKafkaTopicProduceRateDataPoint(p.now, rate, p.alias, s.topic)
	}
	if idle, ok := t.IdleTime.Get(); ok && p.wants(s.of("idle_time")) {
		b.RecordKafkaTopicIdleTimeDataPoint(p.now, idle.Seconds(), p.alias, s.topic)
	}
	for i, partition := range t.Partitions {
		s.partition = int64(i)
		if offsets, ok := partition.Get(); ok && p.wants(s.of("offsets")) {
			b.RecordKafkaPartitionCurrentOffsetDataPoint(p.now, offsets.End, p.alias, s.topic, s.partition)
			b.RecordKafkaPartitionOldestOffsetDataPoint(p.now, offsets.Start, p.alias, s.topic, s.partition)
		}
	}
}
