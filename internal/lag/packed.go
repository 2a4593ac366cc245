package lag

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

// PartitionLags are the partitions of a GroupTopic, in under a tenth of the memory that a slice of them takes: two
// reports are held at a time, each with one for every commit. The zero value has none.
//
// Each is written as its [numbers]: a varint with a bit for each that is not zero, and then those as varints.
type PartitionLags struct {
	packed              string
	names               *names // nil if no partition has any
	totals              totals
	count               int32
	statuses            uint16 // a bit for each of Statuses that some partition has
	anyLost, anyUntimed bool
}

// Pack takes partitions that are in order.
func Pack(partitions ...PartitionLag) PartitionLags {
	var (
		room  [512]byte
		named names
	)
	packed, lags := room[:0], PartitionLags{count: int32(len(partitions)), totals: totalsOf(partitions)}
	for place := range partitions {
		p := &partitions[place]
		n, present := p.numbers(place, &named), uint64(0)
		for i, number := range &n {
			if number != 0 {
				present |= 1 << i
			}
		}
		for packed = binary.AppendUvarint(packed, present); present != 0; present &= present - 1 {
			packed = binary.AppendVarint(packed, n[bits.TrailingZeros64(present)])
		}
		lags.statuses |= 1 << (n[numberStatus] + placeOfOK)
		lags.anyLost, lags.anyUntimed = lags.anyLost || p.Backlog.value.Lost > 0, lags.anyUntimed || !p.TimeLag.known
	}
	if lags.packed = string(packed); named.owners != nil || named.transactions != nil {
		lags.names = &names{named.owners, named.transactions}
	}
	return lags
}

// All visits the partitions in order.
func (l PartitionLags) All() iter.Seq[PartitionLag] {
	return func(yield func(PartitionLag) bool) {
		var p PartitionLag
		for place, rest := 0, l.packed; rest != ""; place++ {
			if rest = l.unpack(&p, place, rest); !yield(p) {
				return
			}
		}
	}
}

// AppendTo unpacks the partitions at the end of a slice.
func (l PartitionLags) AppendTo(slice []PartitionLag) []PartitionLag {
	slice = slices.Grow(slice, l.Len())
	for place, rest := 0, l.packed; rest != ""; place++ {
		slice = slice[:len(slice)+1]
		rest = l.unpack(&slice[len(slice)-1], place, rest)
	}
	return slice
}

// unpack reads the first partition of a text, and returns the rest.
func (l *PartitionLags) unpack(into *PartitionLag, place int, text string) (rest string) {
	next := func() (value uint64) {
		for shift := 0; ; shift += 7 {
			b := text[0]
			if value, text = value|uint64(b&0x7f)<<shift, text[1:]; b < 0x80 {
				return value
			}
		}
	}
	var n numbers
	for present := next(); present != 0; present &= present - 1 {
		zigzag := next()
		n[bits.TrailingZeros64(present)] = int64(zigzag>>1) ^ -int64(zigzag&1)
	}
	into.setNumbers(&n, place, l.names)
	return text
}

// Slice returns the partitions unpacked.
func (l PartitionLags) Slice() []PartitionLag { return l.AppendTo([]PartitionLag{}) }

// Len returns how many partitions there are.
func (l PartitionLags) Len() int { return int(l.count) }

// Has reports whether some partition has the status.
func (l PartitionLags) Has(status Status) bool { return l.statuses&bitOf(status) != 0 }

// AnyLost reports whether some partition has lost records.
func (l PartitionLags) AnyLost() bool { return l.anyLost }

// AnyUntimed reports whether some partition's time lag is unknown.
func (l PartitionLags) AnyUntimed() bool { return l.anyUntimed }

// AllOK reports whether no partition has another status.
func (l PartitionLags) AllOK() bool { return l.statuses&^bitOf(OK) == 0 }

// Statuses visits each status that some partition has.
func (l PartitionLags) Statuses() iter.Seq[Status] {
	return func(yield func(Status) bool) {
		for left := l.statuses; left != 0 && yield(Statuses[bits.TrailingZeros16(left)]); left &= left - 1 {
		}
	}
}

func bitOf(status Status) uint16 { return 1 << slices.Index(Statuses[:], status) }
