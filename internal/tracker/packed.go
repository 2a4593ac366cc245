package tracker

import (
	"encoding/binary"
	"slices"
	"time"
)

// packedSamples are lists of samples in about a quarter of the memory, which counts where there is one for each commit.
// A sample is a byte of flags and three varints: how its time in whole milliseconds, its commit and its lag differ from
// those of the one before. A byte with endFlag ends a list.
type packedSamples []byte

// A sampleBuffer has room for the samples of one list.
type sampleBuffer [24]sample

// scratch is what one group needs only while it is observed.
type scratch struct {
	changes, progress, delays sampleBuffer
	packed                    packedSamples
	paces                     []pace // of its rows, in order
}

const (
	firstFlag = 1 << iota
	afterPauseFlag
	endFlag
)

// unpack returns the first list.
func (p packedSamples) unpack(buffer *sampleBuffer) samples {
	all := samples(buffer[:0])
	var at, commit, end int64
	for len(p) > 0 && p[0] != endFlag {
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

// with adds a list.
func (p packedSamples) with(all samples) packedSamples {
	var last sample
	for _, s := range all {
		var flags byte
		if s.first {
			flags |= firstFlag
		}
		if s.afterPause {
			flags |= afterPauseFlag
		}
		consumed := s.commit - last.commit
		p = binary.AppendVarint(append(p, flags), (s.at - last.at).Milliseconds())
		p, last = binary.AppendVarint(binary.AppendVarint(p, consumed), s.end-last.end-consumed), s
	}
	return append(p, endFlag)
}

// set copies lists into little more room than they take, where append would double it.
func (p *packedSamples) set(lists packedSamples) {
	if size := len(lists); size > cap(*p) || 2*size+16 < cap(*p) {
		*p = slices.Grow(packedSamples(nil), size+size/16)
	}
	*p = append((*p)[:0], lists...)
}
