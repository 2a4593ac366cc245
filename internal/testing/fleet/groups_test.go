package fleet

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A row is one kind of client, and what is done to it.
type row struct {
	group   string // a * at the end stands for any rest
	healthy string // what it does; empty if it is broken from the start
	fault   string
	inflict func()
	later   time.Duration // than the others
	bound   time.Duration // from the fault to severity 2; zero if it must never get there
	cause   string        // of its first page, where Kafka shows one
	warning string        // a cause with which it must warn
	learns  time.Duration // until then it may page, for a pattern that is new
	unseen  bool          // the collector starts without waiting for its group
}

func (r row) fits(group string) bool {
	prefix, open := strings.CutSuffix(r.group, "*")
	return group == r.group || open && strings.HasPrefix(group, prefix)
}

// A step is done at a time after the collector's start.
type step struct {
	at time.Duration
	do func()
}

// stallBound is what an owner expects of a consumer that pauses or waits by design: a page once it has missed two
// commits, with a third of that and a minute to make sure. It does not follow the rule for pages.
func stallBound(period, delay time.Duration) time.Duration {
	return max(3*time.Minute, 2*period, time.Minute+(period+delay)*5/4)*4/3 + time.Minute
}

const (
	promptBound  = 5 * time.Minute
	noHabitBound = 16 * time.Minute

	// The faults that begin together are an outage. Bad records come apart from it, so that each is judged by itself.
	apart = 4 * time.Minute
)

func uuid(n int) string { return fmt.Sprintf("3f2b8c1e-7a4d-4e9b-b6c5-%012x", 0x9d41c07e52a0+n) }

// frameworks are the Java programs.
func frameworks(t *testing.T, broker string, orders *topic) []row {
	console := startJava(t, "console", kafkatest.ConsoleConsumerTool(), "--bootstrap-server", broker, "--topic", orders.name)
	startFlink(t, broker, "flink-10m", orders, 10*time.Minute)
	return []row{
		{group: "flink-2m", healthy: "Flink, a checkpoint every 2 minutes", fault: "killed",
			inflict: startFlink(t, broker, "flink-2m", orders, 2*time.Minute).Kill, bound: stallBound(2*time.Minute, 0)},
		{group: "flink-10m", healthy: "Flink, a checkpoint every 10 minutes", unseen: true},
		{group: "connect-file", cause: "members_gone", healthy: "Connect's file sink", fault: "killed", inflict: startFileSink(t, broker, orders).Kill, bound: promptBound},
		{group: "streams", cause: "members_gone", healthy: "Streams", fault: "killed", inflict: startStreams(t, broker, "streams", orders, "at_least_once").Kill, bound: promptBound},
		{group: "streams-eos", cause: "members_gone", healthy: "Streams with exactly-once", fault: "killed",
			inflict: startStreams(t, broker, "streams-eos", orders, "exactly_once_v2").Kill, bound: promptBound},
		{group: "console-consumer-*", healthy: "The console consumer", fault: "killed", inflict: console.Kill},
	}
}

// mirrored are groups of a second cluster, whose offsets MirrorMaker 2 copies to the one that is watched.
func mirrored(t *testing.T, broker string) ([]row, []step) {
	source := kafkatest.NewReal(t, kafkatest.Config{ID: "bWlycm9yLXNvdXJjZS0wMQ"})
	from := source.Addrs()[0]
	clicks, signups := newTopic(t, source, "clicks", 1, nil).flow(5, 1), newTopic(t, source, "signups", 1, nil).flow(2, 1)
	reader := startConsumer(t, from, "mirrored", clicks)
	startConsumer(t, from, "mirrored-quiet", signups)
	kafkatest.Await(t, func(ctx context.Context) error { // MirrorMaker looks for new groups only every 10 minutes
		for group, read := range map[string]*topic{"mirrored": clicks, "mirrored-quiet": signups} {
			if commits, err := source.Admin().FetchOffsets(ctx, group); len(commits[read.name]) == 0 {
				return fmt.Errorf("%s has not committed: %w", group, err)
			}
		}
		return nil
	})
	startMirrorMaker(t, from, broker)
	return []row{
		// A commit reaches the target through a checkpoint and a sync, each a minute apart.
		{group: "mirrored", healthy: "Synced by MirrorMaker 2", fault: "its source is killed", inflict: reader.kill, bound: promptBound + 2*time.Minute},
		{group: "mirrored-quiet", healthy: "The same, on a topic that goes quiet"},
	}, []step{{0, signups.quiet}}
}

