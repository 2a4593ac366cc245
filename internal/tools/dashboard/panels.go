package main

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// selectors fills in the chosen cluster, group and topics. In a raw string, the escapes of a regexp need no second escape.
var selectors = strings.NewReplacer(
	"$C", "kafka_cluster_alias=~`${cluster:regex}`", "$G", "group=~`${group:regex}`", "$T", "topic=~`${topic:regex}`")

// refID names a panel's queries A, B and so on.
func refID(index int) string { return string(rune('A' + index)) }

func query(index int, promQL string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId(refID(index)).Datasource(datasource).Expr(selectors.Replace(promQL))
}

// colors has one colour for values below 1, and another from there on.
func colors(below, from string) *dashboard.ThresholdsConfigBuilder {
	return dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).
		Steps([]dashboard.Threshold{{Color: below}, {Color: from, Value: new(1.0)}})
}

func number(title, description, promQL, atZero, aboveZero string) *stat.PanelBuilder {
	return stat.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).Span(6).Height(3).
		WithTarget(query(0, promQL).Instant()).NoValue("unknown").Thresholds(colors(atZero, aboveZero)).
		ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdThresholds)).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"last"})).
		GraphMode(common.BigValueGraphModeNone).TextMode(common.BigValueTextModeValue).Orientation(common.VizOrientationAuto)
}

type line struct{ legend, promQL string }

func graph(title, description, unit string, lines ...line) *timeseries.PanelBuilder {
	p := timeseries.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).Span(12).Height(8).Unit(unit).AxisSoftMin(0).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	for i, l := range lines {
		p.WithTarget(query(i, l.promQL).Range().LegendFormat(l.legend))
	}
	return p
}

// A style is how a column or a line is drawn.
type style = []dashboard.DynamicConfigValue

var dashed = style{{Id: "custom.lineStyle", Value: common.LineStyle{Fill: new(common.LineStyleFillDash), Dash: []float64{10, 10}}}}

func unit(name string) style { return style{{Id: "unit", Value: name}} }

func fixedColor(color string) style {
	return style{{Id: "color", Value: dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: &color}}}
}

func coloredText(property string, value any) style {
	return style{{Id: "custom.cellOptions", Value: map[string]string{"type": "color-text"}}, {Id: property, Value: value}}
}

func shownAs(text, color string) dashboard.ValueMappingResult {
	return dashboard.ValueMappingResult{Text: &text, Color: &color}
}

func valueMap(results map[string]dashboard.ValueMappingResult) []dashboard.ValueMapping {
	return []dashboard.ValueMapping{{ValueMap: &dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: results}}}
}

// A column shows a label if it has no query, and is hidden if it has no title: its query is there for its labels.
type column struct {
	title, promQL string
	style         style
}

// list joins the columns' queries on the labels that they share.
func list(title, description, sortBy string, columns ...column) *table.PanelBuilder {
	p := table.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).Span(24).Height(9).
		NoValue("–").Filterable(true).CellHeight(common.TableCellHeightSm).
		SortBy([]cog.Builder[common.TableSortByFieldState]{common.NewTableSortByFieldStateBuilder().DisplayName(sortBy).Desc(true)})
	layout := struct {
		Hidden map[string]bool   `json:"excludeByName"`
		Titles map[string]string `json:"renameByName"`
		Places map[string]int    `json:"indexByName"`
	}{map[string]bool{"Time": true}, map[string]string{}, map[string]int{}}
	queries := 0
	for place, c := range columns {
		field := c.title
		if c.promQL != "" {
			field = "Value #" + refID(queries)
			p.WithTarget(query(queries, c.promQL).Instant().Format(prometheus.PromQueryFormatTable))
			queries++
		}
		if c.title == "" {
			layout.Hidden[field] = true
			continue
		}
		layout.Titles[field], layout.Places[field] = c.title, place
		if c.style != nil {
			p.OverrideByName(c.title, c.style)
		}
	}
	return p.WithTransformation(dashboard.DataTransformerConfig{Id: "merge", Options: struct{}{}}).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: layout})
}

var groupColumn = column{title: "group", style: style{{Id: "links", Value: []map[string]string{{
	"title": "Show this group",
	"url":   "/d/kafka-lag?${datasource:queryparam}&${cluster:queryparam}&var-group=${__data.fields.group:percentencode}&${__url_time_range}",
}}}}}
