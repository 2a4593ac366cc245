package age

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

var effort = flag.Int("effort", 1, "multiplies the number of seeds that each property is tried on")

// coldRounds bounds the search for one commit in a log of up to a week that was never seen before.
const coldRounds = 18

func pastLog(r *rand.Rand, draw shape) *broker {
	to := today - logUniform(r, 1, day)
	return brokerOf(draw(r, to-logUniform(r, minute, 7*day), to))
}

func TestFirstScrapeAgreesWithALinearScan(t *testing.T) {
	forEachShape(t, 100, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(pastLog(r, draw))
		w.withoutMax = r.IntN(3) == 0
		q := w.someQuestion(r, today)
		require.LessOrEqual(t, w.scrape(today, allRounds, q), coldRounds)
		w.requireSettled(t, q)
	})
}

func TestLookupsSentTogetherAgreeWithALinearScan(t *testing.T) {
	forEachShape(t, 30, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(pastLog(r, draw))
		w.withoutMax, w.lanes = r.IntN(3) == 0, 2
		questions := make([]Question, 2+r.IntN(8))
		for i := range questions {
			questions[i] = w.someQuestion(r, today)
		}
		w.scrape(today, coldRounds*len(questions), questions...)
		for _, q := range questions {
			w.requireSettled(t, q)
		}
	})
}

func TestSearchOutOfBudgetIsNeverWrongAndGoesOnNextScrape(t *testing.T) {
	forEachShape(t, 30, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(pastLog(r, draw))
		w.withoutMax = r.IntN(3) == 0
		questions := make([]Question, 1+r.IntN(8))
		for i := range questions {
			questions[i] = w.someQuestion(r, today)
		}
		// A scrape may spend its first lookup on the delay target, which has moved on since the last.
		rounds, total := 2+r.IntN(5), 0
		for now, lookups := today, rounds; lookups == rounds; now += 15 * second {
			lookups = w.scrape(now, rounds, questions...)
			total += lookups - 1
			require.LessOrEqual(t, total, coldRounds*len(questions))
			for _, q := range questions {
				w.requireSound(t, q)
			}
		}
		for _, q := range questions {
			w.requireSettled(t, q)
		}
	})
}

func TestTwoLookupsTellEveryGroupsSideOfTheTarget(t *testing.T) {
	forEachShape(t, 30, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(brokerOf(draw(r, today-5*minute, today)))
		questions := make([]Question, 10)
		for i := range questions {
			questions[i] = Question{Offset: w.someQuestion(r, today).Offset, DelayTarget: time.Minute}
		}
		w.scrape(today, 2, questions...)
		for _, q := range questions {
			w.requireSound(t, q)
			wait, _ := w.Wait(q)
			require.True(t, wait.IsKnown(), "%+v has waited %v", q, w.truth(q))
		}
	})
}

func TestOneLookupAnswersAllHealthyGroups(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	w := watch(brokerOf(scatter(r, 10_000, today-minute, today+4*minute)))
	for now := today; now < today+4*minute; now += 15 * second {
		var questions []Question
		for range 20 {
			questions = append(questions, w.trailing(now, r.Int64N(9*second), time.Minute)...)
		}
		require.Equal(t, 1, w.scrape(now, allRounds, questions...))
		for _, q := range questions {
			w.requireSettled(t, q)
		}
	}
}

func TestEndsBetweenScrapesAnswerHealthyGroupsWithNoLookups(t *testing.T) {
	forEachShape(t, 10, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(brokerOf(draw(r, today+1, today+5*minute)))
		w.twice = true
		for now := today; now < today+5*minute; now += 15 * second {
			questions := w.trailing(now, logUniform(r, 10, 15*second), time.Minute)
			require.Zero(t, w.scrape(now, allRounds, questions...))
			for _, q := range questions {
				w.requireSettled(t, q)
			}
		}
	})
}

