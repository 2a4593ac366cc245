package fleet

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A topic has a producer, which writes to its partitions in turn.
type topic struct {
	t          *testing.T
	name       string
	partitions int32
	producer   *kgo.Client
	flowing    atomic.Int32 // how many of the first partitions get records
}

func newProducer(t *testing.T, cluster *kafkatest.Cluster, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(cluster.ClientOptions(), options...)...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func newTopic(t *testing.T, cluster *kafkatest.Cluster, name string, partitions int32, configs map[string]string) *topic {
	var replicas [][]int32
	brokers := int32(len(cluster.Addrs()))
	for partition := range partitions {
		replicas = append(replicas, []int32{partition % brokers, (partition + 1) % brokers, (partition + 2) % brokers}[:brokers])
	}
	cluster.CreateTopicWith(t, name, configs, replicas...)
	return &topic{t: t, name: name, partitions: partitions, producer: newProducer(t, cluster)}
}

func (p *topic) record(partition int32, n int, stamp time.Time) *kgo.Record {
	return &kgo.Record{Topic: p.name, Partition: partition, Value: []byte(strconv.Itoa(n % 101)), Timestamp: stamp}
}

// fill gives each partition the records of the past seconds, one for each.
func (p *topic) fill(seconds int) *topic {
	var records []*kgo.Record
	for n := range seconds {
		for partition := range p.partitions {
			records = append(records, p.record(partition, n, time.Now().Add(time.Duration(n-seconds)*time.Second)))
		}
	}
	require.NoError(p.t, p.producer.ProduceSync(p.t.Context(), records...).FirstErr())
	return p
}

// flow writes so many records a second to the first partitions together, until the test ends.
func (p *topic) flow(rate int, partitions int32) *topic {
	p.flowing.Store(partitions)
	go func(ctx context.Context) {
		ticks := time.Tick(time.Second / time.Duration(rate))
		for n := 0; ctx.Err() == nil; n++ {
			<-ticks
			if flowing := p.flowing.Load(); flowing > 0 {
				p.producer.Produce(ctx, p.record(int32(n)%flowing, n, time.Now()), nil)
			}
		}
	}(p.t.Context())
	return p
}

func (p *topic) quiet()  { p.flowing.Store(0) }
func (p *topic) resume() { p.flowing.Store(p.partitions) }

const badRecord = "bad record"

// spoil writes a bad record to a partition, at an offset that is so far into a batch of that size.
func (p *topic) spoil(partition int32, batch, into int64) {
	p.quiet()
	defer p.resume()
	for {
		written, err := p.producer.ProduceSync(p.t.Context(), p.record(partition, 0, time.Now())).First()
		if require.NoError(p.t, err); (written.Offset+1)%batch == into {
			break
		}
	}
	require.NoError(p.t, p.producer.ProduceSync(p.t.Context(), &kgo.Record{Topic: p.name, Partition: partition, Value: []byte(badRecord)}).FirstErr())
}

// hangTransaction writes a record in a transaction, and leaves that open until after the run.
func (p *topic) hangTransaction(cluster *kafkatest.Cluster) {
	producer := newProducer(p.t, cluster, kgo.TransactionalID("hung"), kgo.TransactionTimeout(time.Hour))
	require.NoError(p.t, producer.BeginTransaction())
	require.NoError(p.t, producer.ProduceSync(p.t.Context(), p.record(0, 0, time.Now())).FirstErr())
}
