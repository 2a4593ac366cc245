package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// Every query aggregates the labels of a receiver away, so that a pair or several shards read as one.

func addIncidents(d *dashboard.DashboardBuilder) {
	const (
		severity = "max by (group) (kafka_consumer_group_severity{$C})"
		ofTopic  = "max by (topic) (kafka_topic_severity{$C}) > 0"
		troubled = " and on (group) " + severity + " > 0"
	)
	severities := valueMap(map[string]dashboard.ValueMappingResult{"0": shownAs("fine", "green"), "1": shownAs("warning", "orange"), "2": shownAs("page", "red")})
	d.WithRow(dashboard.NewRowBuilder("Incidents")).
		WithPanel(number("Groups that page", "Groups at severity 2: a person must act now.", "sum("+severity+" == bool 2)", "green", "red")).
		WithPanel(number("Groups that warn", "Groups at severity 1.", "sum("+severity+" == bool 1)", "green", "orange")).
		WithPanel(number("Groups not judged", "Groups that cannot be read, or have not been watched for long enough.",
			"count(group by (group) (kafka_consumer_group_state{$C} == 1)) - (count("+severity+") or vector(0))", "text", "purple")).
		WithPanel(number("Kafka", "Whether every receiver can read this cluster. If not, lag is unknown, not zero.", "min(kafka_lag_up{$C})", "red", "green").
			Mappings(valueMap(map[string]dashboard.ValueMappingResult{"0": shownAs("unreadable", "red"), "1": shownAs("readable", "green")}))).
		WithPanel(list("Open incidents", "Pages first. Click a group to see its partitions below.", "Severity",
			groupColumn,
			column{"Severity", severity + " > 0", coloredText("mappings", severities)},
			column{title: "kind"}, column{title: "cause"}, column{title: "team"},
			column{promQL: "group by (group, team, kind, cause) (kafka_consumer_group_incident{$C} == 1)" + troubled},
			column{"Time lag", "max by (group) (kafka_consumer_group_time_lag_max_seconds{$C})" + troubled, unit("s")},
			column{"Lag", "sum by (group) (max by (group, topic) (kafka_consumer_group_lag_sum{$C}))" + troubled +
				` unless on (group) kafka_consumer_group_partitions{$C, status="unknown"} > 0`, unit("short")},
		).Span(16)).
		WithPanel(graph("Severity", "When each incident began and ended.", "none", line{"{{group}}", severity + " > 0"}).
			Span(8).Height(9).Max(2).Decimals(0).Mappings(severities).LineInterpolation(common.LineInterpolationStepAfter)).
		WithPanel(list("Topics in trouble", "Silent topics and dead letters, which leave lag at zero.", "Severity",
			column{title: "topic"},
			column{"Severity", ofTopic, coloredText("mappings", severities)},
			column{title: "kind"}, column{title: "team"},
			column{promQL: "group by (topic, team, kind) (kafka_topic_incident{$C} == 1) and on (topic) " + ofTopic},
			column{"Since its last record", "min by (topic) (kafka_topic_idle_time_seconds{$C}) and on (topic) " + ofTopic, unit("s")},
			column{"Produced", "max by (topic) (kafka_topic_produce_rate_per_second{$C}) and on (topic) " + ofTopic, unit("mps")},
		).Height(5))
}

func addGroups(d *dashboard.DashboardBuilder) {
	const (
		timeLag  = "max by (group, topic) (kafka_consumer_group_time_lag_max_seconds{$C, $T})"
		ofTarget = timeLag + " / on (group) group_left () max by (group) (kafka_consumer_group_delay_target_seconds{$C})"
	)
	overTarget := dashboard.ThresholdsConfig{Mode: dashboard.ThresholdsModeAbsolute, Steps: []dashboard.Threshold{{Color: "text"}, {Color: "red", Value: new(1.0)}}}
	d.WithRow(dashboard.NewRowBuilder("Groups, worst first")).
		WithPanel(list("Groups by topic",
			"Sorted by the worst status of any partition, then by time lag against the target. A dash is unknown or does not apply. Click a group to see its partitions below.",
			"Worst status",
			groupColumn, column{title: "topic"}, worstStatus(ofTarget),
			column{"Time lag", timeLag, unit("s")},
			column{"Of target", ofTarget, append(coloredText("thresholds", overTarget), style{{Id: "unit", Value: "percentunit"}, {Id: "decimals", Value: 0}}...)},
			column{"Lag", "max by (group, topic) (kafka_consumer_group_lag_sum{$C, $T})", unit("short")},
			column{"Consumed", "max by (group, topic) (kafka_consumer_group_consume_rate_per_second{$C, $T})", unit("mps")},
			column{"Drain time", "max by (group, topic) (kafka_consumer_group_drain_time_max_seconds{$C, $T})", unit("s")},
			column{"Caught up in", "max by (group, topic) (kafka_consumer_group_catch_up_time_seconds{$C, $T})", unit("s")},
			column{"Retention left", "min by (group, topic) (kafka_consumer_group_retention_headroom_seconds{$C, $T})", unit("s")},
		).Height(10))
}

