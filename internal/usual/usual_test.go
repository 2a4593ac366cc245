package usual

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const aDay = 24 * time.Hour

// monday is two weeks before Europe's clocks go forward.
var monday = time.Date(2026, 3, 16, 0, 0, 0, 0, time.UTC)

// A worker is prompt from one time to another, and pauses in between.
type worker struct {
	History
	now time.Time
}

func (w *worker) workUntil(at time.Time) {
	for ; w.now.Before(at); w.now = w.now.Add(time.Minute) {
		w.Add(w.now, 0, 0)
	}
}

// pause reports whether the wait was longer than allowed, as a caller would find it.
func (w *worker) pause(length time.Duration, signs Signs) (alarm bool) {
	if alarm = length > max(w.allowed(), 4*time.Minute); alarm {
		signs |= Alarm
	}
	w.now = w.now.Add(length)
	w.Add(w.now, length, signs)
	return alarm
}

func (w *worker) allowed() time.Duration { return w.Allow(w.now, w.now, 6*time.Hour).Allowed() }

func TestOfficeHoursAreLearnedInAWeekAndOutlastDaylightSavingTime(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	at := func(day, hour int) time.Time { return time.Date(2026, 3, 16+day, hour, 0, 0, 0, berlin) }
	w := worker{now: at(0, 8)}
	var alarms []int
	for day := 0; day < 35; day++ {
		w.workUntil(at(day, 10))
		assert.Zero(t, w.allowed(), "at 10:00 on day %d", day)
		w.workUntil(at(day, 18))
		evening := day
		if day%7 == 4 {
			day += 2
		}
		if w.pause(at(day+1, 8).Sub(w.now), 0) {
			alarms = append(alarms, evening)
		}
	}
	assert.Equal(t, []int{0, 4}, alarms, "the first night, and the first weekend")
}

func TestAJobMayBeLateButNotMissARun(t *testing.T) {
	for period, want := range map[time.Duration]time.Duration{
		5 * time.Minute: 10 * time.Minute, time.Hour: 2 * time.Hour, aDay: 25*time.Hour + 30*time.Minute, 7 * aDay: 169*time.Hour + 30*time.Minute,
	} {
		w := worker{now: monday}
		w.pause(period, 0)
		assert.True(t, w.Allow(w.now, w.now, 0).Guessed, period)
		for range 8 {
			require.False(t, w.pause(period, 0), period)
		}
		assert.Equal(t, Allowance{Period: period, Usual: period, AnyTime: want}, withoutClock(w.Allow(w.now, w.now, 0)))
		assert.Equal(t, want, w.allowed())
	}
}

func TestAMissedRunOnTheSecondDayExcusesNoOther(t *testing.T) {
	w := worker{now: monday}
	for _, hours := range []int{6, 6, 6, 6, 12, 6, 12} {
		assert.Equal(t, hours == 12 || w.now.Equal(monday), w.pause(time.Duration(hours)*time.Hour, 0))
	}
}

func withoutClock(a Allowance) Allowance {
	a.ByClock = 0
	return a
}

func TestOneOutageExcusesNoOther(t *testing.T) {
	for _, outage := range []time.Duration{10 * time.Minute, 70 * time.Minute, 5 * time.Hour} {
		w := worker{now: monday}
		w.workUntil(monday.Add(10 * time.Minute))
		require.True(t, w.pause(outage, Explained))
		for end := monday.Add(6 * aDay); w.now.Before(end); w.workUntil(w.now.Add(7 * time.Minute)) {
			require.Zero(t, w.allowed(), "%v after an outage of %v", w.now.Sub(monday), outage)
		}
	}
}

func TestABriefWaitIsAPrecedentOnceItHasBeenSeenTwice(t *testing.T) {
	w := worker{now: monday}
	for _, at := range []time.Duration{3 * time.Hour, 9 * time.Hour} {
		w.workUntil(monday.Add(at))
		require.True(t, w.pause(8*time.Minute, 0))
	}
	w.workUntil(monday.Add(20 * time.Hour))
	assert.Zero(t, w.allowed(), "nothing explains them, so they wait a day")
	w.workUntil(monday.Add(40 * time.Hour))
	assert.Equal(t, 13*time.Minute, w.allowed())
	w.workUntil(monday.Add(23 * aDay))
	assert.Zero(t, w.allowed())
	assert.Empty(t, w.waits)
}

func TestANightlyPauseExcusesNoOtherHour(t *testing.T) {
	w := worker{now: monday}
	for day := range 7 {
		w.workUntil(monday.AddDate(0, 0, day).Add(2 * time.Hour))
		require.Equal(t, day < 2, w.pause(10*time.Minute, 0), "day %d", day)
	}
	w.workUntil(monday.Add(6*aDay + 14*time.Hour))
	assert.Zero(t, w.allowed())
}

func TestAHistoryIsBoundedAndItsTextLosesNothing(t *testing.T) {
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 0))
		var h History
		now := monday
		for i := range 20_000 {
			length := time.Duration(r.Int64N(int64(time.Hour) >> r.IntN(8)))
			switch now = now.Add(time.Duration(r.Int64N(int64(10*time.Minute) << (seed % 3)))); r.IntN(500) {
			case 0:
				length = time.Duration(r.Int64N(int64(100 * aDay)))
			case 1:
				now = now.Add(-time.Hour)
			case 2:
				now = now.Add(5 * time.Hour)
				h.Shift(5 * time.Hour)
			}
			if r.IntN(3) == 0 {
				h.Away()
			}
			h.Add(now, length, Signs(r.IntN(8)))
			require.LessOrEqual(t, h.waits.count(), memory/slot+1)
			require.LessOrEqual(t, len(h.shifts), 2*memory/slot)
			if i%500 == 0 {
				text, err := h.MarshalText()
				require.NoError(t, err)
				var read History
				require.NoError(t, read.UnmarshalText(text))
				whole := h.Clone()
				require.Equal(t, whole.Allow(now, now, 0), read.Allow(now, now, 0))
				require.Equal(t, whole.waits.all(), read.waits.all())
			}
		}
	}
}

func FuzzText(f *testing.F) {
	var h History
	h.Add(monday, time.Hour, Alarm)
	h.Add(monday.Add(aDay), time.Hour, 0)
	text, _ := h.MarshalText()
	f.Add(text)
	f.Add(text[:12])
	f.Fuzz(func(_ *testing.T, text []byte) {
		var h History
		if h.UnmarshalText(text) == nil {
			h.Allow(monday, monday, 0)
			h.Add(monday.Add(2*aDay), time.Hour, 0)
			h.Allow(monday.Add(2*aDay), monday.Add(2*aDay), 0)
		}
	})
}