func TestAnswersInsideCompressedBatchesSettle(t *testing.T) {
	forEachShape(t, 40, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(pastLog(r, draw))
		w.batch = 2 + r.Int64N(50)
		for i := range w.records { // a batch arrives when its last record has been stamped
			w.records[i].arrived = w.records[min(int64(i)/w.batch*w.batch+w.batch, int64(len(w.records)))-1].stamp
		}
		q := w.someQuestion(r, today)
		require.Less(t, w.scrape(today, allRounds, q), allRounds)
		wait, settled := w.Wait(q)
		require.True(t, settled)
		got, _ := wait.Get()
		sinceFirst := milliseconds(today - w.records[q.Offset/w.batch*w.batch].stamp)
		require.GreaterOrEqual(t, got, w.truth(q)-lag.Tolerance(q.DelayTarget, w.truth(q)))
		require.LessOrEqual(t, got, sinceFirst+lag.Tolerance(q.DelayTarget, sinceFirst))
		require.Zero(t, w.scrape(today+15*second, allRounds, q))
	})
}

func TestABrokerThatDoesNotSearchByTimeIsNotBelieved(t *testing.T) {
	w := watch(brokerOf(scatter(rand.New(rand.NewPCG(1, 0)), 100, today-hour, today-30*minute)))
	w.see(today)
	q := Question{Offset: 50, DelayTarget: time.Minute}
	search := w.Search([]Question{q})
	for sent := 0; !search.Done(); sent++ {
		require.Less(t, sent, 3)
		search.Learn(search.Next(1)[0], lag.Known(lag.Hit{Offset: 0, At: w.records[0].stamp}))
	}
	wait, _ := w.Wait(q)
	require.False(t, wait.IsKnown())
}

func TestTimestampsThatCannotBeTrueAreNone(t *testing.T) {
	forEachShape(t, 20, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(brokerOf(draw(r, today-minute, today)))
		w.withoutMax = r.IntN(2) == 0
		until, divisor := today-r.Int64N(2)*30*second, []int64{1000, today * 2}[r.IntN(2)] // in seconds, or 0
		w.restamp(func(arrived int64) int64 {
			if arrived <= until {
				return arrived / divisor
			}
			return arrived
		})
		q := Question{Offset: w.someQuestion(r, today).Offset, DelayTarget: time.Minute}
		for now := today; now < today+5*minute; now += 15 * second {
			require.Less(t, w.scrape(now, allRounds, q), allRounds)
			w.requireSound(t, q)
		}
		wait, _ := w.Wait(q)
		require.True(t, wait.IsKnown())
	})
}

func TestMovingCommitsAgreeWithALinearScan(t *testing.T) {
	forEachShape(t, 12, func(t *testing.T, r *rand.Rand, draw shape) {
		interval := []int64{second, 15 * second, 15 * second, 2 * minute}[r.IntN(4)]
		to := today + 60*interval
		w := watch(brokerOf(draw(r, today-logUniform(r, second, 200*interval), to)))
		w.withoutMax, w.twice, w.lanes = r.IntN(3) == 0, r.IntN(2) == 0, r.IntN(3)
		target, delays := someTarget(r), make([]int64, 1+r.IntN(3))
		for i := range delays {
			delays[i] = logUniform(r, 100, 100*interval)
		}
		lookups, asked := 0, 0
		for now := today; now < to+5*interval; now += interval + r.Int64N(50) {
			if r.IntN(10) == 0 {
				continue // a failed scrape
			}
			var questions []Question
			for _, delay := range delays {
				questions = append(questions, w.trailing(now, delay, target)...)
			}
			lookups += w.scrape(now, coldRounds*len(questions), questions...)
			asked += len(questions)
			for _, q := range questions {
				w.requireSettled(t, q)
			}
		}
		require.LessOrEqual(t, lookups, coldRounds*len(delays)+7*asked)
	})
}

