package lag

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"time"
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

// names are what the numbers refer to by place, from 1.
type names struct {
	owners       []Owner
	transactions []*Transaction
}

// The numbers of one partition. Most are counted from what they are in a healthy one, and so are zero.
const (
	numberUnread = iota
	numberCommit
	numberTimeLag
	numberDrainTime
	numberStart
	numberOwner
	numberFlags
	numberIndex
	numberStatus
	numberLost
	numberFrom
	numberOldest
	numberEnd
	numberTimeSpan
	numberSince
	numberLastOwner
	numberTransaction
	numberReasons
)

type numbers [numberReasons + 1]int64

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

// placeOfOK is the place of that status in Statuses.
var placeOfOK = int64(slices.Index(Statuses[:], OK))

func (p *PartitionLag) numbers(place int, named *names) numbers {
	b, t := &p.Backlog.value, &p.Trouble
	n := numbers{
		numberIndex: int64(p.Index) - int64(place), numberStatus: int64(slices.Index(Statuses[:], p.Status)) - placeOfOK,
		numberCommit: p.Commit.value, numberUnread: b.Unread, numberLost: b.Lost, numberStart: b.Start,
		numberFrom: b.From - p.Commit.value, numberOldest: b.Oldest - b.From, numberEnd: b.End - b.Oldest - b.Unread,
		numberTimeLag: int64(p.TimeLag.value), numberTimeSpan: int64(p.TimeSpan.value), numberDrainTime: int64(p.DrainTime.value),
		numberOwner: named.placeOf(p.Owner), numberLastOwner: named.placeOf(t.LastOwner),
	}
	for i, flag := range [...]bool{
		p.Unowned, !p.DrainTime.known, p.TimeSpan.known, !p.Commit.known, !p.Backlog.known, !p.TimeLag.known, b.Ahead, b.Blocked, b.Found, t.Earlier,
	} {
		if flag {
			n[numberFlags] |= 1 << i
		}
	}
	for i, reason := range [...]Reason{p.Commit.reason, p.Backlog.reason, p.TimeLag.reason, p.TimeSpan.reason, p.DrainTime.reason} {
		n[numberReasons] |= int64(reason) << (8 * i)
	}
	if since, known := t.Since.Get(); known {
		n[numberSince] = since.Unix() + 1
	}
	if t.Transaction != nil {
		named.transactions = append(named.transactions, t.Transaction)
		n[numberTransaction] = int64(len(named.transactions))
	}
	return n
}

// setNumbers is the reverse, with the flags and the reasons in the same order.
func (p *PartitionLag) setNumbers(n *numbers, place int, named *names) {
	flag := func(i int) bool { return n[numberFlags]>>i&1 != 0 }
	reason := func(i int) Reason { return Reason(n[numberReasons] >> (8 * i)) }
	b, t := &p.Backlog.value, &p.Trouble

	p.Index, p.Status, p.Unowned = int32(n[numberIndex])+int32(place), Statuses[n[numberStatus]+placeOfOK], flag(0)
	p.Commit.value, p.Commit.known, p.Commit.reason = n[numberCommit], !flag(3), reason(0)
	p.Backlog.known, p.Backlog.reason = !flag(4), reason(1)
	b.Unread, b.Lost, b.Start, b.Ahead, b.Blocked, b.Found = n[numberUnread], n[numberLost], n[numberStart], flag(6), flag(7), flag(8)
	b.From = n[numberCommit] + n[numberFrom]
	b.Oldest = b.From + n[numberOldest]
	b.End = b.Oldest + b.Unread + n[numberEnd]
	p.TimeLag.value, p.TimeLag.known, p.TimeLag.reason = time.Duration(n[numberTimeLag]), !flag(5), reason(2)
	p.TimeSpan.value, p.TimeSpan.known, p.TimeSpan.reason = time.Duration(n[numberTimeSpan]), flag(2), reason(3)
	p.DrainTime.value, p.DrainTime.known, p.DrainTime.reason = time.Duration(n[numberDrainTime]), !flag(1), reason(4)
	p.Owner, *t = Maybe[Owner]{}, Trouble{}
	if t.Earlier = flag(9); n[numberOwner] != 0 {
		p.Owner = Known(named.owners[n[numberOwner]-1])
	}
	if n[numberLastOwner] != 0 {
		t.LastOwner = Known(named.owners[n[numberLastOwner]-1])
	}
	if n[numberSince] != 0 {
		t.Since = Known(time.Unix(n[numberSince]-1, 0).UTC())
	}
	if n[numberTransaction] != 0 {
		t.Transaction = named.transactions[n[numberTransaction]-1]
	}
}

// placeOf adds an owner, unless it is among the last few.
func (n *names) placeOf(owner Maybe[Owner]) int64 {
	const few = 16
	if !owner.known {
		return 0
	}
	for place := len(n.owners); place > max(len(n.owners)-few, 0); place-- {
		if n.owners[place-1] == owner.value {
			return int64(place)
		}
	}
	n.owners = append(n.owners, owner.value)
	return int64(len(n.owners))
}
