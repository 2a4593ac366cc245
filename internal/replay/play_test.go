package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func defaults(interval time.Duration) (lag.Selection, error) {
	settings, err := config.EngineSettings(config.DefaultSelection(), interval)
	return settings.Selection, err
}

// minutely has a scrape for each minute that has rows.
func minutely(minutes int64, rows func(minute int64) []Row) Recording {
	return func(yield func(Scrape, error) bool) {
		for minute := range minutes {
			if rows := rows(minute); rows != nil && !yield(Scrape{monday.Add(time.Duration(minute) * time.Minute), rows}, nil) {
				return
			}
		}
	}
}

func billing(commit, end int64) []Row {
	return []Row{{Group: "billing", Partition: lag.Partition{Topic: "orders"}, Committed: lag.Known(commit), End: lag.Known(end), Members: lag.Known[int64](1)}}
}

func play(t *testing.T, minutes int64, rows func(minute int64) []Row) Result {
	result, err := Play(t.Context(), minutely(minutes, rows), Options{Selection: defaults})
	require.NoError(t, err)
	return result
}

func TestAStallPagesUntilItIsRepaired(t *testing.T) {
	result := play(t, 240, func(m int64) []Row {
		if m > 120 && m < 180 {
			return billing(12_000, 100*m)
		}
		return billing(100*m, 100*m)
	})
	require.Len(t, result.History.Incidents(), 1)
	require.Len(t, result.History.Incidents()[0].Pages, 1)
	page := result.History.Incidents()[0].Pages[0]
	assert.WithinRange(t, page.From, monday.Add(123*time.Minute), monday.Add(128*time.Minute))
	assert.WithinRange(t, page.To.Or(monday), monday.Add(180*time.Minute), monday.Add(190*time.Minute))
	assert.Equal(t, time.Minute, result.Interval)
}

func TestACommitThatWasReadAfterItsEndIsNotAhead(t *testing.T) {
	result := play(t, 240, func(m int64) []Row { return billing(100*m+30, 100*m) })
	assert.Empty(t, result.History.Incidents())
	assert.Equal(t, lag.OK, result.Last.Groups[0].Status)
}

func TestACommitThatTheEndDoesNotReachIsAhead(t *testing.T) {
	result := play(t, 240, func(m int64) []Row {
		if m > 120 {
			return billing(1_000_000, m)
		}
		return billing(100*m, 100*m)
	})
	assert.Equal(t, lag.Ahead, result.Last.Groups[0].Status)
}

func TestAGapIsTimeForWhichTheReceiverWasAway(t *testing.T) {
	result := play(t, 600, func(m int64) []Row {
		switch {
		case m > 120 && m < 400:
			return nil
		case m > 410:
			return billing(41_000-5, 100*m)
		}
		return billing(max(100*m-5, 0), 100*m)
	})
	assert.Equal(t, []history.Gap{{From: monday.Add(120 * time.Minute), To: monday.Add(400 * time.Minute)}}, result.Gaps)
	require.Len(t, result.History.Incidents(), 1)
	assert.WithinRange(t, result.History.Incidents()[0].Pages[0].From, monday.Add(413*time.Minute), monday.Add(418*time.Minute), "it still knows the group as prompt")
}

func TestAnEndThatWasNotRecordedBlamesNobody(t *testing.T) {
	result := play(t, 240, func(m int64) []Row {
		rows := billing(100*m, 100*m)
		if m > 120 && m < 180 {
			rows[0].End = lag.Maybe[int64]{}
		}
		return rows
	})
	assert.Empty(t, result.History.Incidents())
}

func TestAFirstBacklogIsDatedAndItsTopicHasNoID(t *testing.T) {
	m := newMirror(monday)
	require.NoError(t, m.backdate(Scrape{monday, billing(0, 6000)}, Scrape{monday.Add(time.Minute), billing(0, 6100)}))
	require.NoError(t, m.show(Scrape{monday, billing(0, 6000)}))
	assert.Equal(t, -time.Hour, m.Topics["orders"].Logs[0].Batches[0].Arrived)
	assert.Zero(t, m.Topics["orders"].ID, "a receiver would take the real topic for a new one, and drop its habits")
}