func TestStuckCommitCostsNoFurtherLookups(t *testing.T) {
	forEachShape(t, 6, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(brokerOf(append(draw(r, today-logUniform(r, minute, 7*day), today), draw(r, today, today+day)...)))
		if r.IntN(2) == 0 {
			w.scrape(today-minute, allRounds)
		}
		q := w.someQuestion(r, today)
		w.scrape(today, allRounds, q)
		for now := today; now < today+day; now += logUniform(r, 15*second, hour) {
			require.Zero(t, w.scrape(now, allRounds, q))
			w.requireSettled(t, q)
		}
	})
}

func TestRetentionBehindAStuckCommitCostsNoLookups(t *testing.T) {
	forEachShape(t, 20, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(pastLog(r, draw))
		q := w.someQuestion(r, today)
		w.scrape(today, allRounds, q)
		// Any closer, and retention takes the record that bounds the commit from below.
		older := w.end(w.records[q.Offset].arrived - lag.Tolerance(q.DelayTarget, w.truth(q)).Milliseconds() - 1)
		for now := today; w.start < older; now += minute {
			w.start += (older - w.start + 1) / 2
			require.Zero(t, w.scrape(now, allRounds, q))
			w.requireSettled(t, q)
		}
	})
}

func TestFalseNoneAfterDeleteRecords(t *testing.T) {
	forEachShape(t, 100, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(pastLog(r, draw))
		if r.IntN(2) == 0 {
			w.scrape(today-1, allRounds, w.someQuestion(r, today))
		}
		w.deleteSegments(1 + r.Int64N(w.end(today)-1))
		q := w.someQuestion(r, today)
		if r.IntN(2) == 0 {
			q.Offset = w.start
		}
		require.LessOrEqual(t, w.scrape(today, allRounds, q), coldRounds+2)
		w.requireSettled(t, q)
	})
}

func TestFalseNoneWithoutMaxTimestampIsNeverWrongAndHealsAfterTheSweep(t *testing.T) {
	forEachShape(t, 60, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(pastLog(r, draw))
		w.withoutMax = true
		w.deleteSegments(1 + r.Int64N(w.end(today)-1))
		q := w.someQuestion(r, today)
		w.scrape(today, allRounds, q)
		w.requireSound(t, q)

		w.unswept = unstamped
		w.scrape(today+5*minute, allRounds, q)
		w.requireSettled(t, q)
	})
}

func TestPurgingRightBehindTheCommit(t *testing.T) {
	forEachShape(t, 12, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(brokerOf(draw(r, today-10*minute, today+10*minute)))
		target, delay := someTarget(r), logUniform(r, second, 5*minute)
		for now := today; now < today+11*minute; now += 15 * second {
			if read := w.end(now - delay); read > 0 && r.IntN(2) == 0 {
				w.deleteSegments(read)
			}
			for _, q := range w.trailing(now, delay, target) {
				w.scrape(now, allRounds, q)
				w.requireSettled(t, q)
			}
			w.scrape(now, 0, w.trailing(now, delay, target)...)
		}
	})
}

// The scrapes are close enough together for the default tolerance, so the sightings alone must do.
func TestWhatTheReceiverSawWinsOverTimestamps(t *testing.T) {
	for name, stamp := range map[string]func(arrived int64) int64{
		"no timestamps": func(int64) int64 { return unstamped },
		"replayed":      func(arrived int64) int64 { return arrived - 30*day },
		"future-dated":  func(arrived int64) int64 { return arrived + hour },
		"mixed":         func(arrived int64) int64 { return []int64{unstamped, arrived - 30*day, arrived + hour}[arrived%3] },
	} {
		t.Run(name, func(t *testing.T) {
			forEachShape(t, 5, func(t *testing.T, r *rand.Rand, draw shape) {
				w := watch(brokerOf(append(scatter(r, r.IntN(3), today-day, today-hour), draw(r, today+1, today+10*minute)...)))
				w.restamp(func(arrived int64) int64 {
					if arrived < today {
						return arrived
					}
					return stamp(arrived)
				})
				delay := logUniform(r, second, 4*minute)
				for now := today; now < today+15*minute; now += 15 * second {
					questions := w.trailing(now, delay, time.Minute)
					require.LessOrEqual(t, w.scrape(now, allRounds, questions...), 3)
					for _, q := range questions {
						w.requireSettled(t, q)
					}
				}
			})
		})
	}
}

