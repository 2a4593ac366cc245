package history

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const interval = 15 * time.Second

var origin = lag.Moment{Wall: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}

func reported(name string, unread lag.Maybe[int64], rate float64) lag.GroupReport {
	backlog := lag.KnownIf(lag.Backlog{Unread: unread.Or(0)}, unread.IsKnown())
	return lag.GroupReport{Name: name, Topics: []lag.GroupTopic{{Name: "orders", ConsumeRate: lag.Known(rate), Partitions: lag.Pack(
		lag.PartitionLag{Backlog: backlog, Status: lag.OK}, lag.PartitionLag{Backlog: lag.Known(lag.Backlog{Unread: 1}), Status: lag.OK},
	)}}}
}

// changeEach changes the partitions of a group's first topic.
func changeEach(g lag.GroupReport, change func(*lag.PartitionLag)) {
	partitions := g.Topics[0].Partitions.Slice()
	for i := range partitions {
		change(&partitions[i])
	}
	g.Topics[0].Partitions = lag.Pack(partitions...)
}

func nobody(string) bool { return false }

func (h *History) add(at time.Duration, groups ...lag.GroupReport) {
	h.Add(&lag.Report{Up: true, ClusterID: "c", Groups: groups}, origin.Add(at), nobody)
}

// restoreFrom takes up another history by way of JSON, in a process whose monotonic clock may be another.
func (h *History) restoreFrom(t *testing.T, old *History, savedAt, now lag.Moment) {
	stored := struct {
		Saved
		Incidents []*Incident
		Groups    map[string][]byte
	}{old.Save(savedAt), old.Incidents(), map[string][]byte{}}
	for name := range old.groups {
		stored.Groups[name] = old.SaveGroup(name, savedAt)
	}
	text, err := json.Marshal(stored)
	require.NoError(t, err)
	stored.Saved, stored.Incidents, stored.Groups = Saved{}, nil, nil
	require.NoError(t, json.Unmarshal(text, &stored))
	h.Restore("c", stored.Saved, stored.Incidents, maps.All(stored.Groups), now)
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
			h.add(now, reported("g", unread, float64(now/interval%2*10)))
		}
	}
	points := h.Points("g", origin.Add(end), day)
	assert.Equal(t, origin.Wall.Add(day), points[0].At)
	assert.InDelta(t, 5, points[0].Values[ConsumeRate].Or(0), 0.001)
	assert.False(t, points[0].Values[TimeLag].IsKnown())
	assert.False(t, points[len(points)-1].Values[Lag].IsKnown(), "a partial sum would read as a recovery")
	var peaks, gaps []time.Duration
	for _, p := range points {
		if p.Values[Lag].Or(0) == 5001 {
			peaks = append(peaks, p.At.Sub(origin.Wall))
		}
		if p.AfterGap {
			gaps = append(gaps, p.At.Sub(origin.Wall))
		}
	}
	assert.Equal(t, []time.Duration{27 * time.Hour}, peaks)
	assert.Equal(t, []time.Duration{pauseAt + time.Hour}, gaps)

	hour := h.Points("g", origin.Add(end), time.Hour)
	assert.Equal(t, origin.Wall.Add(end-time.Hour), hour[0].At)
	assert.False(t, slices.ContainsFunc(hour, func(p Point) bool { return p.Until.Sub(p.At) > time.Minute }))
}

