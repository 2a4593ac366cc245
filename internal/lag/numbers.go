package lag

import (
	"slices"
	"time"
)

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

// The bits of numberFlags.
const (
	flagUnowned = iota
	flagNoDrainTime
	flagTimeSpan
	flagNoCommit
	flagNoBacklog
	flagNoTimeLag
	flagAhead
	flagBlocked
	flagFound
	flagEarlier
)

// The bytes of numberReasons.
const (
	reasonOfCommit = iota
	reasonOfBacklog
	reasonOfTimeLag
	reasonOfTimeSpan
	reasonOfDrainTime
)

// numbers are a PartitionLag in the form in which it is packed.
type numbers [numberReasons + 1]int64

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
		flagUnowned: p.Unowned, flagNoDrainTime: !p.DrainTime.known, flagTimeSpan: p.TimeSpan.known, flagNoCommit: !p.Commit.known,
		flagNoBacklog: !p.Backlog.known, flagNoTimeLag: !p.TimeLag.known, flagAhead: b.Ahead, flagBlocked: b.Blocked, flagFound: b.Found,
		flagEarlier: t.Earlier,
	} {
		if flag {
			n[numberFlags] |= 1 << i
		}
	}
	for i, reason := range [...]Reason{
		reasonOfCommit: p.Commit.reason, reasonOfBacklog: p.Backlog.reason, reasonOfTimeLag: p.TimeLag.reason,
		reasonOfTimeSpan: p.TimeSpan.reason, reasonOfDrainTime: p.DrainTime.reason,
	} {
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

// setNumbers is the reverse.
func (p *PartitionLag) setNumbers(n *numbers, place int, named *names) {
	flag := func(i int) bool { return n[numberFlags]>>i&1 != 0 }
	reason := func(i int) Reason { return Reason(n[numberReasons] >> (8 * i)) }
	b, t := &p.Backlog.value, &p.Trouble

	p.Index, p.Status, p.Unowned = int32(n[numberIndex])+int32(place), Statuses[n[numberStatus]+placeOfOK], flag(flagUnowned)
	p.Commit.value, p.Commit.known, p.Commit.reason = n[numberCommit], !flag(flagNoCommit), reason(reasonOfCommit)
	p.Backlog.known, p.Backlog.reason = !flag(flagNoBacklog), reason(reasonOfBacklog)
	b.Unread, b.Lost, b.Start, b.Ahead, b.Blocked, b.Found = n[numberUnread], n[numberLost], n[numberStart], flag(flagAhead), flag(flagBlocked), flag(flagFound)
	b.From = n[numberCommit] + n[numberFrom]
	b.Oldest = b.From + n[numberOldest]
	b.End = b.Oldest + b.Unread + n[numberEnd]
	p.TimeLag.value, p.TimeLag.known, p.TimeLag.reason = time.Duration(n[numberTimeLag]), !flag(flagNoTimeLag), reason(reasonOfTimeLag)
	p.TimeSpan.value, p.TimeSpan.known, p.TimeSpan.reason = time.Duration(n[numberTimeSpan]), flag(flagTimeSpan), reason(reasonOfTimeSpan)
	p.DrainTime.value, p.DrainTime.known, p.DrainTime.reason = time.Duration(n[numberDrainTime]), !flag(flagNoDrainTime), reason(reasonOfDrainTime)
	p.Owner, *t = Maybe[Owner]{}, Trouble{}
	if t.Earlier = flag(flagEarlier); n[numberOwner] != 0 {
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
