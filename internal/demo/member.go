package main

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// A consumer plays one member with a real client.
type consumer struct {
	member
	options []kgo.Opt
	client  *kgo.Client // nil while it is not running
}

// step does one tick's work, that long after the demo began.
func (c *consumer) step(ctx context.Context, elapsed time.Duration) (err error) {
	act := c.act(elapsed)
	if act.away {
		c.close()
		return nil
	}
	if c.client == nil {
		if c.client, err = kgo.NewClient(c.options...); err != nil {
			return err
		}
		c.client.PauseFetchPartitions(map[string][]int32{c.topic.name: c.hangsOn})
	}
	if act.hangs {
		return nil
	}
	polling, cancel := context.WithTimeout(ctx, tick)
	defer cancel()
	fetches := c.client.PollRecords(polling, act.reads)
	if err := fetches.Err(); err != nil && polling.Err() == nil {
		return err
	}
	return c.client.CommitRecords(ctx, fetches.Records()...)
}

func (c *consumer) close() {
	if c.client != nil {
		c.client.Close()
		c.client = nil
	}
}
