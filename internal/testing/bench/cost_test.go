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
	results := newTable(t, "commits", "delay", "monitor", "first", "warm", "x kadm: first", "warm", "requests: first", "warm", "CPU", "peak RSS", "")
	compare := func(delay time.Duration) {
		f.link.delay.Store(int64(delay))
		base := f.kadm()
		add := func(name string, c cost) {
			row := []string{
				strconv.Itoa(f.commits()), delay.String(), name, milliseconds(c.first.took()), milliseconds(c.warm.took()),
				ratio(c.first.took(), base.first.took()), ratio(c.warm.took(), base.warm.took()),
				strconv.Itoa(c.first.requests), strconv.Itoa(c.warm.requests), "", "", c.note,
			}
			if c.peakMiB > 0 {
				row[9], row[10] = milliseconds(c.cpu), fmt.Sprint(c.peakMiB, " MiB")
			}
			results.add(row...)
		}
		add("kadm.Lag", base)
		add("floor", f.floor())
		add("pushed", f.receiver(func() monitor { return f.startCollector() }))
		add("pulled", f.receiver(func() monitor { return f.startReader() }))
		if *peer != "" {
			add("peer", f.peer())
		}
	}

	f.grow(1, groupsPerBlock)
	f.warmUp()
	compare(20 * time.Millisecond)
	if *earlier != "" {
		f.compareFirstScrapes()
	}
	f.grow(10, 10*groupsPerBlock)
	f.warmUp()
	compare(20 * time.Millisecond)
	f.grow(10, 50*groupsPerBlock)
	f.atTheLimit()
}

// compareFirstScrapes takes turns, on the same logs.
func (f *fleet) compareFirstScrapes() {
	results := newTable(f.T, "checkout", "first scrape", "requests", "unsettled")
	f.advance(time.Now())
	for range 3 {
		for _, dir := range []string{*earlier, checkout} {
			c := f.startCollectorOf(dir)
			traffic, decode := c.await()
			c.stop()
			results.add(dir, milliseconds(traffic.took()), fmt.Sprint(traffic.requests), fmt.Sprint(decode().sums[unsettledMetric]))
		}
	}
}

// atTheLimit has the default max_partitions. Each log grows and the commits follow before each scrape, as far as the
// machine keeps up.
func (f *fleet) atTheLimit() {
	t := f.T
	results := newTable(t, "monitor", "scrape", "lags", "series", "unsettled", "duration")
	watch := func(name string, m monitor, interval time.Duration, outputs func() []output) {
		defer m.stop()
		began, rounds := time.Now(), 0
		for end := began.Add(time.Duration(*warmScrapes+1) * interval); time.Until(end) > interval/2; rounds++ {
			time.Sleep(time.Until(began.Add(time.Duration(rounds)*interval + interval/2)))
			f.advance(time.Now())
		}
		cpu, peak := m.cpu()/(time.Since(began)/interval+1), m.peakMiB()
		for i, out := range outputs() {
			out.requireWhole(t, f.commits())
			results.add(name, fmt.Sprint(i+1), fmt.Sprint(f.commits()), fmt.Sprint(out.series()),
				fmt.Sprint(out.sums[unsettledMetric]), fmt.Sprintf("%.1f s", out.sums[durationMetric]))
		}
		results.add(name, "CPU "+milliseconds(cpu), fmt.Sprint("peak RSS ", peak, " MiB"), fmt.Sprint(rounds, " rounds of traffic"))
	}

	f.advance(time.Now())
	r := f.startReader()
	watch("pulled", r, interval, r.readEachInterval())
	// Two cores cannot carry the brokers, the traffic and the export of so many points in one default interval.
	const slower = 2 * interval
	c := f.startCollector("--config", fmt.Sprintf("yaml:receivers: {kafka_lag: {collection_interval: %v, timeout: 12s}}", slower))
	watch(fmt.Sprint("pushed, every ", slower), c, slower, func() []output {
		c.stop()
		outputs := f.decode(c.take())
		require.GreaterOrEqual(t, len(outputs), *warmScrapes)
		return outputs[:len(outputs)-1] // the last may not have arrived whole
	})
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

func (f *fleet) receiver(start func() monitor) (c cost) {
	f.advance(time.Now())
	m := start()
	defer m.stop()
	last, decode := m.await()
	c.first = last
	first, before := decode(), m.cpu()
	first.requireWhole(f.T, f.commits())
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