func TestWrongTimestampsCannotLeaveAWideWindow(t *testing.T) {
	forEachShape(t, 100, func(t *testing.T, r *rand.Rand, draw shape) {
		gap := logUniform(r, 5*second, hour)
		w := watch(brokerOf(draw(r, today+1, today+gap)))
		skew := logUniform(r, 1, 30*day) * int64(1-2*r.IntN(2))
		w.restamp(func(arrived int64) int64 { return arrived + skew })
		w.scrape(today, allRounds)
		w.scrape(today+gap, allRounds)
		now := today + gap + logUniform(r, 1, hour)
		q := w.someQuestion(r, now)
		require.LessOrEqual(t, w.scrape(now, allRounds, q), coldRounds)
		if wait, _ := w.Wait(q); wait.IsKnown() {
			got, _ := wait.Get()
			require.GreaterOrEqual(t, got, milliseconds(now-today-gap))
			require.LessOrEqual(t, got, milliseconds(now-today))
		}
	})
}

func TestUnusableTimestampsFromBeforeTheFirstScrapeGiveOnlyALowerBound(t *testing.T) {
	for name, stamp := range map[string]int64{"no timestamps": unstamped, "future-dated": today + day} {
		t.Run(name, func(t *testing.T) {
			w := watch(&broker{records: []record{{today - hour, stamp}, {today - hour, stamp}}, unswept: unstamped})
			q := Question{Offset: 0, DelayTarget: time.Minute}
			require.LessOrEqual(t, w.scrape(today, allRounds, q), 4)
			wait, settled := w.Wait(q)
			require.False(t, wait.IsKnown() || settled)

			w.scrape(today+2*minute, allRounds, q)
			wait, settled = w.Wait(q)
			require.Equal(t, lag.Known(2*time.Minute), wait)
			require.False(t, settled)
		})
	}
}

func TestSearchEndsWhateverTheBrokerAnswers(t *testing.T) {
	forEachShape(t, 40, func(t *testing.T, r *rand.Rand, draw shape) {
		w := watch(pastLog(r, draw))
		for now := today; now < today+minute; now += 15 * second {
			q := w.someQuestion(r, now)
			w.scrape(now, 0, q)
			search := w.Search([]Question{q})
			for range allRounds {
				lookups := search.Next(1)
				if len(lookups) == 0 {
					break
				}
				lookup := lookups[0]
				require.GreaterOrEqual(t, lookup.At, int64(0), "a negative time means something else to Kafka")
				var answer lag.Maybe[lag.Hit]
				if r.IntN(3) > 0 {
					answer = lag.Known(lag.Hit{Offset: r.Int64N(w.end(now) + 5), At: lookup.At + logUniform(r, 1, 100*day) - 5})
				}
				search.Learn(lookup, answer)
			}
			wait, _ := w.Wait(q)
			got, _ := wait.Get()
			require.GreaterOrEqual(t, got, time.Duration(0))
		}
	})
}

func TestAChangeOfTrafficCostsFewLookups(t *testing.T) {
	var arrivals []int64
	for at := today - 2*hour; at < today; at += second {
		if at > today-2*minute || (today-at)%minute == 0 {
			arrivals = append(arrivals, at)
		}
	}
	for offset := range int64(100) {
		w, q := watch(brokerOf(arrivals)), Question{Offset: offset, DelayTarget: time.Minute}
		require.LessOrEqual(t, w.scrape(today, allRounds, q), 6, "offset %d", offset)
		w.requireSettled(t, q)
	}
}
