package kafka

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Transactions names the open transaction that starts at each partition's given offset, where Kafka tells. It is an extra,
// so nothing here is a fault.
//
// Kafka has no way to ask for our rights on transactional ids. It leaves an id that we may not describe out of a listing,
// and logs that. So only the blocking producers are listed, and a listing that names none is not soon repeated.
func (s *Session) Transactions(ctx context.Context, starts map[lag.Partition]int64) map[lag.Partition]lag.Transaction {
	if s.client.transactionsDenied.stands(s.scrape, latestRetry) {
		return nil
	}
	producers := s.blockingProducers(ctx, starts)
	if len(producers) == 0 {
		return nil
	}
	described, complete := s.describeTransactions(ctx, slices.Compact(slices.Sorted(maps.Values(producers))))
	switch {
	case len(described) > 0:
		s.client.transactionsDenied = denial{}
	case complete:
		s.client.transactionsDenied = s.client.transactionsDenied.renewed(s.scrape)
	}
	named := map[lag.Partition]lag.Transaction{}
	for p, producer := range producers {
		if transaction, found := described[producer]; found {
			named[p] = transactionOn(p, transaction)
		}
	}
	return named
}

// transactionOn gives no start if the coordinator has moved on from the transaction that the partition still holds open.
func transactionOn(p lag.Partition, t sarama.TransactionState) lag.Transaction {
	open := t.TransactionStartTime > 0 && slices.ContainsFunc(t.Topics, func(topic sarama.DescribeTransactionsResponseTopic) bool {
		return topic.Topic == p.Topic && slices.Contains(topic.Partitions, p.Index)
	})
	return lag.Transaction{
		ID: t.TransactionalID, ProducerID: t.ProducerID, Timeout: t.TransactionTimeout, Start: lag.KnownIf(time.UnixMilli(t.TransactionStartTime).UTC(), open),
	}
}

// blockingProducers asks the leaders, which takes the Read right.
func (s *Session) blockingProducers(ctx context.Context, starts map[lag.Partition]int64) map[lag.Partition]int64 {
	topics := groupBy(slices.Collect(maps.Keys(starts)), func(p lag.Partition) string { return p.Topic })
	var readable []lag.Partition
	for _, name := range s.Readable(ctx, slices.Collect(maps.Keys(topics))) {
		readable = append(readable, topics[name]...)
	}
	var mu sync.Mutex
	producers := map[lag.Partition]int64{}
	s.tryLeaders(ctx, 1.0/3, readable, func(ctx context.Context, leader string, partitions []lag.Partition) failures {
		response, err := ask(ctx, s, route{leader, commitsLane}, func(c *conn.Conn) (*sarama.DescribeProducersResponse, error) {
			return describeProducers(c, partitions)
		})
		if err != nil {
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		for _, topic := range response.Topics {
			for _, answer := range topic.Partitions {
				if answer.ErrorCode == sarama.ErrTopicAuthorizationFailed {
					s.client.rights.revoke(topic.Name, kmsg.ACLOperationRead)
				}
				p := lag.Partition{Topic: topic.Name, Index: answer.PartitionIndex}
				if start, asked := starts[p]; asked {
					if producer, found := firstOpen(answer.ActiveProducers, start); found {
						producers[p] = producer
					}
				}
			}
		}
		return nil
	})
	return producers
}

// firstOpen returns the producer of the oldest transaction that is open at the offset. It starts before that offset if
// retention has taken its first records.
func firstOpen(producers []sarama.ProducerState, offset int64) (id int64, found bool) {
	for _, p := range producers {
		if p.CurrentTxnStartOffset >= 0 && p.CurrentTxnStartOffset <= offset {
			id, found, offset = p.ProducerID, true, p.CurrentTxnStartOffset
		}
	}
	return id, found
}

func describeProducers(c *conn.Conn, partitions []lag.Partition) (*sarama.DescribeProducersResponse, error) {
	version, err := c.Version(kmsg.DescribeProducers, 0, 0)
	if err != nil {
		return nil, err
	}
	request := &sarama.DescribeProducersRequest{Version: version}
	for topic, partitions := range groupBy(partitions, func(p lag.Partition) string { return p.Topic }) {
		wanted := sarama.DescribeProducersRequestTopic{Name: topic}
		for _, p := range partitions {
			wanted.PartitionIndexes = append(wanted.PartitionIndexes, p.Index)
		}
		request.Topics = append(request.Topics, wanted)
	}
	return c.Broker.DescribeProducers(request)
}

// describeTransactions asks every broker, since a producer id does not tell its coordinator.
func (s *Session) describeTransactions(ctx context.Context, producers []int64) (described map[int64]sarama.TransactionState, complete bool) {
	ctx, cancel := s.phase(ctx, 1.0/2)
	defer cancel()
	var (
		mu sync.Mutex
		wg sync.WaitGroup
	)
	described, complete = map[int64]sarama.TransactionState{}, true
	for _, address := range s.layout().brokers {
		wg.Go(func() {
			states, err := ask(ctx, s, route{address, commitsLane}, func(c *conn.Conn) ([]sarama.TransactionState, error) { return transactionsOf(c, producers) })
			mu.Lock()
			defer mu.Unlock()
			complete = complete && err == nil
			for _, state := range states {
				if state.ErrorCode == sarama.ErrNoError {
					described[state.ProducerID] = state
				}
			}
		})
	}
	wg.Wait()
	return described, complete
}

func transactionsOf(c *conn.Conn, producers []int64) ([]sarama.TransactionState, error) {
	version, err := c.Version(kmsg.ListTransactions, 0, 0) // DescribeTransactions came with it
	if err != nil {
		return nil, err
	}
	listed, err := c.Broker.ListTransactions(&sarama.ListTransactionsRequest{Version: version, ProducerIDFilters: producers, DurationFilter: -1})
	if err != nil || len(listed.TransactionStates) == 0 {
		return nil, err
	}
	request := new(sarama.DescribeTransactionsRequest)
	for _, state := range listed.TransactionStates {
		request.TransactionalIDs = append(request.TransactionalIDs, state.TransactionalID)
	}
	described, err := c.Broker.DescribeTransactions(request)
	if err != nil {
		return nil, err
	}
	return described.TransactionStates, nil
}
