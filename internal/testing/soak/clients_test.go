package soak

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// clients are producers and consumers that stop together, and enter all they do in the ledger.
type clients struct {
	t       *testing.T
	ledger  *ledger
	options []kgo.Opt
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	hung    atomic.Bool // the consumers stay in their groups, and neither poll nor commit
}

func newClients(t *testing.T, cluster *kafkatest.Cluster, l *ledger) *clients {
	// Short timeouts take the clients off a paused broker soon after the cluster has given up on it.
	c := &clients{t: t, ledger: l, options: append(cluster.ClientOptions(),
		kgo.MetadataMinAge(250*time.Millisecond), kgo.RetryBackoffFn(func(int) time.Duration { return 250 * time.Millisecond }),
		kgo.RequestTimeoutOverhead(3*time.Second), kgo.ProduceRequestTimeout(3*time.Second), kgo.ProducerLinger(0))}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	t.Cleanup(c.stop)
	return c
}

func (c *clients) stop() {
	c.cancel()
	c.running.Wait()
}

// connect returns a client that stop closes, since nothing else interrupts an idempotent produce.
func (c *clients) connect(options ...kgo.Opt) (_ *kgo.Client, hangUp func(), _ error) {
	client, err := kgo.NewClient(slices.Concat(c.options, options)...)
	ctx, hangUp := context.WithCancel(c.ctx)
	if err == nil {
		c.running.Go(func() {
			<-ctx.Done()
			client.Close()
		})
	}
	return client, hangUp, err
}

// rest reports whether the clients are to go on after a pause.
func (c *clients) rest(d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-c.ctx.Done():
	}
	return c.ctx.Err() == nil
}

func (c *clients) write(client *kgo.Client, p *life, f fate) (*write, error) {
	w := p.send(f)
	record, err := client.ProduceSync(c.ctx, &kgo.Record{Topic: p.topic, Partition: p.partition, Timestamp: w.sent}).First()
	if err == nil {
		w.acked, w.offset = time.Now(), record.Offset
	}
	return w, err
}

// produce gives each partition a rate of its own, so that one's numbers cannot pass for another's. The slow ones
// mostly stand still during a scrape, and then the ledger allows only one lag.
func (c *clients) produce(lives []*life) {
	for _, p := range lives {
		client, _, err := c.connect()
		require.NoError(c.t, err)
		c.running.Go(func() {
			for c.rest(time.Duration([]int{130, 830, 2300}[p.partition]) * time.Millisecond) {
				_, _ = c.write(client, p, delivered) // the ledger has the failure
			}
		})
	}
}

// transact writes transactions of three records and aborts every third. After every twelfth, which is an abort, it
// leaves the partition quiet: a consumer then sits before markers and aborted records only.
func (c *clients) transact(p *life, quiet time.Duration) {
	c.running.Go(func() {
		for n := 1; c.rest(time.Second); {
			// After an error a new producer takes over, which ends what the old one left open.
			client, hangUp, err := c.connect(kgo.TransactionalID(fmt.Sprint(p.topic, p.partition)))
			if !assert.NoError(c.t, err) {
				return
			}
			for ; c.rest(700*time.Millisecond) && c.transaction(client, p, n%3 != 0) == nil; n++ {
				if n%12 == 0 {
					c.rest(quiet)
				}
			}
			hangUp()
		}
	})
}

func (c *clients) transaction(client *kgo.Client, p *life, keep bool) error {
	if err := client.BeginTransaction(); err != nil {
		return err
	}
	defer p.send(withheld) // the marker
	var writes []*write
	for range 3 {
		w, err := c.write(client, p, undecided)
		if err != nil {
			return err
		}
		writes = append(writes, w)
	}
	if err := client.EndTransaction(c.ctx, kgo.TransactionEndTry(keep)); err != nil {
		return err
	}
	for _, w := range writes {
		if w.fate = withheld; keep {
			w.fate = delivered
		}
	}
	return nil
}

// consume adds a member to a group. Every second or so it commits the records that are older than the delay.
func (c *clients) consume(group string, protocol kafkatest.Protocol, delay time.Duration, lives []*life) {
	balancer := kgo.Balancers(kgo.RangeBalancer())
	if protocol == kafkatest.Consumer {
		balancer = kgo.ServerSideBalancer()
	}
	var topics []string
	for _, p := range lives {
		topics = append(topics, p.topic)
	}
	client, _, err := c.connect(kgo.ConsumerGroup(group), balancer, kgo.ConsumeTopics(topics...), kgo.DisableAutoCommit(),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(time.Second), kgo.RebalanceTimeout(10*time.Second))
	require.NoError(c.t, err)
	c.running.Go(func() {
		held := map[*life][]*kgo.Record{}
		for c.rest(1100 * time.Millisecond) {
			if c.hung.Load() {
				continue
			}
			ctx, cancel := context.WithTimeout(c.ctx, 100*time.Millisecond)
			for _, r := range client.PollFetches(ctx).Records() {
				p := lives[slices.IndexFunc(lives, func(p *life) bool { return p.topic == r.Topic && p.partition == r.Partition })]
				held[p] = append(held[p], r)
			}
			cancel()
			for p, records := range held {
				held[p] = c.commitDue(client, group, p, records, time.Now().Add(-delay))
			}
		}
	})
}

// commitDue returns the records that are still to be committed.
func (c *clients) commitDue(client *kgo.Client, group string, p *life, records []*kgo.Record, due time.Time) []*kgo.Record {
	n := 0
	for n < len(records) && records[n].Timestamp.Before(due) {
		n++
	}
	if n == 0 {
		return records
	}
	if commit := c.ledger.sendCommit(p, group, records[n-1].Offset+1); commit != nil {
		if client.CommitRecords(c.ctx, records[n-1]) != nil {
			return records
		}
		c.ledger.ackCommit(commit)
	}
	return records[n:]
}
