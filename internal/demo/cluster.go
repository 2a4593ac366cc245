package main

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// The longest that the protocol can express: the open transaction must outlast the demo.
const transactionTimeout = math.MaxInt32 * time.Millisecond

// A cluster is a fake Kafka with the topics and groups of the cast.
type cluster struct {
	fake    *kfake.Cluster
	clients []*kgo.Client
	steps   []func(context.Context) error // each is run once a tick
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
		if err := c.fake.CreateTopic(t.name, t.partitions, nil); err != nil {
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
	for ago := t.history; ago > 0; ago -= tick {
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

	if t == payments {
		if producer, err = c.connect(kgo.TransactionalID(t.name), kgo.TransactionTimeout(transactionTimeout)); err != nil {
			return err
		}
		if err := producer.BeginTransaction(); err != nil {
			return err
		}
	}
	c.steps = append(c.steps, func(ctx context.Context) error {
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
	if g.member == nil {
		return nil
	}

	consumer, err := c.connect(kgo.ClientID(g.name+"-1"), kgo.ConsumerGroup(g.name), kgo.ConsumeTopics(g.member.topic.name),
		kgo.DisableAutoCommit(), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		return err
	}
	consumer.PauseFetchPartitions(map[string][]int32{g.member.topic.name: g.member.hangsOn})
	c.steps = append(c.steps, func(ctx context.Context) error {
		fetches := consumer.PollRecords(ctx, g.member.perTick)
		if err := fetches.Err(); err != nil {
			return err
		}
		return consumer.CommitRecords(ctx, fetches.Records()...)
	})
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
	for _, step := range c.steps {
		running.Go(func() {
			for ticks := time.Tick(tick); ctx.Err() == nil; <-ticks {
				// A member that loses its session, as when a laptop sleeps, reports that once and joins again.
				if err := step(ctx); err != nil && ctx.Err() == nil {
					fmt.Println("demo traffic:", err)
				}
			}
		})
	}
	running.Wait()
}

func (c *cluster) close() {
	for _, client := range c.clients {
		client.Close()
	}
	c.fake.Close()
}
