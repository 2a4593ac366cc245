package bench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A cost is one monitor's first scrape, and the median of the next ones. CPU and memory are a whole process's.
type cost struct {
	first, warm tally
	cpu         time.Duration // for each warm scrape
	peakMiB     int
	note        string
}

func median(scrape func() tally) tally {
	var all []tally
	for range *warmScrapes {
		all = append(all, scrape())
	}
	slices.SortFunc(all, func(a, b tally) int { return cmp.Compare(a.took(), b.took()) })
	return all[len(all)/2]
}

func TestCost(t *testing.T) {
	f := &fleet{stage: newStage(t)}
	f.link.delay.Store(int64(20 * time.Millisecond))
	results := newTable(t, "commits", "monitor", "first", "warm", "x kadm: first", "warm", "requests: first", "warm", "CPU", "peak RSS", "")
	var base cost
	add := func(name string, c cost) {
		row := []string{
			strconv.Itoa(f.commits()), name, milliseconds(c.first.took()), milliseconds(c.warm.took()),
			ratio(c.first.took(), base.first.took()), ratio(c.warm.took(), base.warm.took()),
			strconv.Itoa(c.first.requests), strconv.Itoa(c.warm.requests), "", "", c.note,
		}
		if c.peakMiB > 0 {
			row[8], row[9] = milliseconds(c.cpu), fmt.Sprint(c.peakMiB, " MiB")
		}
		results.add(row...)
	}
	others := func() {
		f.warmUp()
		base = f.kadm()
		add("kadm.Lag", base)
		add("floor", f.floor())
		if *peer != "" {
			add("peer", f.peer())
		}
	}
	pulled := func(b build) monitor { return f.startReader(b) }
	split := func(b build) monitor { return f.startCollector(b) }
	whole := func(b build) monitor { return f.startCollector(b, "--set", "receivers.kafka_lag.split_scrapes=false") }
	compare := func(name string, start func(build) monitor, env ...string) {
		add(name, f.receiver(start, f.withPast(env...)))
		if *earlier != "" {
			add(name+", earlier", f.receiver(start, build{checkout: *earlier, env: env}))
		}
	}

	f.grow(1, groupsPerBlock)
	others()
	add("pulled", f.receiver(pulled, f.withPast()))
	add("pushed", f.receiver(split, f.withPast()))

	f.grow(10, 10*groupsPerBlock)
	others()
	compare("pulled", pulled)
	compare("pushed", split)
	compare("pushed whole, GOGC=100", whole, "GOGC=100")
	add("pulled, GOGC=100", f.receiver(pulled, f.withPast("GOGC=100")))
	add("pulled, empty store", f.receiver(pulled, ours))

	f.grow(10, 100*groupsPerBlock)
	f.aMillion()
}

// aMillion has twice the default max_partitions. Each log grows and the commits follow before each scrape, as far as the
// machine keeps up.
func (f *fleet) aMillion() {
	results, withPast := newTable(f.T, "scrape", "lags", "series", "unsettled", "duration"), f.withPast()
	f.advance(time.Now())
	r := f.startReader(withPast, "--set", fmt.Sprint("receivers.kafka_lag.max_partitions=", f.commits()))
	defer r.stop()
	outputs, began, rounds := r.readEachInterval(), time.Now(), 0
	for end := began.Add(time.Duration(2**warmScrapes+1) * interval); time.Until(end) > interval/2; rounds++ {
		time.Sleep(time.Until(began.Add(time.Duration(rounds)*interval + interval/2)))
		f.advance(time.Now())
	}
	cpu, peak := r.cpu()/(time.Since(began)/interval+1), r.peakMiB()
	results.add("", "CPU "+milliseconds(cpu), fmt.Sprint("peak RSS ", peak, " MiB"), fmt.Sprint(rounds, " rounds of traffic"))
	for i, out := range outputs() {
		results.add(fmt.Sprint(i+1), fmt.Sprint(out.points[lagMetric]), fmt.Sprint(out.series()),
			fmt.Sprint(out.sums[unsettledMetric]), fmt.Sprintf("%.1f s", out.sums[durationMetric]))
		out.requireWhole(f.T, f.commits())
	}
}

// warmUp has the brokers compile what every monitor makes them do, as those of a cluster in use have.
func (f *fleet) warmUp() {
	for range 25 {
		_, err := lagByKadm(f.Context(), f.admin)
		require.NoError(f, err)
		_, err = f.admin.ListOffsetsAfterMilli(f.Context(), time.Now().Add(-time.Hour).UnixMilli())
		require.NoError(f, err)
		_, err = f.admin.DescribeTopicConfigs(f.Context(), topicNames(0, 1)...)
		require.NoError(f, err)
	}
}