func TestALagThatOnlyRisesNeverFallsAndEndsAtItsValue(t *testing.T) {
	for _, every := range []time.Duration{time.Second, interval, 47 * time.Second, 5 * time.Minute} {
		random, h := rand.New(rand.NewPCG(1, uint64(every))), New(every)
		now, unread := origin.Add(1234*time.Second), int64(0)
		for scrape := range 12_000 {
			now, unread = now.Add(every+time.Duration(random.IntN(200))*time.Millisecond), unread+random.Int64N(900)
			if scrape%2500 == 2499 {
				next, then := New(every), lag.Moment{Wall: now.Wall}
				next.restoreFrom(t, h, now, then)
				h, now = next, then.Add(time.Second)
			}
			h.Add(&lag.Report{ClusterID: "c", Groups: []lag.GroupReport{reported("g", lag.Known(unread), 0)}}, now, nobody)
			if scrape%97 != 0 {
				continue
			}
			for _, span := range []time.Duration{time.Hour, day, week} {
				points, highest := h.Points("g", now, span), 0.0
				for i, p := range points {
					if value, known := p.Values[Lag].Get(); known && value < highest || i > 0 && !p.At.After(points[i-1].Until) {
						require.Failf(t, "it falls or overlaps", "every %s, scrape %d, over %s: %v after %v", every, scrape, span, p, points[i-1])
					}
					highest = max(highest, p.Values[Lag].Or(0))
				}
				require.Equal(t, lag.Known(float64(unread+1)), points[len(points)-1].Values[Lag])
				require.False(t, points[0].At.After(now.Wall.Add(every+time.Second-min(span, time.Duration(scrape)*every))), "every %s, scrape %d: %s is not covered", every, scrape, span)
			}
		}
	}
}

func TestTheWeekSurvivesARestartHoweverLateTheStoreLoads(t *testing.T) {
	const every, stopped, back = 5 * time.Minute, 9 * day, 9*day + 3*time.Hour
	old := New(every)
	for now := time.Duration(0); now < stopped; now += every {
		g := reported("g", lag.Known(int64(now/time.Hour)), 2.5)
		g.WatchedTime, g.LateTime, g.Outlook.PagesAt = now, now/4, lag.Known(4*time.Minute)
		old.add(now, g, reported("filtered", lag.Known[int64](6), 0))
	}
	for _, loadedAfter := range []time.Duration{0, 2 * time.Hour} {
		h, end := New(every), origin.Add(back+3*time.Hour)
		for now := back; now <= end.Monotonic; now += every {
			if now == back+loadedAfter {
				h.restoreFrom(t, old, origin.Add(stopped), origin.Add(now))
			}
			h.Add(&lag.Report{Up: true, ClusterID: "c", Groups: []lag.GroupReport{reported("g", lag.Known[int64](999), 0)}}, origin.Add(now), func(string) bool { return true })
		}
		points := h.Points("g", end, week)
		assert.Equal(t, end.Wall.Add(-week), points[0].At)
		for _, p := range points {
			if hour := p.At.Sub(origin.Wall); hour < stopped {
				require.Equal(t, []float64{float64(hour/time.Hour + 1), 240, 2.5}, []float64{p.Values[Lag].Or(0), p.Values[PagesAt].Or(0), p.Values[ConsumeRate].Or(0)})
			} else {
				require.Equal(t, lag.Known(1000.0), p.Values[Lag])
				require.Equal(t, hour == back, p.AfterGap)
			}
		}
		assert.Equal(t, lag.Known(7.0), h.Points("filtered", end, week)[0].Values[Lag])
		assert.Equal(t, Figures{Watched: week, Late: week / 4}, h.Figures("g", origin.Wall.Add(2*day+time.Hour)))
		assert.Equal(t, Coverage{From: origin.Wall, To: end.Wall, Gaps: []Gap{{origin.Wall.Add(stopped - every), origin.Wall.Add(back)}}}, h.Coverage())
	}
}

