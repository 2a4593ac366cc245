package lag

import "time"

// A Severity says how soon a person must act.
type Severity int64

// The severities, as the metrics give them.
const (
	Fine    Severity = iota
	Warning          // look at it by day
	Page             // act now
)

// An Incident is what is wrong with a group or a topic. It keeps its start while the rest changes.
type Incident struct {
	Kind     Kind      `json:"kind"`
	Severity Severity  `json:"severity"`
	Cause    Cause     `json:"cause"`
	Since    time.Time `json:"since"`   // when it was opened
	Summary  string    `json:"summary"` // one sentence, with the evidence
	Action   string    `json:"action"`  // the first thing to do

	Began        time.Time `json:"began,omitzero"`          // the trouble of its present kind
	BeganEarlier bool      `json:"began_earlier,omitzero"`  // perhaps: it was there when we began to watch
	Paged        time.Time `json:"paged,omitzero"`          // when its present page began; zero for a warning
	Outage       time.Time `json:"outage,omitzero"`         // the start of the outage that it shares with other groups
	Shared       string    `json:"outage_summary,omitzero"` // what those have in common, as a sentence with no full stop
}

// A Kind is a kind of incident. Each has an alert of its own.
type Kind string

// The kinds, as the kind attribute spells them.
const (
	KindDataLost      Kind = "data_lost"
	KindStuck         Kind = "stuck"
	KindBlocked       Kind = "blocked"
	KindDataAtRisk    Kind = "data_at_risk"
	KindLate          Kind = "late"
	KindAbandoned     Kind = "abandoned"
	KindMissing       Kind = "missing"
	KindAhead         Kind = "ahead"
	KindFallingBehind Kind = "falling_behind"
	KindHotPartition  Kind = "hot_partition"
	KindUnconfirmed   Kind = "unconfirmed"
)

// A Cause is why an incident happened, as far as Kafka shows it.
type Cause string

// The causes, as the cause attribute spells them.
const (
	CauseMembersGone     Cause = "members_gone"
	CauseRebalanceLoop   Cause = "rebalance_loop"
	CausePoisonRecord    Cause = "poison_record"
	CauseMemberHung      Cause = "member_hung"
	CauseAllHung         Cause = "all_hung"
	CauseOpenTransaction Cause = "open_transaction"
	CauseTrafficSurge    Cause = "traffic_surge"
	CauseConsumerSlowed  Cause = "consumer_slowed"
	CauseHotPartition    Cause = "hot_partition"
	CauseKafka           Cause = "kafka"
	CauseOneBroker       Cause = "one_broker"
	CauseMemberSlowed    Cause = "member_slowed"
	CauseReplaced        Cause = "replaced"
	CauseRewindLoop      Cause = "rewind_loop"
	CauseNotSubscribed   Cause = "not_subscribed"
	CauseUnassigned      Cause = "unassigned"
	CauseUnknown         Cause = "unknown"
)

// A Habit is what a group was seen to do while it worked.
type Habit struct {
	Period    Maybe[time.Duration] // how long records usually wait for the next commit
	Delay     Maybe[time.Duration] // how old they usually are beyond that when they are committed
	Step      Maybe[int64]         // how many records it collects before it commits, where that is regular
	Remainder int64                // the most that it leaves unread on a quiet partition
}

// An Outlook is where a group stands with the rule for pages.
type Outlook struct {
	UsualWait  Maybe[time.Duration] // of its oldest unread record, at this hour
	PagesAfter Maybe[time.Duration] // were it to stop now; unknown if it would not page
	LastActive Maybe[time.Time]     // when it last made progress
	Standing   time.Duration        // for which the commit that would page first has stood still
	Because    string               // why it would not page, or why it has so long

	PagesAt Maybe[time.Duration] // the time lag at which it pages, unless it is catching up
	Unused  Maybe[time.Time]     // since when it has shown no sign of life, once that makes it safe to delete
}

// A Trouble is the story of a partition whose status is not ok.
type Trouble struct {
	Since       Maybe[time.Time] // its commit has stood still, with records unread; or else it has been late
	Earlier     bool             // perhaps: it was so when we began to watch
	LastOwner   Maybe[Owner]
	Transaction *Transaction // that blocks it, where Kafka tells
}

// A Transaction is a producer's open transaction.
type Transaction struct {
	ID         string // the producer's transactional.id
	ProducerID int64
	Start      Maybe[time.Time] // unknown if it hangs: its coordinator takes it for ended, so no timeout will end it
	Timeout    time.Duration
}
