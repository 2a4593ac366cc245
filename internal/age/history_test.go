package age

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestHistoryStaysBounded(t *testing.T) {
	const span = 2 * day
	for name, c := range map[string]struct {
		delays           []int64
		sightings, marks int
	}{
		"healthy":        {[]int64{5 * second}, 30, 10},
		"stuck and slow": {[]int64{5 * second, hour, span}, 200, 50},
	} {
		t.Run(name, func(t *testing.T) {
			w := watch(brokerOf(scatter(rand.New(rand.NewPCG(1, 0)), 20_000, today, today+span)))
			for now := today; now < today+span; now += minute {
				var questions []Question
				for _, delay := range c.delays {
					questions = append(questions, w.trailing(now, delay, time.Minute)...)
				}
				w.scrape(now, allRounds, questions...)
				require.LessOrEqual(t, len(w.sightings), c.sightings)
				require.LessOrEqual(t, len(w.stamps.marks), c.marks)
			}
		})
	}
}

func TestRecreatedTopicIsForgotten(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for name, c := range map[string]struct {
		recreated bool
		records   int
	}{"new id": {true, 200}, "end went back": {false, 20}} {
		t.Run(name, func(t *testing.T) {
			w := watch(brokerOf(scatter(r, 100, today-hour-second, today-hour)))
			q := Question{Offset: 5, DelayTarget: time.Minute}
			w.scrape(today, allRounds, q)
			w.requireSettled(t, q)

			if w.broker = brokerOf(scatter(r, c.records, today+second, today+2*second)); c.recreated {
				w.log = lag.Log{Generation: 1}
			}
			w.scrape(today+15*second, allRounds, q)
			w.requireSettled(t, q)
		})
	}
}

func TestStepOfTheWallClockMovesNoTimeLag(t *testing.T) {
	for _, step := range []int64{hour, -hour} {
		w := watch(brokerOf(scatter(rand.New(rand.NewPCG(1, 0)), 3000, today-5*minute, today+10*minute)))
		stuck := Question{Offset: 10, DelayTarget: time.Minute}
		for now := today; now < today+10*minute; now += 15 * second {
			if now == today+minute {
				w.step = step
			}
			questions := append(w.trailing(now, 5*second, time.Minute), stuck)
			questions = append(questions, w.trailing(now, 2*minute, time.Minute)...)
			w.scrape(now, allRounds, questions...)
			for _, q := range questions {
				w.requireSettled(t, q)
			}
		}
	}
}

func TestUnreadableGroupKeepsItsPrecision(t *testing.T) {
	w := watch(brokerOf(scatter(rand.New(rand.NewPCG(1, 0)), 3000, today+1, today+hour)))
	w.restamp(func(int64) int64 { return unstamped })
	w.scrape(today, allRounds)
	q := Question{Offset: 0, DelayTarget: time.Minute}
	w.scrape(today+15*second, allRounds, q)
	for now := today + 30*second; now < today+hour; now += 15 * second {
		w.see(now)
		w.Tidy(nil, false)
	}
	w.requireSettled(t, q)
}
