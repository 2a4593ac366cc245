package age

import (
	"math/rand/v2"
	"testing"
	"time"
)

// The model's broker scans its whole log for each lookup, so these logs are short.

func BenchmarkFirstSearch(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	log := brokerOf(scatter(r, 200, today-day, today))
	questions := make([]Question, 10)
	for i := range questions {
		questions[i] = Question{Offset: r.Int64N(200), DelayTarget: time.Minute}
	}
	lookups := 0
	for b.Loop() {
		lookups = watch(log).scrape(today, len(questions)*coldRounds, questions...)
	}
	b.ReportMetric(float64(lookups), "lookups/op")
}

func BenchmarkSettledCommit(b *testing.B) {
	w := watch(brokerOf(scatter(rand.New(rand.NewPCG(1, 0)), 200, today-day, today)))
	q := Question{Offset: 100, DelayTarget: time.Minute}
	w.scrape(today, allRounds, q)
	for b.Loop() {
		w.Wait(q)
	}
}
