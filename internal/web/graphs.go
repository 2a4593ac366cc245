package web

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A graph is one or two measures over time, from zero up. Its coordinates are percentages.
type graph struct {
	Title    string
	Lines    []line
	Top      string // the value at the upper rule
	Target   string // its height, if it has one
	TargetIs string
	From, To string
	Marks    []mark
}

type line struct{ Class, Label, Last, Path string }

// A mark is an event on a graph.
type mark struct {
	tone
	X, Title string
}

// topRule leaves room above the highest value for its label.
const topRule = 16

// graphsOf spans as much of the range as has been recorded, so that the first minutes are not a sliver.
func graphsOf(points []history.Point, events []lag.Event, target time.Duration, wall time.Time) []graph {
	if len(points) == 0 {
		return nil
	}
	from, to := points[0].At, points[len(points)-1].Until
	x := func(at time.Time) float64 {
		if !to.After(from) {
			return 100
		}
		return min(max(100*at.Sub(from).Seconds()/to.Sub(from).Seconds(), 0), 100)
	}
	var marks []mark
	for _, e := range events[:min(len(events), pageRows)] {
		if !e.At.Before(from.Add(-time.Second)) {
			marks = append(marks, mark{toneOf(e), fmt.Sprintf("%.1f", x(e.At)), clockTime(e.At, wall) + ": " + e.Summary})
		}
	}
	slices.Reverse(marks)

	plot := func(title string, words func(float64) string, target float64, lines map[history.Measure]line, measures ...history.Measure) graph {
		top := target
		for _, p := range points {
			for _, m := range measures {
				top = max(top, p.Values[m].Or(0))
			}
		}
		if top == 0 {
			top = 1
		}
		y := func(value float64) float64 { return 100 - (100-topRule)*value/top }
		g := graph{Title: title, Top: words(top), From: clockTime(from, wall), To: clockTime(to, wall), Marks: marks}
		if target > 0 {
			g.Target, g.TargetIs = fmt.Sprintf("%.1f", y(target)), words(target)
		}
		for _, m := range measures {
			l := lines[m]
			l.Last, l.Path = orUnknown(points[len(points)-1].Values[m], words), pathOf(points, m, x, y)
			g.Lines = append(g.Lines, l)
		}
		return g
	}
	lines := map[history.Measure]line{
		history.TimeLag: {Class: "first", Label: "now"}, history.Lag: {Class: "first", Label: "now"},
		history.ProduceRate: {Class: "second", Label: "produced"}, history.ConsumeRate: {Class: "first", Label: "consumed"},
	}
	return []graph{
		plot("Time lag", func(s float64) string { return span(time.Duration(s * float64(time.Second))) }, target.Seconds(), lines, history.TimeLag),
		plot("Lag in records", func(n float64) string { return digits(int64(math.Round(n))) }, 0, lines, history.Lag),
		plot("Rates", perSecond, 0, lines, history.ProduceRate, history.ConsumeRate),
	}
}

// pathOf lifts the pen where a value is unknown or scrapes are missing.
func pathOf(points []history.Point, m history.Measure, x func(time.Time) float64, y func(float64) float64) string {
	var path strings.Builder
	down := false
	for _, p := range points {
		value, known := p.Values[m].Get()
		if known {
			step := "M"
			if down && !p.AfterGap {
				step = "L"
			}
			fmt.Fprintf(&path, "%s%.1f %.1fH%.1f", step, x(p.At), y(value), x(p.Until))
		}
		down = known
	}
	return path.String()
}
