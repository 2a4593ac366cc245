// Dashboard prints deploy/grafana/kafka-lag.json. `make generate` runs it.
package main

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

func main() {
	all := dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{ArrayOfString: []string{"All"}},
		Value: dashboard.StringOrArrayOfString{ArrayOfString: []string{"$__all"}},
	}
	// The classic schema, since every Grafana imports it.
	d := dashboard.NewDashboardBuilder("Kafka consumer lag").Uid("kafka-lag").Tags([]string{"kafka"}).
		Description("Consumer groups as the kafka_lag receiver sees them. Unknown is a gap, never 0.").
		Editable().Tooltip(dashboard.DashboardCursorSyncCrosshair).Refresh("30s").Time("now-1h", "now").
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(variable("cluster", "Cluster", "kafka_lag_up", "kafka_cluster_alias")).
		WithVariable(variable("group", "Group", "kafka_consumer_group_state{$C}", "group")).
		WithVariable(variable("topic", "Topic", "kafka_consumer_group_partitions{$C}", "topic").Multi(true).IncludeAll(true).AllValue(".*").Current(all))
	addIncidents(d)
	addGroups(d)
	addSelectedGroup(d)
	addReceiver(d)

	built, err := d.Build()
	if err != nil {
		log.Fatal(err)
	}
	for i, p := range built.Panels { // links to a panel name its id
		if id := uint32(i + 1); p.Panel != nil {
			p.Panel.Id = &id
		} else {
			p.RowPanel.Id = id
		}
	}
	text, err := json.MarshalIndent(built, "", "  ")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(text))
}

func variable(name, label, series, values string) *dashboard.QueryVariableBuilder {
	query := selectors.Replace(fmt.Sprintf("label_values(%s, %s)", series, values))
	return dashboard.NewQueryVariableBuilder(name).Label(label).Datasource(datasource).
		Query(dashboard.StringOrMap{String: &query}).Definition(query).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc)
}
