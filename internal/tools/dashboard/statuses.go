package main

import (
	"fmt"
	"log"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

var statusColors = map[lag.Status]string{
	"data_lost": "dark-red", "stalled": "red", "stopped": "red", "missing": "red", "uncommitted": "red", "blocked": "red", "ahead": "red",
	"unknown": "purple", "falling_behind": "orange", "behind": "orange", "catching_up": "blue", "rewound": "blue",
	"unsubscribed": "text", "ok": "green",
}

// A status has a rank, which is higher for a worse one.
type status struct {
	name, color string
	rank        float64
}

func statuses() (all []status) {
	for i, name := range verdict.WorstFirst {
		if name == lag.NoPartitions { // such a group has no row
			continue
		}
		if statusColors[name] == "" {
			log.Fatalf("the status %s has no colour", name)
		}
		all = append(all, status{string(name), statusColors[name], float64(len(verdict.WorstFirst) - i)})
	}
	return all
}

// worstStatus is the column of a group's worst status on a topic. Its value is the rank, plus a fraction that grows with
// the time lag, so that one column sorts by both.
func worstStatus(timeLagOverTarget string) column {
	var ranks []string
	var names []dashboard.ValueMapping
	for _, s := range statuses() {
		has := fmt.Sprintf("kafka_consumer_group_partitions{$C, $T, status=%q} > 0", s.name)
		if s.name == "missing" {
			has = `group by (group, topic) (kafka_consumer_group_partitions{$C, $T}) and on (group) kafka_consumer_group_state{$C, state="missing"} == 1`
		}
		ranks = append(ranks, fmt.Sprintf("(%s) * 0 + %v", has, s.rank))
		names = append(names, dashboard.ValueMapping{RangeMap: &dashboard.RangeMap{
			Type:    dashboard.MappingTypeRangeToText,
			Options: dashboard.DashboardRangeMapOptions{From: new(s.rank), To: new(s.rank + 0.95), Result: shownAs(s.name, s.color)},
		}})
	}
	return column{
		"Worst status",
		"max by (group, topic) (\n  " + strings.Join(ranks, "\n  or ") + "\n)\n" +
			"+ (\n  0.9 - 0.9 / (1 + " + timeLagOverTarget + ")\n  or 0 * max by (group, topic) (kafka_consumer_group_partitions{$C, $T})\n)",
		append(coloredText("mappings", names), dashboard.DynamicConfigValue{Id: "custom.filterable", Value: false}),
	}
}

func statusColumn() column {
	results := map[string]dashboard.ValueMappingResult{}
	for _, s := range statuses() {
		results[s.name] = shownAs(s.name, s.color)
	}
	return column{title: "status", style: coloredText("mappings", valueMap(results))}
}