func TestWhatComesAndGoesIsForgotten(t *testing.T) {
	m := newMirror(monday)
	for scrape := range minutely(3000, func(minute int64) []Row {
		rows := append(billing(minute, minute), Row{Partition: lag.Partition{Topic: "unread"}, End: lag.Known(minute)})
		rows[0].Group, rows[0].Topic = fmt.Sprint("job-", minute/30), fmt.Sprint("scratch-", minute/30)
		return rows
	}) {
		require.NoError(t, m.show(scrape))
	}
	assert.Len(t, m.Groups, 1)
	assert.Less(t, len(m.Topics), 8)
	assert.Less(t, len(m.Topics["unread"].Logs[0].Batches), 200)
}

func TestWhatCannotBeJudgedIsAnError(t *testing.T) {
	broken := errors.New("broken")
	for want, recording := range map[string]Recording{
		"fewer than two scrapes": minutely(1, func(m int64) []Row { return billing(m, m) }),
		"no lag to judge":        CSV(strings.NewReader(head + "0,g,t,0,1,\n60,g,t,0,1,\n")),
		"over 1000000":           CSV(strings.NewReader(head + "0,g,t,900,1,1\n0,g,u,999999,1,1\n60,g,t,0,1,1\n")),
		"broken": func(yield func(Scrape, error) bool) {
			minutely(5000, func(m int64) []Row { return billing(m, m) })(yield)
			yield(Scrape{}, broken)
		},
	} {
		_, err := Play(t.Context(), recording, Options{Selection: defaults})
		assert.ErrorContains(t, err, want)
	}
}

func TestAnInterruptEndsTheWaitForInput(t *testing.T) {
	in, out := io.Pipe()
	defer out.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Play(ctx, CSV(in), Options{Selection: defaults})
	assert.ErrorIs(t, err, context.Canceled)
}

// BenchmarkMonth plays CSV of 200 groups with 10 partitions each, at one scrape a minute. Every tenth group is an hourly
// job, and each day one of the others stands still for an hour. The shorter run shows whether memory grows with time.
func BenchmarkMonth(b *testing.B) {
	for _, days := range []int{3, 30} {
		b.Run(fmt.Sprint(days, "days"), func(b *testing.B) {
			var memory runtime.MemStats
			var live uint64
			for b.Loop() {
				in, out := io.Pipe()
				go func() { out.CloseWithError(writeFleet(out, days)) }()
				result, err := Play(b.Context(), CSV(in), Options{Selection: defaults, Progress: func(at time.Time) {
					if at.Equal(monday.AddDate(0, 0, days).Add(-time.Minute)) {
						runtime.GC()
						runtime.ReadMemStats(&memory)
						live = memory.HeapAlloc
					}
				}})
				require.NoError(b, err)
				require.GreaterOrEqual(b, len(result.History.Incidents()), days)
			}
			b.ReportMetric(float64(live)/(1<<20), "live-MiB")
			b.ReportMetric(float64(memory.Sys)/(1<<20), "peak-MiB")
		})
	}
}

func writeFleet(out io.Writer, days int) error {
	const groups, partitions, day = 200, 10, 24 * 60
	var names [groups * partitions]string
	for i := range names {
		names[i] = fmt.Sprintf(",group-%d,topic-%[1]d,%d,", i/partitions, i%partitions)
	}
	text := []byte("time,group,topic,partition,committed,end,members\n")
	for minute := range int64(days * day) {
		now := strconv.FormatInt(monday.Unix()+60*minute, 10)
		for i, name := range names {
			group, rate, readTo := int64(i/partitions), int64(100+i), minute
			if group%10 == 0 || group == 1+minute/day%20*10 && minute%day/60 == 12 {
				readTo -= minute % 60
			}
			text = strconv.AppendInt(append(append(text, now...), name...), rate*readTo, 10)
			text = append(strconv.AppendInt(append(text, ','), rate*minute+minute%7, 10), ",2\n"...)
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
		text = text[:0]
	}
	return nil
}
