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

// scratch is what one group needs only while it is observed.
type scratch struct {
	changes, progress, delays sampleBuffer
	paces                     []pace // of its rows, in order
}

const (
	firstFlag = 1 << iota
	afterPauseFlag
)

func (p packedSamples) unpack(buffer *sampleBuffer) samples {
	all := samples(buffer[:0])
	var at, commit, end int64
	for len(p) > 0 {
		flags := p[0]
		elapsed, a := binary.Varint(p[1:])
		consumed, b := binary.Varint(p[1+a:])
		grown, c := binary.Varint(p[1+a+b:])
		at, commit, end, p = at+elapsed, commit+consumed, end+consumed+grown, p[1+a+b+c:]
		all = append(all, sample{})
		s := &all[len(all)-1]
		s.at, s.commit, s.end, s.first, s.afterPause = time.Duration(at)*time.Millisecond, commit, end, flags&firstFlag != 0, flags&afterPauseFlag != 0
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
