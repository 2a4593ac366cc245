package prometheus

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// A quantity is what a metric tells.
type quantity int8

const (
	commits quantity = iota
	ends
	starts
	members
	lags // which give the ends from the commits, or the commits from the ends
	quantities
)

// A monitor is a program whose series can be replayed, with its names for things.
type monitor struct {
	group, topic, partition model.LabelName
	names                   [quantities][]string
}

// Our own lag is not among them. It counts from the log's start once records are lost, so it gives no commit or end.
var monitors = []*monitor{
	{"consumergroup", "topic", "partition", [...][]string{ // kafka_exporter
		commits: {"kafka_consumergroup_current_offset"},
		ends:    {"kafka_topic_partition_current_offset"},
		starts:  {"kafka_topic_partition_oldest_offset"},
		members: {"kafka_consumergroup_members"},
		lags:    {"kafka_consumergroup_lag"},
	}},
	{"group_id", "topic_name", "partition_id", [...][]string{ // kminion
		ends:    {"kminion_kafka_topic_partition_high_water_mark"},
		starts:  {"kminion_kafka_topic_partition_low_water_mark"},
		members: {"kminion_kafka_consumer_group_members"},
		lags:    {"kminion_kafka_consumer_group_topic_partition_lag"},
	}},
	{"group", "topic", "partition", [...][]string{ // this receiver, and contrib's kafka_metrics, whose unit makes a suffix
		commits: {"kafka_consumer_group_offset", "kafka_consumer_group_offset_ratio", "kafka.consumer_group.offset"},
		ends:    {"kafka_partition_current_offset", "kafka_partition_current_offset_ratio", "kafka.partition.current_offset"},
		starts:  {"kafka_partition_oldest_offset", "kafka_partition_oldest_offset_ratio", "kafka.partition.oldest_offset"},
		members: {"kafka_consumer_group_members", "kafka.consumer_group.members"},
		lags:    {"kafka_consumer_group_lag_ratio"},
	}},
}

// A metric is one name, as a monitor means it.
type metric struct {
	*monitor
	name    string
	tells   quantity
	partner *metric // of lags: what they are added to or taken from
}

// labels are those that say what a series is about.
func (m *monitor) labels(q quantity) []model.LabelName {
	switch q {
	case members:
		return []model.LabelName{m.group}
	case ends, starts:
		return []model.LabelName{m.topic, m.partition}
	default:
		return []model.LabelName{m.group, m.topic, m.partition}
	}
}

// everything has a selector for each metric that there may be.
func everything(match Match) (selectors []string) {
	for _, m := range monitors {
		for q, names := range m.names {
			for _, name := range names {
				selectors = append(selectors, metric{monitor: m, name: name, tells: quantity(q)}.selector(match))
			}
		}
	}
	return selectors
}

// usable returns what to ask for, of the names that there are. A monitor counts if it gives both commits and ends.
func usable(count map[string]int) (all []metric) {
	for _, m := range monitors {
		var found [quantities][]metric
		for q, names := range m.names {
			for _, name := range names {
				if count[name] > 0 {
					found[q] = append(found[q], metric{monitor: m, name: name, tells: quantity(q)})
				}
			}
		}
		switch either := slices.Concat(found[commits], found[ends]); {
		case found[commits] != nil && found[ends] != nil:
			found[lags] = nil
		case either != nil && found[lags] != nil:
			found[lags][0].partner = &either[0]
		default:
			continue
		}
		all = append(all, slices.Concat(found[:]...)...)
	}
	return all
}

// selector leaves out a matcher for a group or topic where the metric has no such label.
func (m metric) selector(match Match) string {
	parts := []string{fmt.Sprintf("%s=%q", model.MetricNameLabel, m.name)}
	for _, matcher := range match {
		if slices.Contains(m.labels(m.tells), matcher.label) || !slices.Contains(m.labels(commits), matcher.label) {
			parts = append(parts, matcher.String())
		}
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// query asks for each step's own sample. A bare selector would repeat the last one for five minutes after an exporter
// died, and commits would seem to stand. A lag counts only if it is of the same scrape as its partner.
func (m metric) query(match Match, step time.Duration) string {
	if m.partner == nil {
		return fmt.Sprintf("last_over_time(%s[%s])", m.selector(match), model.Duration(step))
	}
	join := ""
	if m.partner.tells == ends {
		join = fmt.Sprintf("ignoring(%s) group_left()", m.group)
	}
	return fmt.Sprintf("%s and timestamp(%[1]s) == %s timestamp(%s)", m.selector(match), join, m.partner.selector(match))
}