func TestDamagedBytesAndAClockThatWasSetBackDoNoHarm(t *testing.T) {
	old, random := New(interval), rand.New(rand.NewPCG(2, 2))
	for now := time.Duration(0); now < day; now += 10 * time.Minute {
		old.add(now, reported("g", lag.Known(int64(now/time.Hour)), 1))
	}
	packed, saved := old.SaveGroup("g", origin.Add(day)), old.Save(origin.Add(day))
	for range 300 {
		damaged, h := slices.Clone(packed[:1+random.IntN(len(packed))]), New(interval)
		damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		h.Restore("c", saved, []*Incident{nil, {}}, maps.All(map[string][]byte{"g": damaged}), origin.Add(day))
		h.add(day+time.Hour, reported("g", lag.Known[int64](1), 1))
		require.NotEmpty(t, h.Points("g", origin.Add(day+time.Hour), week))
	}

	h := New(interval)
	h.restoreFrom(t, old, origin.Add(day), origin.Add(5*time.Hour))
	points := h.Points("g", origin.Add(5*time.Hour), week)
	require.Len(t, points, 6)
	assert.Equal(t, lag.Known(5.0), points[4].Values[Lag])
}

func TestCodesRiseWithTheirValuesAndKeepTheLeadingDigits(t *testing.T) {
	for _, f := range []format{coarseFormats[TimeLag], coarseFormats[Lag], scrapeFormats[Lag], rateFormat} {
		for value, before := 1/f.units, int32(0); value < 1e18/f.units; value *= 1.013 {
			code := f.encode(value, false)
			require.GreaterOrEqual(t, code, before)
			require.InDelta(t, value, f.decode(code).Or(-1), max(1/f.units, value*10/float64(f.limit)))
			before = code
		}
		assert.Equal(t, lag.Known(0.0), f.decode(f.encode(0, false)))
		assert.False(t, f.decode(f.encode(math.NaN(), false)).IsKnown())
	}
	assert.Equal(t, lag.Known(1000.0), rateFormat.decode(rateFormat.encode(999.7, true)))
}

func TestAStripIsAQueue(t *testing.T) {
	var (
		random = rand.New(rand.NewPCG(3, 3))
		s      strip
		want   []codes
		c      codes
	)
	for i := range 5000 {
		if random.IntN(1+i/500%2*200) == 0 {
			c[random.IntN(len(c))] = random.Int32()
		}
		s.push(c)
		if want = append(want, c); random.IntN(50) == 0 {
			want = want[len(want)-random.IntN(len(want)+1):]
			s.keep(len(want))
			require.True(t, slices.Equal(want, slices.Collect(s.all())))
		}
	}
}

// busy has traffic by the hour of the day, and a lag that is never the same twice.
func busy(random *rand.Rand, name string, now time.Duration) (lag.GroupReport, lag.TopicReport) {
	rate := 500 + 400*math.Sin(now.Hours()/24*2*math.Pi) + 20*random.Float64()
	g := reported(name, lag.Known(random.Int64N(2000)), rate+5*random.Float64())
	changeEach(g, func(p *lag.PartitionLag) { p.TimeLag = lag.Known(time.Duration(random.Int64N(4e9))) })
	g.WatchedTime, g.Outlook = now, lag.Outlook{UsualWait: lag.Known(time.Duration(3e9 + random.Int64N(1e9))), PagesAt: lag.Known(4 * time.Minute)}
	return g, lag.TopicReport{Name: "orders", ProduceRate: lag.Known(rate)}
}

func TestAGroupTakesLittleRoomAndAScrapeNoNewMemory(t *testing.T) {
	const groups, end = 100, Kept + day
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, c := range []struct {
		busy           bool
		memory, stored int
	}{{false, 1800, 250}, {true, 4096, 1400}} {
		report := &lag.Report{Up: true, Groups: make([]lag.GroupReport, groups)}
		random, before, h := rand.New(rand.NewPCG(4, 4)), heap(), New(interval)
		for now, step := time.Duration(0), time.Hour; now <= end; now += step {
			g, topic := busy(random, "", now)
			if !c.busy {
				g, topic = reported("", lag.Known[int64](0), 0), lag.TopicReport{}
			}
			for i := range report.Groups {
				report.Groups[i], report.Topics = g, []lag.TopicReport{topic}
				report.Groups[i].Name = strconv.Itoa(i)
			}
			if h.Add(report, origin.Add(now), nobody); end-now <= 2*time.Hour {
				step = interval
			} else if end-now <= 2*day {
				step = 5 * time.Minute
			}
		}
		now := origin.Add(end)
		assert.Zero(t, testing.AllocsPerRun(100, func() { now = now.Add(interval); h.Add(report, now, nobody) }))
		memory, stored := int(heap()-before)/groups, len(h.SaveGroup("0", now))
		runtime.KeepAlive(report)
		t.Logf("busy: %t; %d bytes in memory, and %d stored", c.busy, memory, stored)
		assert.Less(t, memory, c.memory)
		assert.Less(t, stored, c.stored)
	}
}

