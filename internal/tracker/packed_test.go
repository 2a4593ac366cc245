package tracker

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPackedSamplesLoseNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var (
		plain  samples
		packed packedSamples
		buffer sampleBuffer
		at     time.Duration
	)
	for range 5000 {
		at += time.Duration(r.Int64N(int64(time.Minute) >> r.IntN(8))).Truncate(time.Millisecond)
		next := sample{at: at, commit: r.Int64() >> r.IntN(64), end: r.Int64() >> r.IntN(64), first: r.IntN(4) == 0, afterPause: r.IntN(4) == 0}
		plain = plain.add(next, 3*time.Minute)
		packed.set(packedSamples{}.with(packed.unpack(&buffer).add(next, 3*time.Minute)).with(samples{next}))
		require.Equal(t, plain, packed.unpack(&buffer))
	}
}