// habits are librdkafka consumers that are healthy in ways that look like trouble.
func habits(t *testing.T, cluster *kafkatest.Cluster, orders *topic) ([]row, []step) {
	consume := func(group string, from *topic, options ...string) consumer {
		return startConsumer(t, cluster.Addrs()[0], group, from, options...)
	}
	events := newTopic(t, cluster, "events", 1, nil).flow(10, 1)
	sparse := newTopic(t, cluster, "sparse", 3, nil).fill(50).flow(1, 1)
	rare := newTopic(t, cluster, "rare", 3, nil).fill(10).flow(1, 0)
	fading := newTopic(t, cluster, "fading", 3, nil).flow(3, 3)
	history := newTopic(t, cluster, "history", 3, nil).fill(9000).flow(3, 3)

	archive := consume("connect-archive", events, "--commit=thousand", "--set=client.id=connector-consumer-archive-0")
	latest := consume("latest", sparse, "--set=auto.offset.reset=latest", "--fault=partition")
	lastOffset, neverSeen := consume("last-offset", fading, "--commit=last"), consume("last-offset-idle", rare, "--commit=last")
	deployed := consume("deployed", orders)
	consume("cg-control-"+uuid(0), orders, "--commit=never")
	var jobs []consumer

	rows := []row{
		{group: "minute-sink", cause: "all_hung", healthy: "Commits every 60 s, after a flush of 5 s", fault: "hangs",
			inflict: consume("minute-sink", orders, "--commit=minute").fail, bound: promptBound},
		// The next thousand can take a whole period to collect.
		{group: "connect-archive", cause: "all_hung", healthy: "A sink that commits every 1,000 records; its topic goes quiet", fault: "hangs, and records come again",
			inflict: func() { archive.fail(); events.resume() }, bound: 100*time.Second + stallBound(100*time.Second, 0)},
		{group: "job-5m", cause: "members_gone", healthy: "A job that runs every 5 minutes", fault: "runs no more",
			inflict: consume("job-5m", orders, "--run-every=300").kill, bound: stallBound(5*time.Minute, 0)},
		{group: "orders-retry", cause: "all_hung", healthy: "A retry consumer that waits 2 minutes", fault: "hangs",
			inflict: consume("orders-retry", orders, "--delay=120").fail, bound: stallBound(5*time.Second, 2*time.Minute)},
		{group: "latest", cause: "poison_record", healthy: "Starts at `latest`; two partitions hold only old records", fault: "never commits one's first new record",
			inflict: func() { latest.fail(); sparse.fill(1) }, later: apart, bound: promptBound},
		{group: "last-offset", cause: "all_hung", healthy: "Commits its last offset; its topic goes quiet", fault: "hangs, and records come again",
			inflict: func() { lastOffset.fail(); fading.resume() }, bound: promptBound},
		{group: "last-offset-idle", cause: "all_hung", healthy: "The same, on a topic that was quiet before the start", fault: "hangs, and records come again",
			inflict: func() { neverSeen.fail(); rare.resume() }, bound: noHabitBound},
		{group: "assigned", healthy: "Assigns itself one of four partitions", fault: "killed",
			inflict: consume("assigned", orders, "--assign=2").kill, bound: promptBound},
		{group: "backfill", cause: "all_hung", healthy: "Drains 2.5 hours of backlog, one partition at a time", fault: "hangs",
			inflict: consume("backfill", history, "--in-order", "--rate=20").fail, bound: promptBound},
		{group: "deployed", cause: "all_hung", healthy: "A deploy takes 3 minutes", fault: "hangs", inflict: func() { deployed.fail() }, bound: promptBound},
		{group: "cg-control-*", healthy: "Named as Iceberg's control group; never commits"},
		{group: "export-*", healthy: "Twenty jobs with a UUID in their names read for a minute", unseen: true},
	}
	return rows, []step{
		{time.Minute, func() {
			for n := range 20 {
				jobs = append(jobs, consume("export-"+uuid(n+1), orders))
			}
		}},
		{2 * time.Minute, func() {
			for _, job := range jobs {
				job.leave()
			}
		}},
		{4 * time.Minute, deployed.leave},
		{7 * time.Minute, func() { deployed = consume("deployed", orders) }},
		{2 * time.Minute, fading.quiet},
		{7 * time.Minute, events.quiet},
	}
}

