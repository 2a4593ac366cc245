package kafkatest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A Transaction is open on one partition.
type Transaction struct {
	ID string // its producer's transactional id

	cluster   *Cluster
	client    *kgo.Client
	topic     string
	partition int32
	last      int64 // the offset of its last record
}

// Begin writes records in a transaction of a new producer, and leaves it open.
func (c *Cluster) Begin(t testing.TB, topic string, partition int32, records Records) *Transaction {
	t.Helper()
	id := Prefix() + topic
	client, err := kgo.NewClient(append(c.ClientOptions(), kgo.TransactionalID(id), kgo.TransactionTimeout(10*time.Minute))...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	Await(t, func(context.Context) error { return client.BeginTransaction() })
	batch := make([]*kgo.Record, records.Count)
	for i := range batch {
		batch[i] = &kgo.Record{Topic: topic, Partition: partition, Timestamp: records.stamp(i), Value: records.Value}
	}
	require.NoError(t, client.ProduceSync(t.Context(), batch...).FirstErr())
	return &Transaction{id, c, client, topic, partition, batch[len(batch)-1].Offset}
}

// Commit commits the transaction. Its marker takes one offset, and carries the broker's time.
func (x *Transaction) Commit(t testing.TB) {
	t.Helper()
	x.end(t, kgo.TryCommit)
}

// Abort aborts the transaction. Its marker takes one offset, and carries the broker's time.
func (x *Transaction) Abort(t testing.TB) {
	t.Helper()
	x.end(t, kgo.TryAbort)
}

// Kafka writes the marker after it has answered the producer.
func (x *Transaction) end(t testing.TB, how kgo.TransactionEndTry) {
	t.Helper()
	require.NoError(t, x.client.EndTransaction(t.Context(), how))
	Await(t, func(ctx context.Context) error {
		stable, err := x.cluster.end(ctx, x.topic, x.partition, readCommitted)
		if err == nil && stable <= x.last {
			return fmt.Errorf("the last stable offset is still %d", stable)
		}
		return err
	})
}

// End commits the transaction and waits for nothing, as suits one that another is open behind.
func (x *Transaction) End(ctx context.Context) error {
	return x.client.EndTransaction(ctx, kgo.TryCommit)
}
