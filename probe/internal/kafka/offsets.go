package kafka

import (
	"cmp"
	"context"
	"errors"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/stall"
)

// Commits reads the group's commits in one request.
func (c *Client) Commits(ctx context.Context, coordinator Route, partitions []stall.Partition) map[stall.Partition]stall.Commit {
	var response *sarama.OffsetFetchResponse
	err := coordinator.Err
	if err == nil {
		response, err = ask(ctx, c, coordinator.Address, func(b *sarama.Broker) (*sarama.OffsetFetchResponse, error) {
			return b.FetchOffset(sarama.NewOffsetFetchRequest(c.config.Version, c.group, byTopic(partitions)))
		})
	}
	if err == nil {
		err = errorOf(response.GroupError())
	}
	commits := make(map[stall.Partition]stall.Commit, len(partitions))
	for _, p := range partitions {
		commit := stall.Commit{Err: err}
		if err == nil {
			commit = commitOf(response.GetBlock(p.Topic, p.Index))
		}
		if errors.Is(commit.Err, sarama.ErrGroupIDNotFound) {
			commit.Err = nil
		}
		commit.Err = c.failed(commit.Err)
		commits[p] = commit
	}
	return commits
}

func commitOf(block *sarama.OffsetFetchResponseBlock) stall.Commit {
	switch {
	case block == nil:
		return stall.Commit{Err: sarama.ErrIncompleteResponse}
	case block.Err != sarama.ErrNoError || block.Offset < 0:
		return stall.Commit{Err: errorOf(block.Err)}
	default:
		return stall.Commit{Offset: block.Offset, Exists: true}
	}
}

// Logs reads where the partitions of one leader start and end, in two requests.
func (c *Client) Logs(ctx context.Context, leader string, partitions []stall.Partition) map[stall.Partition]stall.Log {
	var ends *sarama.OffsetResponse
	starts, err := c.listOffsets(ctx, leader, partitions, sarama.OffsetOldest)
	if err == nil {
		ends, err = c.listOffsets(ctx, leader, partitions, sarama.OffsetNewest)
	}
	logs := make(map[stall.Partition]stall.Log, len(partitions))
	for _, p := range partitions {
		log := stall.Log{Err: err}
		if err == nil {
			log = logOf(starts.GetBlock(p.Topic, p.Index), ends.GetBlock(p.Topic, p.Index))
		}
		log.Err = c.failed(log.Err)
		logs[p] = log
	}
	return logs
}

func (c *Client) listOffsets(ctx context.Context, leader string, partitions []stall.Partition, which int64) (*sarama.OffsetResponse, error) {
	return ask(ctx, c, leader, func(b *sarama.Broker) (*sarama.OffsetResponse, error) {
		request := sarama.NewOffsetRequest(c.config.Version)
		request.IsolationLevel = c.config.Consumer.IsolationLevel
		for _, p := range partitions {
			request.AddBlock(p.Topic, p.Index, which, 1)
		}
		return b.GetAvailableOffsets(request)
	})
}

func logOf(start, end *sarama.OffsetResponseBlock) stall.Log {
	if start == nil || end == nil {
		return stall.Log{Err: sarama.ErrIncompleteResponse}
	}
	err := cmp.Or(errorOf(end.Err), errorOf(start.Err))
	if err == nil && (start.Offset < 0 || end.Offset < 0) {
		err = sarama.ErrOffsetNotAvailable
	}
	return stall.Log{Start: start.Offset, End: end.Offset, Err: err}
}
