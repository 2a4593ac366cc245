package web

import "github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"

// A statusView is a status in plain words.
type statusView struct {
	tone
	Label, Meaning string
}

// A tone has a mark as well as a colour, for readers and printers that have no colour.
type tone struct{ Class, Mark string }

var (
	bad     = tone{"bad", "✖"}
	slow    = tone{"slow", "▲"}
	unclear = tone{"unclear", "?"}
	good    = tone{"good", "✔"}
	idle    = tone{"idle", "–"}
)

var statusViews = map[lag.Status]statusView{
	lag.DataLost:      {bad, "Data lost", "Retention deleted records before they were read."},
	lag.Stalled:       {bad, "Stalled", "Records wait and the commit does not move, though the consumer may be running."},
	lag.Stopped:       {bad, "Stopped", "Records wait, and no member is there to read them."},
	lag.GroupMissing:  {bad, "Missing", "The configuration names this group, but Kafka has nothing on it."},
	lag.Uncommitted:   {bad, "Never committed", "Records wait, and Kafka holds no commit."},
	lag.Blocked:       {bad, "Blocked", "All that is unread lies behind a producer's open transaction."},
	lag.Ahead:         {bad, "Ahead of the log", "The commit is beyond the end of the log, so records may be skipped."},
	lag.Unknown:       {unclear, "Unknown", "Its offsets could not be read in the last scrape."},
	lag.FallingBehind: {slow, "Falling behind", "Records come faster than they are read."},
	lag.Behind:        {slow, "Behind", "Records wait longer than the target."},
	lag.CatchingUp:    {slow, "Catching up", "Records wait longer than the target, but the backlog shrinks."},
	lag.Rewound:       {slow, "Rewound", "The commit went back, so records are read again."},
	lag.Unsubscribed:  {idle, "Unsubscribed", "Old commits remain on a topic that no member subscribes to."},
	lag.OK:            {good, "OK", "No sign of trouble."},
	lag.NoPartitions:  {idle, "No partitions", "It has no commit or assignment on any reported topic."},
}

var limits = map[lag.ScalingLimit]string{
	lag.PartitionCount: "there are no more partitions to share out",
	lag.HotPartition:   "one partition is more than its owner can read",
	lag.NoGain:         "the last replicas that were added did not make it read faster",
	lag.NoProgress:     "the consumers make no progress",
}
