package main

import "time"

// Records are produced, read and committed once a tick.
const tick = 250 * time.Millisecond

type topic struct {
	name       string
	partitions int32
	perTick    int           // records for each partition
	history    time.Duration // how long it has flowed when the demo starts
	trimmed    time.Duration // how much of that history retention has taken
}

// offset is where each partition stood that long before the demo started.
func (t topic) offset(ago time.Duration) int64 {
	return int64((t.history-ago)/tick) * int64(t.perTick)
}

var (
	orders   = topic{name: "orders", partitions: 3, perTick: 2, history: 10 * time.Minute}
	clicks   = topic{name: "clicks", partitions: 1, perTick: 10, history: time.Hour}
	sensors  = topic{name: "sensors", partitions: 1, perTick: 1, history: time.Hour, trimmed: 15 * time.Minute}
	payments = topic{name: "payments", partitions: 1, perTick: 1, history: time.Minute}

	topics = []topic{orders, clicks, sensors, payments}
)

// A commit is where a group starts on every partition of a topic.
type commit struct {
	topic topic
	ago   time.Duration
}

// A member reads one topic.
type member struct {
	topic   topic
	perTick int     // the most records that it reads; 0 for all
	hangsOn []int32 // partitions that it owns and never reads
}

type group struct {
	name, status, story string
	commits             []commit
	member              *member
}

var groups = []group{
	{
		name: "checkout", status: "ok", story: "keeps up",
		commits: []commit{{orders, 0}}, member: &member{topic: orders},
	},
	{
		name: "indexer", status: "stalled", story: "is alive, but hangs on one of its three partitions",
		commits: []commit{{orders, 4 * time.Minute}}, member: &member{topic: orders, hangsOn: []int32{1}},
	},
	{
		name: "billing", status: "stopped", story: "lost its last member",
		commits: []commit{{orders, 7 * time.Minute}},
	},
	{
		name: "audit", status: "uncommitted", story: "joined, and has never committed",
		member: &member{topic: orders, hangsOn: []int32{0, 1, 2}},
	},
	{
		name: "recommender", status: "falling_behind", story: "reads 8 of the 40 records that come each second",
		commits: []commit{{clicks, 20 * time.Second}}, member: &member{topic: clicks, perTick: 2},
	},
	{
		name: "archiver", status: "behind", story: "keeps pace, five minutes late",
		commits: []commit{{clicks, 5 * time.Minute}}, member: &member{topic: clicks, perTick: clicks.perTick},
	},
	{
		name: "backfill", status: "catching_up", story: "works off an hour's backlog",
		commits: []commit{{clicks, time.Hour}}, member: &member{topic: clicks, perTick: 2 * clicks.perTick},
	},
	{
		name: "mailer", status: "unsubscribed", story: "moved from clicks to orders, and left a commit behind",
		commits: []commit{{clicks, 30 * time.Minute}, {orders, 0}}, member: &member{topic: orders},
	},
	{
		name: "ledger", status: "blocked", story: "waits for a transaction that its producer never ends",
		commits: []commit{{payments, 0}}, member: &member{topic: payments},
	},
	{
		name: "analytics", status: "data_lost", story: "was overtaken by retention",
		commits: []commit{{sensors, 50 * time.Minute}},
	},
}
