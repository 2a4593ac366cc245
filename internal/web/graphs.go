package web

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// graphs are a group's measures over one stretch of time. Their coordinates are percentages.
type graphs struct {
	Plots  []plot
	Times  []tick
	Marks  []mark
	Pages  []band
	Places string // for the script: each point's left and right end, and its time in Unix milliseconds, as JSON
	When   readout
}

// A plot is one or more measures, from zero up.
type plot struct {
	Title, Label string
	Lines        []line
	Ticks        []tick
	Target       *tick
}

type line struct {
	measure            history.Measure
	Class, Label, Path string
	readout
}

// A readout has words for each point, of which the script shows those under the pointer.
type readout struct {
	Last string
	All  string // as JSON
}

// A mark is an event on a graph.
type mark struct {
	tone
	X, Title string
}

// A band is a time for which the group paged.
type band struct{ X, Width string }

func readoutOf(points []history.Point, words func(history.Point) string) readout {
	all := make([]string, len(points))
	for i, p := range points {
		all[i] = words(p)
	}
	text, _ := json.Marshal(all) // strings always can be
	return readout{all[len(all)-1], string(text)}
}

// graphsOf spans as much of the range as has been recorded, so that the first minutes are not a sliver.
func graphsOf(points []history.Point, events []lag.Event, incidents []*history.Incident, target time.Duration, wall time.Time) *graphs {
	if len(points) == 0 {
		return nil
	}
	x := timeAxis{points[0].At, points[len(points)-1].Until}
	g := &graphs{Times: x.ticks(), When: readoutOf(points, func(p history.Point) string { return whenWords(p, wall) })}
	places := make([]string, len(points))
	for i, p := range points {
		places[i] = fmt.Sprintf("[%s,%s,%d]", percent(x.share(p.At)), percent(x.share(p.Until)), p.At.Round(time.Millisecond).UnixMilli())
	}
	g.Places = "[" + strings.Join(places, ",") + "]"
	for _, e := range slices.Backward(events[:min(len(events), pageRows)]) {
		if !e.At.Before(x.from.Add(-time.Second)) {
			g.Marks = append(g.Marks, mark{toneOf(e), percent(x.share(e.At)), clockTime(e.At, wall) + ": " + e.Summary})
		}
	}
	for _, i := range incidents[:min(len(incidents), pageRows)] {
		for _, page := range i.Pages {
			if from, to := max(x.share(page.From), 0), min(x.share(page.To.Or(x.to)), 1); to > from {
				g.Pages = append(g.Pages, band{percent(from), percent(to - from)})
			}
		}
	}
	g.Plots = []plot{
		plotOf("Time lag", points, x, inSeconds, target.Seconds(),
			line{measure: history.UsualWait, Class: "second", Label: "usual"}, line{measure: history.PagesAt, Class: "pages", Label: "pages at"},
			line{measure: history.TimeLag, Class: "first", Label: "time lag"}),
		plotOf("Lag in records", points, x, inRecords, 0, line{measure: history.Lag, Class: "first", Label: "lag"}),
		plotOf("Rates", points, x, inRates, 0,
			line{measure: history.ProduceRate, Class: "second", Label: "produced"}, line{measure: history.ConsumeRate, Class: "first", Label: "consumed"}),
	}
	return g
}

func whenWords(p history.Point, wall time.Time) string {
	if p.Until.Sub(p.At) < time.Second {
		return "at " + clockTime(p.At, wall)
	}
	return "from " + strings.TrimSuffix(clockTime(p.At, wall), " UTC") + " for " + span(p.Until.Sub(p.At).Round(time.Second))
}

func plotOf(title string, points []history.Point, x timeAxis, u unit, target float64, lines ...line) plot {
	highest := target
	for _, p := range points {
		for _, l := range lines {
			highest = max(highest, p.Values[l.measure].Or(0))
		}
	}
	top, ticks := u.valueAxis(highest)
	g := plot{Title: title, Ticks: ticks, Lines: lines, Label: fmt.Sprintf("%s, on a scale from 0 to %s", title, u.exact(top))}
	if target > 0 {
		g.Target = &tick{percent(1 - target/top), u.exact(target)}
	}
	for i, l := range lines {
		lines[i].Path = pathOf(points, l.measure, x, top)
		lines[i].readout = readoutOf(points, func(p history.Point) string {
			if l.measure == history.PagesAt && !p.Values[l.measure].IsKnown() {
				return "none"
			}
			return orUnknown(p.Values[l.measure], u.exact)
		})
	}
	return g
}

// pathOf lifts the pen where a value is unknown or scrapes are missing.
func pathOf(points []history.Point, m history.Measure, x timeAxis, top float64) string {
	var path strings.Builder
	down := false
	for _, p := range points {
		value, known := p.Values[m].Get()
		if known {
			step := "M"
			if down && !p.AfterGap {
				step = "L"
			}
			fmt.Fprintf(&path, "%s%s %sH%s", step, percent(x.share(p.At)), percent(1-value/top), percent(x.share(p.Until)))
		}
		down = known
	}
	return path.String()
}
