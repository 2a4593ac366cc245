package history

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	interval = 15 * time.Second
	day      = 24 * time.Hour
)

var origin = lag.Moment{Wall: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}

func group(name string, unread lag.Maybe[int64], rate float64) lag.GroupReport {
	backlog := lag.KnownIf(lag.Backlog{Unread: unread.Or(0)}, unread.IsKnown())
	return lag.GroupReport{Name: name, Topics: []lag.GroupTopic{{Name: "orders", ConsumeRate: lag.Known(rate), Partitions: []lag.PartitionLag{
		{Backlog: backlog}, {Backlog: lag.Known(lag.Backlog{Unread: 1})},
	}}}}
}

func TestADayKeepsItsPeaksMeansAndGaps(t *testing.T) {
	const end, peakAt, pauseAt = 2 * day, 27*time.Hour + 7*time.Minute, 40 * time.Hour
	h := New(interval)
	for now := time.Duration(0); now <= end; now += interval {
		unread := lag.KnownIf(int64(9), now != end)
		if now == peakAt {
			unread = lag.Known[int64](5000)
		}
		if now < pauseAt || now >= pauseAt+time.Hour {
			h.Add(&lag.Report{Groups: []lag.GroupReport{group("g", unread, float64(now/interval%2*10))}}, now)
		}
	}
	points := h.Of("g", origin.Add(end), day)
	assert.Equal(t, origin.Wall.Add(day), points[0].At)
	assert.InDelta(t, 5, points[0].Values[ConsumeRate].Or(0), 0.001)
	assert.False(t, points[0].Values[TimeLag].IsKnown())
	assert.False(t, points[len(points)-1].Values[Lag].IsKnown(), "a partial sum would read as a recovery")
	var peaks, gaps []time.Duration
	for i, p := range points {
		require.True(t, i == 0 || !p.At.Before(points[i-1].Until) && p.At.After(points[i-1].At), "point %d overlaps", i)
		if p.Values[Lag].Or(0) == 5001 {
			peaks = append(peaks, p.At.Sub(origin.Wall))
		}
		if p.AfterGap {
			gaps = append(gaps, p.At.Sub(origin.Wall))
		}
	}
	assert.Equal(t, []time.Duration{27 * time.Hour}, peaks)
	assert.Equal(t, []time.Duration{pauseAt + time.Hour}, gaps)

	hour := h.Of("g", origin.Add(end), time.Hour)
	assert.Equal(t, origin.Wall.Add(end-time.Hour), hour[0].At)
	assert.False(t, slices.ContainsFunc(hour, func(p Point) bool { return p.Until.Sub(p.At) > time.Minute }))
}

func TestAGroupTakesUnder4KBHoweverGroupsComeAndGo(t *testing.T) {
	const groups = 1000
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before, h := heap(), New(interval)
	for scrape := range 100 {
		report := new(lag.Report)
		for g := range groups {
			report.Groups = append(report.Groups, group(fmt.Sprint("service-", scrape*groups/10+g), lag.Known[int64](1), 1))
		}
		h.Add(report, time.Duration(scrape)*interval)
	}
	each := (heap() - before) / groups
	t.Logf("%d bytes a group", each)
	assert.Less(t, each, int64(4000))
	assert.Empty(t, h.Of("service-0", origin.Add(99*interval), day))
	assert.Len(t, h.Of("service-10899", origin.Add(99*interval), day), 1, "a group has no points from before it came")
}
