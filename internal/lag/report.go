package lag

import (
	"iter"
	"time"
)

// A Report is everything that one scrape found. It does not change once the scrape has ended.
type Report struct {
	Up         bool
	ClusterID  string // empty until a broker has given one
	Groups     []GroupReport
	Topics     []TopicReport
	Incidents  []ClusterIncident
	Faults     []Fault
	Severity   Severity // the receiver's own
	Events     []Event  // all that happened in this scrape
	Told       []Event  // those to send out, with repeats and storms summed
	Recent     []Event  // the last that were told, oldest first
	GroupsSeen Maybe[int64]
	Unsettled  int64
	Duration   time.Duration // of the scrape

	// The receiver adds these to the engine's report.
	History    Maybe[time.Duration] // since it first watched the cluster, in this run or one that its store remembers
	HasStore   bool
	StoreFault string // why the store does not work, or empty
}

// A GroupReport is one group.
type GroupReport struct {
	Name       string
	Policy     Policy // what is in force
	Expected   bool   // an entry fits it
	State      State
	Protocol   Protocol
	Members    Maybe[int64]
	RestoreLag Maybe[int64]
	Topics     []GroupTopic
	Status     Status // the worst of its partitions, or one that only a whole group can have

	CommitsUnknown bool // so it may have more topics than these

	Team     string
	Severity Maybe[Severity] // unknown while the group is unreadable or not yet judged, and has no incident
	Incident *Incident       // nil if none is open
	Habit    Habit
	Outlook  Outlook

	Rebalances            int64         // changes of its members that were seen
	LateTime, WatchedTime time.Duration // over its target, and with a known time lag

	DesiredReplicas Maybe[int64]
	ScalingLimit    Maybe[ScalingLimit] // only when more replicas would not help
}

// A ScalingLimit is why more replicas would not help.
type ScalingLimit string

// The limits, as the limit attribute spells them.
const (
	PartitionCount ScalingLimit = "partitions"
	HotPartition   ScalingLimit = "hot_partition"
	NoGain         ScalingLimit = "no_gain"
	NoProgress     ScalingLimit = "no_progress"
)

// A GroupTopic is one group's progress on one topic.
type GroupTopic struct {
	Name       string
	Partitions PartitionLags // all of the topic's, unless those with no commit are ignored

	ConsumeRate       Maybe[float64] // records a second
	CatchUpTime       Maybe[time.Duration]
	RetentionHeadroom Maybe[time.Duration] // the Expiry's time, if all of the topic's limits can be measured
	Expiry            Maybe[Expiry]        // the nearest of those that can
	Silence           *Incident            // the topic's, while it is silent and the group has read all of it
}

// A PartitionLag is one group's progress on one partition.
type PartitionLag struct {
	Index   int32
	Unowned bool // it is known that no member owns the partition
	Commit  Maybe[int64]
	Backlog Maybe[Backlog]
	Owner   Maybe[Owner]

	TimeLag, TimeSpan, DrainTime Maybe[time.Duration]
	Status                       Status
	Trouble                      Trouble // zero while the status is ok
}

// A Backlog is what a group has not read of a partition. A share group's has only Unread, once it has a commit.
type Backlog struct {
	Unread, Lost int64
	Ahead        bool // the commit is beyond the end
	Blocked      bool // all that is unread lies behind an open transaction

	Found bool // the offset Oldest is known to hold a record

	Start  int64
	From   int64 // where the consumer would resume
	Oldest int64 // the oldest unread record: From, or later if markers and aborted records follow it
	End    int64
}

// A TopicReport is a topic that some reported group has, or that is watched.
type TopicReport struct {
	Name        string
	ID          TopicID
	Leaders     []int32          // broker ids, by partition; empty where they are not known
	Partitions  []Maybe[Offsets] // by partition index
	ProduceRate Maybe[float64]   // records a second
	IdleTime    Maybe[time.Duration]
	TopicVerdict
}

// A Status is the verdict on a PartitionLag.
type Status string

// The statuses, as the status attribute spells them.
const (
	Unknown       Status = "unknown"
	Ahead         Status = "ahead"
	DataLost      Status = "data_lost"
	OK            Status = "ok"
	Unsubscribed  Status = "unsubscribed"
	Uncommitted   Status = "uncommitted"
	Stopped       Status = "stopped"
	Blocked       Status = "blocked"
	Stalled       Status = "stalled"
	FallingBehind Status = "falling_behind"
	CatchingUp    Status = "catching_up"
	Behind        Status = "behind"
	Rewound       Status = "rewound"
)

// The statuses that only a whole group can have.
const (
	GroupMissing Status = "missing"
	NoPartitions Status = "no_partitions"
)

// Statuses lists every status of a partition.
var Statuses = [...]Status{
	Unknown, Ahead, DataLost, OK, Unsubscribed, Uncommitted, Stopped, Blocked, Stalled, FallingBehind, CatchingUp, Behind, Rewound,
}

// A Row is a PartitionLag with its place in a report.
type Row struct {
	PartitionLag
	Group *GroupReport
	Topic *GroupTopic
}

// Partition names the row's partition.
func (r Row) Partition() Partition { return Partition{r.Topic.Name, r.Index} }

// Rows visits every partition of every group.
func (r *Report) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for g := range r.Groups {
			group := &r.Groups[g]
			for t := range group.Topics {
				topic := &group.Topics[t]
				for p := range topic.Partitions.All() {
					if !yield(Row{p, group, topic}) {
						return
					}
				}
			}
		}
	}
}

// RowCount returns how many partitions all groups have.
func (r *Report) RowCount() (n int) {
	for i := range r.Groups {
		n += r.Groups[i].RowCount()
	}
	return n
}

// RowCount returns how many partitions the group has.
func (g *GroupReport) RowCount() (n int) {
	for i := range g.Topics {
		n += g.Topics[i].Partitions.Len()
	}
	return n
}
