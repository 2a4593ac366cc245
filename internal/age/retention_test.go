package age

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const week = 7 * 24 * time.Hour

// stampAge follows a scrape, and returns the record's age by its timestamp, and how many more lookups that took.
func (w *watcher) stampAge(t *testing.T, q Question) (age time.Duration, lookups int) {
	t.Helper()
	q.Retention = week
	for search := w.Search([]Question{q}); !search.Done(); lookups++ {
		require.Less(t, lookups, allRounds)
		lookup := search.Next(1)[0]
		require.GreaterOrEqual(t, lookup.At, int64(0))
		search.Learn(lookup, w.answer(lookup, w.at))
	}
	age, known := first(w.StampAge(q, lag.Maybe[time.Duration]{})).Get()
	require.True(t, known)
	return age, lookups
}

func TestStampAgeAgreesWithALinearScan(t *testing.T) {
	forEachShape(t, 60, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(brokerOf(draw(r, today-logUniform(r, minute, 6*day), today)))
		back := r.Int64N(2) * (7*day - logUniform(r, 1, 7*day))
		w.restamp(func(arrived int64) int64 { return arrived - back })
		if r.IntN(2) == 0 {
			w.scrape(today-r.Int64N(day)-1, allRounds)
		}
		if r.IntN(4) == 0 {
			w.deleteSegments(1 + r.Int64N(int64(len(w.records))-1))
		}
		q := w.someQuestion(r, today)
		w.scrape(today, allRounds, q)
		got, _ := w.stampAge(t, q)
		truth := milliseconds(today - w.records[q.Offset].stamp)
		tolerance := 1.1 * (lag.Tolerance(q.DelayTarget, 0) + max(week-truth, 0)/headroomResolution).Seconds()
		require.InDelta(t, min(truth, week).Seconds(), min(got, week).Seconds(), tolerance)

		w.scrape(today+15*second, allRounds, q)
		_, lookups := w.stampAge(t, q)
		require.LessOrEqual(t, lookups, 2, "for a commit that has not moved")
	})
}

func TestPromptConsumersCostOneLookupForTheirStampAge(t *testing.T) {
	w := watch(brokerOf(scatter(rand.New(rand.NewPCG(1, 0)), 50_000, today+1, today+12*hour)))
	w.twice = true
	total := 0
	for now := today; now < today+12*hour; now += 15 * second {
		questions := w.trailing(now, 2*second, time.Minute)
		total += w.scrape(now, allRounds, questions...)
		for _, q := range questions {
			age, lookups := w.stampAge(t, q)
			require.LessOrEqual(t, age, 10*time.Second)
			total += lookups
		}
	}
	require.Equal(t, 1, total)
}

func first(age lag.Maybe[time.Duration], _ bool) lag.Maybe[time.Duration] { return age }
