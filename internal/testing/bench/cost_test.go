package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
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

const warmScrapes = 5

func median(scrape func() tally) tally {
	var all []tally
	for range warmScrapes {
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
		add := func(monitor string, c cost) {
			row := []string{
				strconv.Itoa(f.commits()), delay.String(), monitor, milliseconds(c.first.took()), milliseconds(c.warm.took()),
				ratio(c.first.took(), base.warm.took()), ratio(c.warm.took(), base.warm.took()),
				strconv.Itoa(c.first.requests), strconv.Itoa(c.warm.requests), "", "", c.note,
			}
			if c.peakMiB > 0 {
				row[9], row[10] = milliseconds(c.cpu), fmt.Sprint(c.peakMiB, " MiB")
			}
			results.add(row...)
		}
		add("kadm.Lag", base)
		add("floor", f.floor())
		add("receiver", f.receiver())
		if *peer != "" {
			add("peer", f.peer())
		}
	}

	f.grow(1, groupsPerBlock)
	f.warmUp()
	compare(20 * time.Millisecond)
	compare(0)
	f.grow(10, 10*groupsPerBlock)
	compare(0)
}

// TestLimit has the default max_partitions. Nothing is written meanwhile: on a small machine, committing for so many
// groups would take the cores from the receiver.
func TestLimit(t *testing.T) {
	f := &fleet{stage: newStage(t)}
	f.grow(10, 50*groupsPerBlock)
	f.advance(time.Now())
	collector := f.startCollector()
	defer collector.stop()
	const scrapes = 5
	time.Sleep(scrapes * interval)
	cpu, peak := collector.cpu(), collector.peakMiB()

	results := newTable(t, "scrape", "lags", "series", "unsettled", "duration")
	outputs := f.decode(collector.take())
	require.GreaterOrEqual(t, len(outputs), scrapes-1)
	for i, out := range outputs[:scrapes-1] { // the last may not have arrived whole
		out.requireWhole(t, f.commits())
		results.add(fmt.Sprint(i+1), fmt.Sprint(f.commits()), fmt.Sprint(out.series()),
			fmt.Sprint(out.sums["kafka.lag.scrape.unsettled"]), fmt.Sprintf("%.1f s", out.sums["kafka.lag.scrape.duration"]))
	}
	results.add("CPU "+milliseconds(cpu/scrapes), fmt.Sprint("peak RSS ", peak, " MiB"))
}

// warmUp has the brokers compile what every monitor makes them do, as those of a cluster in use have.
func (f *fleet) warmUp() {
	for range 40 {
		_, err := lagByKadm(f.Context(), f.admin)
		require.NoError(f, err)
		_, err = f.admin.ListOffsetsAfterMilli(f.Context(), time.Now().Add(-time.Hour).UnixMilli())
		require.NoError(f, err)
		_, err = f.admin.DescribeTopicConfigs(f.Context(), topicNames(0, 1)...)
		require.NoError(f, err)
	}
}

func (f *fleet) receiver() (c cost) {
	f.advance(time.Now())
	collector := f.startCollector()
	defer collector.stop()
	last, exports := collector.await()
	c.first = last
	f.decodeOne(exports, f.commits())
	before := collector.cpu()
	c.warm = median(func() tally {
		f.advance(last.first.Add(interval))
		last, exports = collector.await()
		return last
	})
	c.cpu, c.peakMiB = (collector.cpu()-before)/warmScrapes, collector.peakMiB()

	out := f.decodeOne(exports, f.commits())
	c.note = fmt.Sprintf("last scrape: %d series, %.0f unsettled, %.2f s in all",
		out.series(), out.sums["kafka.lag.scrape.unsettled"], out.sums["kafka.lag.scrape.duration"])
	return c
}

// peer measures a monitor that asks Kafka when its page is requested.
func (f *fleet) peer() (c cost) {
	p := f.start(os.Environ(), strings.Fields(*peer)...)
	defer p.stop()
	scrape := func() tally {
		f.advance(time.Now())
		time.Sleep(2 * time.Second) // or it may answer from a cache
		kafkatest.Await(f, func(context.Context) error {
			f.link.take()
			response, err := http.Get(*peerURL)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			_, err = io.Copy(io.Discard, response.Body)
			return err
		})
		return f.link.take()
	}
	c.first = scrape()
	before := p.cpu()
	c.warm = median(scrape)
	c.cpu, c.peakMiB = (p.cpu()-before)/warmScrapes, p.peakMiB()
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