// changes are librdkafka consumers that are renamed, scale to zero, or read two topics in two ways.
func changes(t *testing.T, cluster *kafkatest.Cluster, orders *topic) ([]row, []step) {
	consume := func(group string, from *topic, options ...string) consumer {
		return startConsumer(t, cluster.Addrs()[0], group, from, options...)
	}
	uploads := newTopic(t, cluster, "uploads", 2, nil).flow(2, 2)
	consume("shipping", newTopic(t, cluster, "orders-retry-10m", 1, nil).fill(660).flow(1, 1), "--delay=600")
	pay, scaled := consume("pay", orders), consume("cold-start", uploads)

	rows := []row{
		{group: "pay", warning: "replaced", healthy: "Stops at minute 9, when `pay-v2` takes over"},
		{group: "pay-v2", cause: "members_gone", healthy: "Its successor", fault: "killed", inflict: func() { pay.kill() }, bound: promptBound, unseen: true},
		{group: "cold-start", cause: "members_gone", healthy: "Scales to zero. Its first cold start takes 5 minutes and may page; the next takes 6", learns: 12 * time.Minute,
			fault: "records come, and it never starts", inflict: uploads.resume, bound: 15 * time.Minute},
		{group: "shipping", healthy: "Reads a main topic and a 10-minute retry topic", fault: "hangs on the main one", inflict: consume("shipping", orders).fail, bound: promptBound},
	}
	steps := []step{{9 * time.Minute, func() { pay.leave(); pay = consume("pay-v2", orders, "--set=auto.offset.reset=latest") }}}
	for _, idle := range []time.Duration{time.Minute, 8 * time.Minute, faultsAt - 45*time.Second} {
		steps = append(steps, step{idle, uploads.quiet}, step{idle + 30*time.Second, func() { scaled.leave() }})
	}
	for woken, takes := range map[time.Duration]time.Duration{2*time.Minute + 30*time.Second: 5 * time.Minute, 9*time.Minute + 30*time.Second: 6 * time.Minute} {
		steps = append(steps, step{woken, uploads.resume}, step{woken + takes, func() { scaled = consume("cold-start", uploads) }})
	}
	return rows, steps
}

// faults are prompt librdkafka consumers, one for each way to break.
func faults(t *testing.T, cluster *kafkatest.Cluster, orders *topic) []row {
	consume := func(group string, from *topic, options ...string) consumer {
		return startConsumer(t, cluster.Addrs()[0], group, from, options...)
	}
	payments := newTopic(t, cluster, "payments", 1, nil).flow(2, 1)
	invoices := newTopic(t, cluster, "invoices", 2, nil).flow(2, 2)
	expiring := newTopic(t, cluster, "expiring", 1, map[string]string{"retention.ms": "60000", "segment.ms": "5000"}).flow(2, 1)
	const lossBound = 70*time.Second + time.Minute // the retention, a segment and a retention check come first

	consume("blocked", payments)
	consume("shared", orders)
	consume("never-commits", orders, "--commit=never")
	consume("hung-before", newTopic(t, cluster, "refunds", 1, nil).fill(50), "--limit=40")
	const prompt, short = "Prompt", "Prompt, on a retention of 1 minute"
	return []row{
		{group: "killed", cause: "members_gone", healthy: prompt, fault: "killed", inflict: consume("killed", orders).kill, bound: promptBound},
		{group: "poisoned", cause: "poison_record", healthy: prompt, fault: "hangs on one partition", inflict: consume("poisoned", orders, "--fault=partition").fail, later: apart, bound: promptBound},
		{group: "evicted", cause: "rebalance_loop", healthy: prompt, fault: "evicted in a loop", bound: promptBound,
			inflict: consume("evicted", orders, "--fault=evicted", "--set=max.poll.interval.ms=10000", "--set=session.timeout.ms=10000").fail},
		{group: "slowed", cause: "consumer_slowed", healthy: prompt, fault: "reads a third of its traffic", inflict: consume("slowed", orders, "--fault=slow").fail, bound: 15 * time.Minute},
		{group: "delayed", healthy: prompt, fault: "steadily 5 minutes late", inflict: consume("delayed", orders, "--fault=late").fail, bound: 10 * time.Minute},
		{group: "blocked", cause: "open_transaction", healthy: prompt, fault: "a transaction hangs in front of it", inflict: func() { payments.hangTransaction(cluster) }, bound: promptBound},
		{group: "shared", cause: "members_gone", healthy: "Two services share a group id", fault: "one is killed", inflict: consume("shared", invoices).kill, bound: promptBound},
		{group: "expired-dead", cause: "members_gone", healthy: short, fault: "killed, and overtaken", inflict: consume("expired-dead", expiring).kill, bound: lossBound},
		{group: "expired-alive", cause: "all_hung", healthy: short, fault: "hangs, and is overtaken", inflict: consume("expired-alive", expiring).fail, bound: lossBound},
		{group: "hung-before", cause: "all_hung", fault: "10 behind on a quiet topic, from the start", bound: noHabitBound},
		{group: "never-commits", fault: "never commits, from the start", bound: noHabitBound},
	}
}
