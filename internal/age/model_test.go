package age

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Times in these tests are Unix milliseconds.
const (
	second = int64(1000)
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	today  = int64(1_800_000_000_000)

	unstamped = int64(-1)
	allRounds = 32 // what the receiver allows a partition in one scrape
)

type record struct{ arrived, stamp int64 }

// A broker holds one partition, past and future, and answers by linear scan.
type broker struct {
	records    []record // by offset
	start      int64
	unswept    int64 // the newest timestamp in a segment that was deleted but is still on disk
	withoutMax bool  // it does not know MAX_TIMESTAMP
	batch      int64 // if set, it answers with the first of each so many records, as Redpanda does in a compressed batch
}

func brokerOf(arrivals []int64) *broker {
	slices.Sort(arrivals)
	b := &broker{unswept: unstamped}
	for _, at := range arrivals {
		b.records = append(b.records, record{at, at})
	}
	return b
}

func (b *broker) end(now int64) int64 {
	return int64(sort.Search(len(b.records), func(i int) bool { return b.records[i].arrived > now }))
}

// deleteSegments is DeleteRecords before the sweep.
func (b *broker) deleteSegments(start int64) {
	b.start, b.unswept = start, b.records[start-1].stamp
}

func (b *broker) restamp(stamp func(arrived int64) int64) {
	for i, r := range b.records {
		b.records[i].stamp = stamp(r.arrived)
	}
}

func (b *broker) answer(lookup lag.Lookup, now int64) (answer lag.Maybe[lag.Hit]) {
	if lookup.Newest && b.withoutMax || !lookup.Newest && lookup.At <= b.unswept {
		return answer
	}
	newest := unstamped
	for offset, end := b.start, b.end(now); offset < end; offset++ {
		stamp := b.records[offset].stamp
		if !lookup.Newest && stamp >= lookup.At {
			offset = max(offset-offset%max(b.batch, 1), b.start)
			return lag.Known(lag.Hit{Offset: offset, At: b.records[offset].stamp})
		}
		if lookup.Newest && stamp > newest {
			newest, answer = stamp, lag.Known(lag.Hit{Offset: offset, At: stamp})
		}
	}
	return answer
}

// A shape draws arrival times between two moments.
type shape func(r *rand.Rand, from, to int64) []int64

var shapes = map[string]shape{
	"steady": func(r *rand.Rand, from, to int64) []int64 { return scatter(r, 2000, from, to) },
	"sparse": func(r *rand.Rand, from, to int64) []int64 { return scatter(r, 2+r.IntN(20), from, to) },
	"bursty": func(r *rand.Rand, from, to int64) (arrivals []int64) {
		for _, at := range scatter(r, 30, from, to) {
			arrivals = append(arrivals, scatter(r, int(logUniform(r, 1, 500)), max(at-logUniform(r, 1, minute), from), at)...)
		}
		return arrivals
	},
	"ties": func(r *rand.Rand, from, to int64) (arrivals []int64) {
		for _, at := range scatter(r, 2+r.IntN(15), from, to) {
			arrivals = append(arrivals, slices.Repeat([]int64{at}, 1+r.IntN(300))...)
		}
		return arrivals
	},
	"old burst and fresh burst": func(r *rand.Rand, from, to int64) []int64 {
		return append(scatter(r, 1000, from, from+second), scatter(r, 1000, to-2*second, to)...)
	},
}

func scatter(r *rand.Rand, n int, from, to int64) []int64 {
	arrivals := make([]int64, n)
	for i := range arrivals {
		arrivals[i] = from + r.Int64N(to-from+1)
	}
	return arrivals
}

func logUniform(r *rand.Rand, lo, hi int64) int64 {
	return int64(float64(lo) * math.Pow(float64(hi)/float64(lo), r.Float64()))
}

func someTarget(r *rand.Rand) time.Duration {
	return []time.Duration{3 * time.Second, time.Minute, time.Minute, 15 * time.Minute}[r.IntN(4)]
}

