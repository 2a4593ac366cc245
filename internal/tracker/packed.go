package tracker

import (
	"encoding/binary"
	"time"
)

// packedSamples are samples in about a quarter of the memory, which counts where there is a list for each commit.
// Each is a byte of flags and three varints: how its time in whole milliseconds, its commit and its lag differ from those of the one before.
type packedSamples []byte

// A sampleBuffer has room for the samples of one list.
type sampleBuffer [24]sample

// scratch is a buffer for each of the lists that may be unpacked at once.
type scratch struct{ changes, progress, delays sampleBuffer }

const (
	firstFlag = 1 << iota
	afterPauseFlag
)

func (p packedSamples) unpack(buffer *sampleBuffer) samples {
	all, s := samples(buffer[:0]), sample{}
	next := func() int64 {
		value, n := binary.Varint(p)
		p = p[n:]
		return value
	}
	for len(p) > 0 {
		s.first, s.afterPause, p = p[0]&firstFlag != 0, p[0]&afterPauseFlag != 0, p[1:]
		elapsed, consumed, grown := next(), next(), next()
		s.at, s.commit, s.end = s.at+time.Duration(elapsed)*time.Millisecond, s.commit+consumed, s.end+consumed+grown
		all = append(all, s)
	}
	return all
}

// pack replaces the samples.
func (p packedSamples) pack(all samples) packedSamples {
	var (
		room [256]byte
		last sample
	)
	packed := room[:0]
	for _, s := range all {
		var flags byte
		if s.first {
			flags |= firstFlag
		}
		if s.afterPause {
			flags |= afterPauseFlag
		}
		consumed := s.commit - last.commit
		packed = binary.AppendVarint(append(packed, flags), (s.at - last.at).Milliseconds())
		packed, last = binary.AppendVarint(binary.AppendVarint(packed, consumed), s.end-last.end-consumed), s
	}
	if len(packed) > cap(p) {
		p = nil // append would double it
	}
	return append(p[:0], packed...)
}
