package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// The longest that the protocol can express: the open transaction must outlast the demo.
const transactionTimeout = math.MaxInt32 * time.Millisecond

// A cluster is a fake Kafka with the topics and groups of the cast.
type cluster struct {
	fake      *kfake.Cluster
	clients   []*kgo.Client
	consumers []*consumer
	steps     []func(ctx context.Context, elapsed time.Duration) error // each is run once a tick
}

func newCluster(ctx context.Context) (*cluster, error) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.BrokerConfigs(map[string]string{
		"transaction.max.timeout.ms": strconv.FormatInt(transactionTimeout.Milliseconds(), 10),
	}))
	if err != nil {
		return nil, err
	}
	c := &cluster{fake: fake}
	if err := c.stage(ctx); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *cluster) stage(ctx context.Context) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	for _, t := range topics {
		configs := map[string]string{}
		if t.retention > 0 {
			configs["retention.ms"] = strconv.FormatInt(t.retention.Milliseconds(), 10)
		}
		if err := c.fake.CreateTopic(t.name, t.partitions, configs); err != nil {
			return err
		}
	}
	for _, t := range topics {
		if err := c.addTraffic(ctx, client, t); err != nil {
			return fmt.Errorf("topic %s: %w", t.name, err)
		}
	}
	for _, g := range groups {
		if err := c.addGroup(ctx, kadm.NewClient(client), g); err != nil {
			return fmt.Errorf("group %s: %w", g.name, err)
		}
	}
	return nil
}

func (c *cluster) addTraffic(ctx context.Context, producer *kgo.Client, t topic) error {
	var history []*kgo.Record
	now := time.Now()
	for ago := t.history; ago > t.silentFor; ago -= tick {
		history = append(history, t.records(now.Add(-ago))...)
	}
	err := producer.ProduceSync(ctx, history...).FirstErr()
	if err != nil {
		return err
	}
	for p := range t.partitions {
		if err := c.fake.DeleteRecords(t.name, p, t.offset(t.history-t.trimmed)); err != nil {
			return err
		}
	}

	if t.silentFor > 0 {
		return nil
	}
	if t == payments {
		if producer, err = c.connect(kgo.TransactionalID("payment-gateway-1"), kgo.TransactionTimeout(transactionTimeout)); err != nil {
			return err
		}
		if err := producer.BeginTransaction(); err != nil {
			return err
		}
	}
	c.steps = append(c.steps, func(ctx context.Context, _ time.Duration) error {
		return producer.ProduceSync(ctx, t.records(time.Now())...).FirstErr()
	})
	return nil
}

// records is one tick's traffic.
func (t topic) records(at time.Time) []*kgo.Record {
	var records []*kgo.Record
	for p := range t.partitions {
		for range t.perTick {
			records = append(records, &kgo.Record{Topic: t.name, Partition: p, Timestamp: at})
		}
	}
	return records
}

func (c *cluster) addGroup(ctx context.Context, admin *kadm.Client, g group) error {
	for _, commit := range g.commits {
		var offsets kadm.Offsets
		for p := range commit.topic.partitions {
			offsets.AddOffset(commit.topic.name, p, commit.topic.offset(commit.ago), -1)
		}
		if err := admin.CommitAllOffsets(ctx, g.name, offsets); err != nil {
			return err
		}
	}
	for i, m := range g.members {
		consumer := &consumer{member: m, options: []kgo.Opt{
			kgo.SeedBrokers(c.fake.ListenAddrs()...), kgo.ClientID(fmt.Sprintf("%s-%d", g.name, i+1)), kgo.ConsumerGroup(g.name), kgo.ConsumeTopics(m.topic.name),
			kgo.DisableAutoCommit(), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.Balancers(kgo.RangeBalancer()), kgo.HeartbeatInterval(tick),
		}}
		c.consumers, c.steps = append(c.consumers, consumer), append(c.steps, consumer.step)
	}
	return nil
}

func (c *cluster) connect(options ...kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(append(options,
		kgo.SeedBrokers(c.fake.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))...)
	if err == nil {
		c.clients = append(c.clients, client)
	}
	return client, err
}

// live produces and consumes until ctx ends.
func (c *cluster) live(ctx context.Context) {
	var running sync.WaitGroup
	began := time.Now()
	for _, step := range c.steps {
		running.Go(func() {
			for ticks := time.Tick(tick); ctx.Err() == nil; <-ticks {
				// A member that loses its session, as when a laptop sleeps, reports that once and joins again.
				if err := step(ctx, time.Since(began)); err != nil && ctx.Err() == nil && !isRebalance(err) {
					fmt.Println("demo traffic:", err)
				}
			}
		})
	}
	running.Wait()
}

// isRebalance reports whether a commit was refused because the members changed, as they do at the start.
func isRebalance(err error) bool {
	return errors.Is(err, kerr.RebalanceInProgress) || errors.Is(err, kerr.IllegalGeneration)
}

func (c *cluster) close() {
	for _, consumer := range c.consumers {
		consumer.close()
	}
	for _, client := range c.clients {
		client.Close()
	}
	c.fake.Close()
}
