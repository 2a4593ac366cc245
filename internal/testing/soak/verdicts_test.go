package soak

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func second(n float64) time.Time {
	return time.Unix(1e9, 0).Add(time.Duration(n * float64(time.Second)))
}

func at(n float64) attempt { return attempt{second(n), second(n + 0.01)} }

// example is a ledger of one topic, whose two partitions get record n at second n, for 200 s. The group "quick"
// commits each record half a second later, and "stuck" commits 10 and no more.
func example() *ledger {
	l := &ledger{}
	for _, p := range l.begin("orders", 2) {
		p.created = second(-1)
		for n := range int64(200) {
			p.writes = append(p.writes, &write{at(float64(n)), n, delivered})
			p.commits["quick"] = append(p.commits["quick"], &commit{at(float64(n) + 0.5), n + 1})
		}
		p.commits["stuck"] = []*commit{{at(10), 10}}
	}
	return l
}

// truth is the right scrape of the example at n.2 seconds.
func truth(n int64) scrape {
	s := scrape{period: period{second(float64(n) + 0.2), second(float64(n) + 0.3)}, Up: true}
	for partition := range int32(2) {
		s.Rows = append(s.Rows,
			row{place{"quick", "orders", partition}, new(int64(1)), new(250 * time.Millisecond), "", n, 0},
			row{place{"stuck", "orders", partition}, new(n - 9), new(time.Duration(n-10) * time.Second), "", 10, 0})
	}
	return s
}

func TestCheckerPassesTheTruth(t *testing.T) {
	early, late := truth(20), truth(100)
	late.Rows[1].Status, late.Rows[3].Status = "stalled", "stopped"
	late.Sums = []sum{{"stuck", "orders", 182}}
	assert.Equal(t, tally{lags: 8, exactLags: 8, timeLags: 8, sums: 1, statuses: 8, stuck: 2}, check(example(), []scrape{early, late}))
	assert.Empty(t, example().gaps(late))
}

func TestCheckerCatchesAWrongValue(t *testing.T) {
	for name, spoil := range map[string]func(*ledger, *scrape){
		"lag one too high":       func(_ *ledger, s *scrape) { *s.Rows[1].Lag++ },
		"lag one too low":        func(_ *ledger, s *scrape) { *s.Rows[1].Lag-- },
		"unknown given as zero":  func(_ *ledger, s *scrape) { *s.Rows[0].Lag, *s.Rows[0].TimeLag = 0, 0 },
		"time lag too high":      func(_ *ledger, s *scrape) { *s.Rows[1].TimeLag += 2 * time.Second },
		"time lag too low":       func(_ *ledger, s *scrape) { *s.Rows[1].TimeLag -= 2 * time.Second },
		"negative time lag":      func(_ *ledger, s *scrape) { *s.Rows[0].TimeLag = -time.Millisecond },
		"unsettled and too high": func(_ *ledger, s *scrape) { s.Unsettled, *s.Rows[1].TimeLag = 1, time.Hour },
		"unsettled, wrong side":  func(_ *ledger, s *scrape) { s.Unsettled, *s.Rows[1].TimeLag = 1, time.Second },
		"more unsettled than said": func(_ *ledger, s *scrape) {
			s.Unsettled, *s.Rows[1].TimeLag, *s.Rows[3].TimeLag = 1, delayTarget, delayTarget
		},
		"time lag with no lag":   func(_ *ledger, s *scrape) { s.Rows[1].Lag, s.Rows[1].Status = nil, "unknown" },
		"a rewind that was none": func(_ *ledger, s *scrape) { s.Rows[0].Status = "rewound" },
		"a loss that was none":   func(_ *ledger, s *scrape) { s.Rows[0].Status, s.Rows[0].Lost = "data_lost", 1 },
		"a partial sum":          func(_ *ledger, s *scrape) { s.Rows, s.Sums = s.Rows[:2], []sum{{"stuck", "orders", 91}} },
		"a deleted partition":    func(l *ledger, s *scrape) { l.lives[1].deleted, s.Rows = second(99), s.Rows[:3] },
	} {
		t.Run(name, func(t *testing.T) {
			l, s := example(), truth(100)
			spoil(l, &s)
			assert.Len(t, check(l, []scrape{s}).wrong, 1)
		})
	}
}

func TestCheckerAllowsForWhatWasInFlight(t *testing.T) {
	p, during := example().lives[0], truth(100).period
	assert.Equal(t, span[int64]{1, 1}, p.lag("quick", during))
	p.writes[100].acked = second(100.4)
	assert.Equal(t, span[int64]{0, 1}, p.lag("quick", during))
	p.commits["quick"][99].acked = time.Time{}
	assert.Equal(t, span[int64]{0, 2}, p.lag("quick", during))
}

func TestCheckerTellsStuckFromHealthy(t *testing.T) {
	falselyStuck := func(l *ledger, n int64, index int) []string {
		s := truth(n)
		s.Rows[index].Status = "stalled"
		return check(l, []scrape{s}).falselyStuck
	}
	assert.Len(t, falselyStuck(example(), 100, 0), 1, "it commits")
	assert.Len(t, falselyStuck(example(), 69, 1), 1, "too early")
	assert.Empty(t, falselyStuck(example(), 70, 1))

	cutOff := example()
	for _, c := range cutOff.lives[0].commits["quick"][30:] {
		c.acked = time.Time{}
	}
	assert.Empty(t, falselyStuck(cutOff, 100, 0), "a fault kept it from committing")

	aborted := example()
	for _, w := range aborted.lives[0].writes[10:] {
		w.fate = withheld
	}
	assert.Len(t, falselyStuck(aborted, 100, 1), 1, "it has nothing to read")

	assert.Len(t, check(example(), []scrape{truth(20), truth(100)}).missedStalls, 2)
}

func TestCheckerLeavesOutAnOutage(t *testing.T) {
	l, s := example(), truth(100)
	l.outages = []period{{second(20), second(90)}}
	s.Rows[1].Status = "stalled"
	assert.Len(t, check(l, []scrape{s}).falselyStuck, 1)

	down := scrape{period: period{second(50), second(51)}}
	assert.Empty(t, check(l, []scrape{truth(19), down, truth(100)}).missedStalls)
	assert.Len(t, check(l, []scrape{truth(19), down, truth(100), truth(170)}).missedStalls, 2)
}

func TestCheckerBoundsALoss(t *testing.T) {
	l := example()
	p := l.lives[0]
	p.retention, p.hung, p.commits[overtaken] = 10*time.Second, second(11), p.commits["stuck"]
	lost := func(status string, n int64) scrape {
		return scrape{period: truth(30).period, Rows: []row{{place: place{overtaken, "orders", 0}, Lag: new(int64(10)), Status: status, Lost: n}}}
	}
	assert.Equal(t, tally{lags: 1, statuses: 1, losses: 1}, check(l, []scrape{lost("data_lost", 11)}))
	assert.Len(t, check(l, []scrape{lost("data_lost", 12)}).wrong, 1, "more than has expired")
	assert.Len(t, check(l, []scrape{lost("behind", 0)}).missedLosses, 1, "never reported")
	assert.Len(t, check(l, []scrape{lost("data_lost", 11), lost("", 0)}).missedLosses, 1, "cleared too soon")
}

func TestCheckerFindsGaps(t *testing.T) {
	s := truth(100)
	s.Rows[0].TimeLag, s.Rows, s.Errors = nil, s.Rows[:3], map[string]int64{"timeout": 1}
	assert.Len(t, example().gaps(s), 3)
}
