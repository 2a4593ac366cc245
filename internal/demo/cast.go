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
	retention  time.Duration // if it is not the default
	silentFor  time.Duration // its producer died that long before the demo started

	shows, story string // it shows a kind of incident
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
	traces   = topic{name: "traces", partitions: 1, perTick: 4, history: 10 * time.Minute, retention: 15 * time.Minute}

	refunds = topic{name: "refunds", partitions: 1, perTick: 1, history: time.Minute}

	stock  = topic{name: "stock", partitions: 1, perTick: 1, history: time.Hour, silentFor: 20 * time.Minute, shows: "silent", story: "lost its producer 20 minutes ago"}
	failed = topic{name: "refunds.DLT", partitions: 1, perTick: 1, shows: "dead_letters", story: "gets every record of refunds"}

	topics = []topic{orders, clicks, sensors, payments, traces, refunds, stock, failed}
)

// A commit is where a group starts on every partition of a topic.
type commit struct {
	topic topic
	ago   time.Duration
}

// A member reads one topic.
type member struct {
	topic   topic
	act     script
	hangsOn []int32 // partitions that it owns and never reads
}

// A script says what a member does that long after the demo began.
type script func(elapsed time.Duration) act

// An act is one tick's work. The zero act reads all that there is.
type act struct {
	reads int // the most records
	hangs bool
	away  bool // its process is not running
}

// troubleAt leaves the receiver time to see a group work.
const troubleAt = 10 * time.Second

func always(a act) script { return func(time.Duration) act { return a } }

func worksAndThen(later script) script {
	return func(elapsed time.Duration) act {
		if elapsed < troubleAt {
			return act{}
		}
		return later(elapsed)
	}
}

// runs starts a process in every period, and ends it after a while.
func runs(a act, period, lasting, offset time.Duration) script {
	return func(elapsed time.Duration) act {
		if (elapsed+offset)%period < lasting {
			return a
		}
		return act{away: true}
	}
}

var (
	works = always(act{})
	hangs = worksAndThen(always(act{hangs: true}))
)

func restarts(offset time.Duration) script {
	return worksAndThen(runs(act{hangs: true}, 8*time.Second, 7*time.Second, offset))
}

type group struct {
	name, shows, story string // it shows a cause, a kind of incident or a status
	commits            []commit
	members            []member
}

var groups = []group{
	{
		name: "checkout", shows: "ok", story: "keeps up",
		commits: []commit{{orders, 0}}, members: []member{{topic: orders, act: works}},
	},
	{
		name: "reports", shows: "ok", story: "is a job that runs every 12 seconds, and has no members in between",
		commits: []commit{{orders, 0}}, members: []member{{topic: orders, act: runs(act{}, 12*time.Second, 1500*time.Millisecond, 0)}},
	},
	{
		name: "indexer", shows: "poison_record", story: "is alive, but cannot get past a record on one of its three partitions",
		commits: []commit{{orders, 4 * time.Minute}}, members: []member{{topic: orders, act: works, hangsOn: []int32{1}}},
	},
	{
		name: "shipping", shows: "member_hung", story: "has three members, and one of them hangs",
		commits: []commit{{orders, 0}}, members: []member{{topic: orders, act: works}, {topic: orders, act: hangs}, {topic: orders, act: works}},
	},
	{
		name: "enricher", shows: "all_hung", story: "has two members, which both wait for a database",
		commits: []commit{{orders, 0}}, members: []member{{topic: orders, act: hangs}, {topic: orders, act: hangs}},
	},
	{
		name: "invoicer", shows: "members_gone", story: "works for ten seconds, and then its only member exits",
		commits: []commit{{orders, 0}}, members: []member{{topic: orders, act: worksAndThen(always(act{away: true}))}},
	},
	{
		name: "notifier", shows: "rebalance_loop", story: "has two members that keep restarting",
		commits: []commit{{orders, 0}}, members: []member{{topic: orders, act: restarts(0)}, {topic: orders, act: restarts(4 * time.Second)}},
	},
	{
		name: "ledger", shows: "open_transaction", story: "waits for a transaction that its producer never ends",
		commits: []commit{{payments, 0}}, members: []member{{topic: payments, act: works}},
	},
	{
		name: "sampler", shows: "data_at_risk", story: "reads so slowly that retention will overtake it within minutes",
		commits: []commit{{traces, 9 * time.Minute}}, members: []member{{topic: traces, act: always(act{reads: 1})}},
	},
	{
		name: "billing", shows: "stopped", story: "lost its last member before the receiver started",
		commits: []commit{{orders, 7 * time.Minute}},
	},
	{
		name: "audit", shows: "uncommitted", story: "joined, and has never committed",
		members: []member{{topic: orders, act: always(act{hangs: true})}},
	},
	{
		name: "recommender", shows: "falling_behind", story: "slows down to 8 of the 40 records that come each second",
		commits: []commit{{clicks, 0}}, members: []member{{topic: clicks, act: worksAndThen(always(act{reads: 2}))}},
	},
	{
		name: "archiver", shows: "behind", story: "keeps pace, five minutes late",
		commits: []commit{{clicks, 5 * time.Minute}}, members: []member{{topic: clicks, act: always(act{reads: clicks.perTick})}},
	},
	{
		name: "backfill", shows: "catching_up", story: "works off an hour's backlog",
		commits: []commit{{clicks, time.Hour}}, members: []member{{topic: clicks, act: always(act{reads: 2 * clicks.perTick})}},
	},
	{
		name: "mailer", shows: "unsubscribed", story: "moved from clicks to orders, and left a commit behind",
		commits: []commit{{clicks, 30 * time.Minute}, {orders, 0}}, members: []member{{topic: orders, act: works}},
	},
	{
		name: "analytics", shows: "data_lost", story: "was overtaken by retention",
		commits: []commit{{sensors, 50 * time.Minute}},
	},
	{
		name: "warehouse", shows: "ok", story: "has no lag, since nothing comes to stock",
		commits: []commit{{stock, stock.silentFor}}, members: []member{{topic: stock, act: works}},
	},
	{
		name: "refunder", shows: "ok", story: "has no lag, since it sets every record of refunds aside",
		commits: []commit{{refunds, 0}}, members: []member{{topic: refunds, act: works}},
	},
}