func addSelectedGroup(d *dashboard.DashboardBuilder) {
	const (
		timeLag   = "max by (topic, partition) (kafka_consumer_group_time_lag_seconds{$C, $G, $T})"
		lag       = "max by (topic, partition) (kafka_consumer_group_lag{$C, $G, $T})"
		itsTopics = "\nand on (topic) kafka_consumer_group_partitions{$C, $G, $T}"
	)
	byStatus := graph("Partitions by status", "Statuses other than ok and unknown appear only while a partition has them.", "none",
		line{"{{status}}", "sum by (status) (max by (topic, status) (kafka_consumer_group_partitions{$C, $G, $T}))"}).
		LineInterpolation(common.LineInterpolationStepAfter)
	for _, s := range statuses() {
		byStatus.OverrideByName(s.name, fixedColor(s.color))
	}
	d.WithRow(dashboard.NewRowBuilder("Selected group")).
		WithPanel(number("Within its target", "The share of the shown time in which its time lag was known and within the target.",
			"1 - sum(increase(kafka_consumer_group_late_time_seconds_total{$C, $G}[$__range]))"+
				" / sum(increase(kafka_consumer_group_watched_time_seconds_total{$C, $G}[$__range]))", "text", "text").Unit("percentunit").Span(8)).
		WithPanel(number("Commit period", "How long its records usually wait for the next commit.",
			"max(kafka_consumer_group_commit_period_seconds{$C, $G})", "text", "text").Unit("s").Span(8)).
		WithPanel(number("Rebalances", "Changes of its members in the shown time.",
			"round(max(increase(kafka_consumer_group_rebalances_total{$C, $G}[$__range])))", "text", "text").Span(8)).
		WithPanel(list("Partitions", "The owner is reported only while a partition is not ok.", "Time lag",
			column{title: "topic"}, column{title: "partition"}, statusColumn(),
			column{promQL: "topk by (topic, partition) (1, group by (topic, partition, status) (kafka_consumer_group_status{$C, $G, $T} == 1))\n" +
				"or on (topic, partition)\n" + `label_replace(group by (topic, partition) (kafka_consumer_group_lag{$C, $G, $T}), "status", "ok", "", "")`},
			column{"Time lag", timeLag, unit("s")},
			column{"Lag", lag, unit("short")},
			column{"Drain time", "max by (topic, partition) (kafka_consumer_group_drain_time_seconds{$C, $G, $T})", unit("s")},
			column{"Lost", "max by (topic, partition) (kafka_consumer_group_lost{$C, $G, $T})", unit("short")},
			column{title: "client_id"}, column{title: "client_host"},
			column{promQL: "topk by (topic, partition) (1, group by (topic, partition, client_id, client_host) (kafka_consumer_group_owner{$C, $G, $T} == 1))"},
		)).
		WithPanel(graph("Time lag against its target", "How long the oldest unread record has waited. Share groups have none.", "s",
			line{"{{topic}}/{{partition}}", timeLag}, line{"delay target", "max(kafka_consumer_group_delay_target_seconds{$C, $G})"}).
			OverrideByQuery("B", append(fixedColor("red"), dashed...))).
		WithPanel(graph("Lag", "Unread records.", "short", line{"{{topic}}/{{partition}}", lag})).
		WithPanel(graph("Consumed and produced", "Lag grows while the dashed line is above the solid one.", "mps",
			line{"{{topic}} consumed", "max by (topic) (kafka_consumer_group_consume_rate_per_second{$C, $G, $T})"},
			line{"{{topic}} produced", "max by (topic) (kafka_topic_produce_rate_per_second{$C, $T})" + itsTopics}).
			OverrideByQuery("B", dashed)).
		WithPanel(byStatus).
		WithPanel(graph("Drain and catch-up time",
			"Drain time is for the present backlog and stops at a day. Catch-up time counts new records too, and exists only while lag shrinks.", "s",
			line{"{{topic}} drain", "max by (topic) (kafka_consumer_group_drain_time_max_seconds{$C, $G, $T})"},
			line{"{{topic}} catch-up", "max by (topic) (kafka_consumer_group_catch_up_time_seconds{$C, $G, $T})"}).Span(6)).
		WithPanel(graph("Retention left", "Time until the oldest unread record may be deleted. Needs the DescribeConfigs right.", "s",
			line{"{{topic}}", "min by (topic) (kafka_consumer_group_retention_headroom_seconds{$C, $G, $T})"}).Span(6)).
		WithPanel(graph("Topic idle time", "Time since a record last arrived. It explains stale data at zero lag.", "s",
			line{"{{topic}}", "min by (topic) (kafka_topic_idle_time_seconds{$C, $T})" + itsTopics}).Span(6)).
		WithPanel(graph("Members by group state", "A gap means that the group could not be described.", "none",
			line{"{{state}}", "group by (state) (kafka_consumer_group_state{$C, $G} == 1)\n* on () group_left () max(kafka_consumer_group_members{$C, $G})"}).
			Span(6).LineInterpolation(common.LineInterpolationStepAfter))
}

func addReceiver(d *dashboard.DashboardBuilder) {
	d.WithRow(dashboard.NewRowBuilder("Receiver")).
		WithPanel(number("Receivers", "Receivers that report on this cluster.", "count(group without (otel_scope_version) (kafka_lag_up{$C}))", "text", "text")).
		WithPanel(number("Groups seen", "Kafka hides groups that ACLs deny, so 0 may mean missing rights.",
			"sum(max by (shard) (kafka_lag_scrape_groups{$C}))", "orange", "text")).
		WithPanel(number("Unknown partitions", "Partitions whose offsets could not be read, counted once for each group.",
			`sum(max by (group, topic) (kafka_consumer_group_partitions{$C, status="unknown"}))`, "green", "orange")).
		WithPanel(number("Unsettled time lags", "Partitions whose time lag is not yet within tolerance.",
			"sum(max by (shard) (kafka_lag_scrape_unsettled{$C}))", "text", "text")).
		WithPanel(graph("Scrape errors by reason", "A gap means that no receiver reported.", "none",
			line{"{{reason}}", "sum by (reason) (max by (shard, reason) (kafka_lag_scrape_errors{$C}))"}).Height(6)).
		WithPanel(graph("Scrape duration", "The slowest receiver. Near its timeout, a scrape reports only what it has.", "s",
			line{"duration", "max(kafka_lag_scrape_duration_seconds{$C})"}).Height(6))
}
