package tracker

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A growth is how many bytes were written to one partition, over time and over its offsets.
type growth struct {
	generation  int32
	start, size int64 // at the last sample
	samples     []written
}

type written struct {
	at    time.Duration
	end   int64
	bytes float64 // since the first sample ever
}

// growthResolution is the age of an old sample over its distance to the next, which keeps some tens of them.
const growthResolution = 4

// observe adds a reading of the log's size. Samples within the window are all kept.
func (g *growth) observe(log *lag.Log, size int64, window time.Duration) {
	if log.Generation != g.generation {
		*g = growth{generation: log.Generation}
	}
	next := written{at: log.Answered.Monotonic, end: log.End}
	if n := len(g.samples); n > 0 {
		last := g.samples[n-1]
		if next.bytes = last.bytes + float64(size-g.size); log.Start != g.start || size < g.size {
			// Segments went meanwhile, so the size does not tell.
			next.bytes = last.bytes + float64(log.End-last.end)*g.recordBytes(log, size, window)
		}
	}
	g.start, g.size, g.samples = log.Start, size, append(g.samples, next)

	kept := g.samples[:0]
	for i, s := range g.samples[:len(g.samples)-1] {
		after := g.samples[i+1]
		if age := next.at - after.at; age <= window || after.end > log.Start && (len(kept) == 0 || after.at-kept[len(kept)-1].at > age/growthResolution) {
			kept = append(kept, s)
		}
	}
	g.samples = append(kept, next)
}

// recent returns the samples at either end of the window, or the last two if they are further apart.
func (g *growth) recent(window time.Duration) (from, to written) {
	to = g.samples[len(g.samples)-1]
	first := slices.IndexFunc(g.samples, func(s written) bool { return to.at-s.at <= window })
	return g.samples[max(min(first, len(g.samples)-2), 0)], to
}

func (g *growth) recordBytes(log *lag.Log, size int64, window time.Duration) float64 {
	if from, to := g.recent(window); to.end > from.end {
		return (to.bytes - from.bytes) / float64(to.end-from.end)
	}
	return float64(size) / float64(max(log.End-log.Start, 1))
}

// rate is in bytes a second.
func (g *growth) rate(window time.Duration) lag.Maybe[float64] {
	from, to := g.recent(window)
	return lag.KnownIf((to.bytes-from.bytes)/(to.at-from.at).Seconds(), to.at > from.at)
}

// bytesFrom estimates the size of the records from an offset on. Those from before the first sample count as all alike.
func (g *growth) bytesFrom(offset int64) float64 {
	last := g.samples[len(g.samples)-1]
	if offset >= last.end {
		return 0
	}
	i, _ := slices.BinarySearchFunc(g.samples, offset+1, func(s written, end int64) int { return cmp.Compare(s.end, end) })
	below, above := written{end: min(g.start, offset), bytes: min(last.bytes-float64(g.size), g.samples[0].bytes)}, g.samples[i]
	if i > 0 {
		below = g.samples[i-1]
	}
	before := below.bytes + (above.bytes-below.bytes)*float64(offset-below.end)/float64(above.end-below.end)
	return min(last.bytes-before, float64(g.size))
}
