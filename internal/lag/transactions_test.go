package lag

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func records(first, last int64) Batch { return Batch{first, last, true} }
func aborted(first, last int64) Batch { return Batch{first, last, false} }
func marker(offset int64) Batch       { return Batch{offset, offset, false} }

// scraped starts another scrape of the log.
func scraped(l *Log, end int64) *Log {
	l.Update(Known(Offsets{End: end}))
	return l
}

func requireFetch(t *testing.T, l *Log, want int64) {
	t.Helper()
	from, ok := l.NextFetch()
	require.True(t, ok)
	require.Equal(t, want, from)
}

func TestLagIsMeasuredFromTheFirstDeliverableRecord(t *testing.T) {
	const commit = 3
	for name, tc := range map[string]struct {
		batches     []Batch
		stable, end int64
		unread      int64
		blocked     bool
	}{
		"marker":                        {[]Batch{marker(3)}, 4, 4, 0, false},
		"aborted transaction":           {[]Batch{marker(3), aborted(4, 5), marker(6)}, 7, 7, 0, false},
		"record after them":             {[]Batch{marker(3), aborted(4, 5), marker(6), records(7, 7)}, 8, 8, 1, false},
		"commit inside a batch":         {[]Batch{records(0, 9)}, 10, 10, 7, false},
		"commit inside an aborted one":  {[]Batch{aborted(0, 8), marker(9)}, 10, 10, 0, false},
		"compacted gap":                 {[]Batch{records(50, 51)}, 52, 52, 2, false},
		"open transaction":              {nil, 3, 1003, 1000, true},
		"marker, then open transaction": {[]Batch{marker(3), records(4, 5)}, 4, 6, 2, true},
		"record, then open transaction": {[]Batch{records(3, 3)}, 4, 6, 3, false},
		"read_uncommitted consumer":     {nil, 1, 6, 3, false},
	} {
		t.Run(name, func(t *testing.T) {
			l := scraped(&Log{}, tc.end)
			require.True(t, l.Inspect(commit, true))
			requireFetch(t, l, commit)
			l.Learn(FetchedBatches{From: commit, Batches: tc.batches, Stable: tc.stable, End: tc.end})
			assert.Equal(t, Backlog{Unread: tc.unread, Blocked: tc.blocked, Found: tc.unread > 0 && !tc.blocked && tc.stable > commit, From: commit, Oldest: tc.end - tc.unread, End: tc.end}, l.BacklogFrom(commit))
			_, again := l.NextFetch()
			assert.False(t, again || scraped(l, tc.end).Inspect(commit, true), "nothing has changed, so nothing is fetched")
		})
	}
}

func TestOneFetchServesAllCommitsInItsFirstBatch(t *testing.T) {
	l := scraped(&Log{}, 21)
	for _, commit := range []int64{5, 12, 17} {
		l.Inspect(commit, true)
	}
	l.Learn(FetchedBatches{From: 17, Batches: []Batch{aborted(10, 19), marker(20)}, Stable: 21, End: 21})
	assert.Zero(t, l.BacklogFrom(12).Unread)
	assert.Equal(t, int64(16), l.BacklogFrom(5).Unread)
	requireFetch(t, l, 5)
}

func TestOnlyASuspectCommitIsInspected(t *testing.T) {
	l := scraped(&Log{}, 4)
	assert.False(t, l.Inspect(3, false))
	assert.Equal(t, int64(1), l.BacklogFrom(3).Unread)
}

func TestTruncatedFetchProvesNothingAboutTheRest(t *testing.T) {
	l := scraped(&Log{}, 100)
	l.Inspect(3, true)
	l.Learn(FetchedBatches{From: 3, Batches: []Batch{aborted(3, 49)}, Stable: 100, End: 100})
	assert.Equal(t, int64(50), l.BacklogFrom(3).Unread)
	requireFetch(t, l, 50)

	require.True(t, scraped(l, 100).Inspect(3, false), "it goes on in the next scrape")
	requireFetch(t, l, 50)
}

func TestSearchGoesOnAsTheLogGrowsUntilItFindsARecord(t *testing.T) {
	l := scraped(&Log{}, 4)
	l.Inspect(3, true)
	l.Learn(FetchedBatches{From: 3, Batches: []Batch{marker(3)}, Stable: 4, End: 4})

	require.True(t, scraped(l, 6).Inspect(3, false))
	requireFetch(t, l, 4)
	l.Learn(FetchedBatches{From: 4, Stable: 4, End: 6})
	assert.True(t, l.BacklogFrom(3).Blocked)

	require.True(t, scraped(l, 7).Inspect(3, false))
	l.Learn(FetchedBatches{From: 4, Batches: []Batch{records(4, 5), marker(6)}, Stable: 7, End: 7})
	assert.Equal(t, Backlog{Unread: 3, Found: true, From: 3, Oldest: 4, End: 7}, l.BacklogFrom(3))

	assert.False(t, scraped(l, 99).Inspect(3, true))
}

func TestSmallestLagIsFetchedFirst(t *testing.T) {
	l := scraped(&Log{}, 100)
	for _, commit := range []int64{0, 99, 40} {
		l.Inspect(commit, true)
	}
	for _, commit := range []int64{99, 40, 0} {
		requireFetch(t, l, commit)
		l.Learn(FetchedBatches{From: commit, Batches: []Batch{records(commit, commit)}, Stable: 100, End: 100})
	}
}

func TestFindingsGoWhenNoGroupIsThereOrTheLogIsReplaced(t *testing.T) {
	l := scraped(&Log{}, 10)
	l.Inspect(3, true)
	l.Inspect(5, true)
	for range 2 * scanScrapes {
		scraped(l, 10).BacklogFrom(5)
	}
	assert.Len(t, l.scans, 1)
	assert.Equal(t, int64(5), l.scans[0].from)
	assert.Empty(t, scraped(l, 9).scans)
}