// A monitor is the receiver, with one way out for its series.
type monitor interface {
	await() (traffic tally, decode func() output)
	cpu() time.Duration
	peakMiB() int
	stop()
}

func (f *fleet) receiver(start func(build) monitor, b build) (c cost) {
	f.advance(time.Now())
	m := start(b)
	defer m.stop()
	last, decode := m.await()
	c.first = last
	first, before := decode(), m.cpu()
	first.requireWhole(f.T, f.commits())
	if b.store != "" {
		require.Equal(f, f.groups, first.points[periodMetric], "the first scrape knows every habit")
	}
	c.warm = median(func() tally {
		f.advance(last.first.Add(interval))
		last, decode = m.await()
		return last
	})
	c.cpu, c.peakMiB = (m.cpu()-before)/time.Duration(*warmScrapes), m.peakMiB()

	out := decode()
	out.requireWhole(f.T, f.commits())
	c.note = fmt.Sprintf("first scrape: %.0f unsettled; last: %d series, %.0f unsettled, %.2f s in all",
		first.sums[unsettledMetric], out.series(), out.sums[unsettledMetric], out.sums[durationMetric])
	return c
}

// peer measures a monitor that asks Kafka when its page is requested.
func (f *fleet) peer() (c cost) {
	p := f.start(os.Environ(), strings.Fields(*peer)...)
	defer p.stop()
	scrape := func() tally {
		f.advance(time.Now())
		time.Sleep(2 * time.Second) // or it may answer from a cache
		kafkatest.Await(f, func(ctx context.Context) error {
			f.link.take()
			_, err := getGzipped(ctx, *peerURL)
			return err
		})
		return f.link.take()
	}
	c.first = scrape()
	before := p.cpu()
	c.warm = median(scrape)
	c.cpu, c.peakMiB = (p.cpu()-before)/time.Duration(*warmScrapes), p.peakMiB()
	return c
}

func lagByKadm(ctx context.Context, admin *kadm.Client) (kadm.DescribedGroupLags, error) {
	listed, err := admin.ListGroups(ctx)
	if err != nil {
		return nil, err
	}
	return admin.Lag(ctx, listed.Groups()...)
}

// inProcess measures a client library, through the link.
func (f *fleet) inProcess(prepare func(*kgo.Client) (scrape func())) cost {
	client, err := kgo.NewClient(kgo.SeedBrokers(f.link.addrs()...), kgo.DisableClientMetrics())
	require.NoError(f, err)
	defer client.Close()
	scrape := prepare(client)
	measured := func() tally {
		time.Sleep(time.Second) // the brokers' caches cool between a monitor's scrapes too
		f.link.take()
		scrape()
		return f.link.take()
	}
	return cost{first: measured(), warm: median(measured)}
}

// kadm is the call behind contrib's kafka_metrics receiver.
func (f *fleet) kadm() cost {
	return f.inProcess(func(client *kgo.Client) func() {
		return func() {
			lags, err := lagByKadm(f.Context(), kadm.NewClient(client))
			require.NoError(f, err)
			require.Len(f, lags, f.groups)
		}
	})
}

// floor is the least that lag takes once groups and leaders are known: all commits, and then all ends.
func (f *fleet) floor() cost {
	var commits [brokers]kmsg.OffsetFetchRequest
	var ends [brokers]kmsg.ListOffsetsRequest
	groups, err := f.admin.ListGroups(f.Context())
	require.NoError(f, err)
	for name, group := range groups {
		commits[group.Coordinator].Groups = append(commits[group.Coordinator].Groups, kmsg.OffsetFetchRequestGroup{Group: name, MemberEpoch: -1})
	}
	topics, err := f.admin.ListTopics(f.Context())
	require.NoError(f, err)
	for name, topic := range topics {
		var led [brokers][]kmsg.ListOffsetsRequestTopicPartition
		for index, p := range topic.Partitions {
			led[p.Leader] = append(led[p.Leader], kmsg.ListOffsetsRequestTopicPartition{Partition: index, CurrentLeaderEpoch: -1, Timestamp: -1})
		}
		for id := range ends {
			ends[id].ReplicaID, ends[id].Topics = -1, append(ends[id].Topics, kmsg.ListOffsetsRequestTopic{Topic: name, Partitions: led[id]})
		}
	}
	return f.inProcess(func(client *kgo.Client) func() {
		round := func(requestFor func(id int) kmsg.Request) {
			var requests errgroup.Group
			for id, broker := range client.SeedBrokers() {
				requests.Go(func() error {
					_, err := broker.Request(f.Context(), requestFor(id))
					return err
				})
			}
			require.NoError(f, requests.Wait())
		}
		return func() {
			round(func(id int) kmsg.Request { return &commits[id] })
			round(func(id int) kmsg.Request { return &ends[id] })
		}
	})
}