func TestGroupsThatComeAndGoAreForgotten(t *testing.T) {
	h := New(interval)
	for scrape := range 100 {
		h.add(time.Duration(scrape)*interval, reported(fmt.Sprint("job-", scrape), lag.Known[int64](1), 1))
	}
	assert.Len(t, h.groups, 1)
	assert.Len(t, h.Points("job-99", origin.Add(99*interval), week), 1, "a group has no points from before it came")

	h.Add(&lag.Report{ClusterID: "another"}, origin.Add(time.Hour), func(string) bool { return true })
	assert.Empty(t, h.groups)
}

func TestATopicThatWasLeftCountsOnlyIfNoOtherIsRead(t *testing.T) {
	g := reported("g", lag.Known[int64](99), 0)
	changeEach(g, func(p *lag.PartitionLag) { p.Status = lag.Unsubscribed })
	assert.Equal(t, 100.0, sampleOf(&g, nil)[Lag])
	g.Topics = append(g.Topics, reported("g", lag.Known[int64](4), 0).Topics...)
	assert.Equal(t, 5.0, sampleOf(&g, nil)[Lag])
}

// Every later release must read these bytes as this one does.
func TestTheStoredFormatOpens(t *testing.T) {
	var stored struct {
		History   Saved
		Incidents []*Incident
		Groups    map[string][]byte
	}
	require.NoError(t, json.Unmarshal([]byte(`{
		"history": {"from": "2026-03-01T00:00:00Z", "to": "2026-03-01T02:45:00Z",
			"hours": [[1772323200000, 1772325900000], [1772326800000, 1772329500000], [1772330400000, 1772333100000]]},
		"incidents": [{"id": "e7c6cddb5b53", "of": "group", "group": "g", "kind": "stuck", "cause": "all_hung", "summary": "It hangs.", "action": "Look.",
			"began": "2026-03-01T01:56:00Z", "since": "2026-03-01T02:00:00Z", "closed": null, "pages": [{"from": "2026-03-01T02:00:00Z", "to": null}],
			"steps": [{"at": "2026-03-01T02:00:00Z", "kind": "stuck", "severity": 2, "cause": "all_hung", "summary": "It hangs.", "action": "Look."}]}],
		"groups": {"g": "6lKQopyaDQLCwALYmgHIM4JLgPCO65RnAAAAAAAAPyAEZuoRgksJgALCrAI="}}`), &stored))
	h, now := New(interval), origin.Add(3*time.Hour)
	h.Restore("c", stored.History, stored.Incidents, maps.All(stored.Groups), now)

	assert.Equal(t, Point{At: minute(120), Until: minute(165), AfterGap: true, Values: [measures]lag.Maybe[float64]{
		lag.Known(1.5), lag.Known(123400.0), lag.Known(5.0), lag.Known(240.0), lag.Known(30.0), lag.Known(29.5),
	}}, h.Points("g", now, week)[2])
	assert.Equal(t, Figures{165 * time.Minute, 55 * time.Minute, lag.Known(30.0), lag.Known(Capacity{80, minute(30).Unix()})}, h.Figures("g", origin.Wall))
	assert.Equal(t, ID(OfGroup, "g", minute(120)), h.Incidents()[0].ID)
	assert.True(t, h.Incidents()[0].IsPaging())
}