// forEachShape runs a property on seeds 0 to n-1 of every shape.
func forEachShape(t *testing.T, n int, property func(t *testing.T, r *rand.Rand, draw shape)) {
	for name, draw := range shapes {
		t.Run(name, func(t *testing.T) {
			var seed int
			defer func() {
				if t.Failed() {
					t.Logf("seed %d", seed)
				}
			}()
			for seed = range n * *effort {
				property(t, rand.New(rand.NewPCG(uint64(seed), 0)), draw)
			}
		})
	}
}

// A watcher drives a History as the receiver does.
type watcher struct {
	*broker
	History
	log   lag.Log
	at    int64 // when it last scraped
	step  int64 // how far the wall clock has been set forward
	twice bool  // it reads the end between scrapes too
	lanes int   // how many more lookups it sends beside the first
}

func watch(b *broker) *watcher { return &watcher{broker: b} }

func (w *watcher) see(now int64) {
	w.at = now
	moment := w.moment(now)
	offsets := lag.Offsets{Start: w.start, End: w.end(now), Asked: moment.Monotonic, Answered: moment}
	w.log.Update(lag.Known(offsets))
	w.See(&w.log)
}

// seeBetween reads the end halfway between the last scrape and the one to come.
func (w *watcher) seeBetween(next int64) {
	if at := (w.at + next) / 2; w.at > 0 {
		w.SeeEnd(lag.Offsets{End: w.end(at), Asked: w.moment(at).Monotonic, Answered: w.moment(at)})
	}
}

func (w *watcher) moment(now int64) lag.Moment {
	return lag.Moment{Wall: time.UnixMilli(now + w.step), Monotonic: milliseconds(now - today + 30*day)}
}

// scrape returns how many lookups it took.
func (w *watcher) scrape(now int64, rounds int, questions ...Question) (lookups int) {
	if w.twice {
		w.seeBetween(now)
	}
	w.see(now)
	for search := w.Search(questions); lookups < rounds; {
		next := search.Next(min(1+w.lanes, rounds-lookups))
		if len(next) == 0 {
			break
		}
		for _, lookup := range next {
			search.Learn(lookup, w.answer(lookup, now))
		}
		lookups += len(next)
	}
	var commits []int64
	for _, q := range questions {
		commits = append(commits, q.Offset)
	}
	w.Tidy(commits, true)
	return lookups
}

func (w *watcher) truth(q Question) time.Duration {
	return milliseconds(w.at - w.records[q.Offset].arrived)
}

// requireSettled checks that the answer is within tolerance of the time since the record arrived.
func (w *watcher) requireSettled(t *testing.T, q Question) {
	t.Helper()
	require.True(t, w.requireSound(t, q), "%+v is not settled; it has waited %v", q, w.truth(q))
}

// requireSound checks that the answer is within tolerance, or else on the right side of the target, or else absent.
func (w *watcher) requireSound(t *testing.T, q Question) (settled bool) {
	t.Helper()
	wait, settled := w.Wait(q)
	got, known := wait.Get()
	truth := w.truth(q)
	var sound bool
	switch {
	case settled:
		sound = known && got >= 0 && (got-truth).Abs() <= lag.Tolerance(q.DelayTarget, truth)
	case !known:
		sound = true
	case got >= q.DelayTarget:
		sound = got <= truth
	default:
		sound = got >= 0 && truth < q.DelayTarget
	}
	if !sound {
		t.Fatalf("%+v: got %v (settled: %v), but it has waited %v", q, got, settled, truth)
	}
	return settled
}

// someQuestion picks any record half of the time, and otherwise one near the end.
func (w *watcher) someQuestion(r *rand.Rand, now int64) Question {
	end := w.end(now)
	back := 1 + r.Int64N(end-w.start)
	if r.IntN(2) == 0 {
		back = logUniform(r, 1, end-w.start)
	}
	return Question{Offset: end - back, DelayTarget: someTarget(r)}
}

// trailing returns the question of a group that has read all that arrived a delay ago, unless it is caught up.
func (w *watcher) trailing(now, delay int64, target time.Duration) []Question {
	if offset := max(w.end(now-delay), w.start); offset < w.end(now) {
		return []Question{{Offset: offset, DelayTarget: target}}
	}
	return nil
}
