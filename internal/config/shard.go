package config

import (
	"errors"
	"fmt"

	"go.opentelemetry.io/collector/confmap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// maxShards only catches mistakes: every shard reads the whole cluster's metadata, so far fewer are of use.
const maxShards = 1000

// ShardConfig makes the receiver one of Count that divide the groups between them. Index counts from 0.
type ShardConfig struct {
	Index int `mapstructure:"index"`
	Count int `mapstructure:"count"`

	_ struct{}
}

// checkShardShape refuses a guess at either number: if every instance took itself for shard 0, the other shards' groups
// would go unwatched, with no error.
func checkShardShape(conf *confmap.Conf) error {
	if !conf.IsSet("shard") {
		return nil
	}
	for _, key := range []string{"index", "count"} {
		switch value := conf.Get("shard" + confmap.KeyDelimiter + key); value.(type) {
		case int, int64:
		case nil:
			return errors.New("shard needs a value for both index and count, as in shard: {index: 0, count: 3}: " +
				"check that its environment variables are set, or delete it to report every group")
		default: // the decoder would round 0.5 down
			return fmt.Errorf("shard.%s: %#v is not a whole number: write one, without quotes", key, value)
		}
	}
	return nil
}

func (c *ShardConfig) checked(m *Mistakes) lag.Shard {
	switch {
	case c == nil:
		return lag.Shard{}
	case c.Count < 1 || c.Count > maxShards:
		m.Add("shard.count", fmt.Sprintf("%d is not from 1 to %d: write how many instances divide the groups", c.Count, maxShards))
	case c.Index < 0 || c.Index >= c.Count:
		m.Add("shard.index", fmt.Sprintf("%d is outside shard.count (%d): write a number from 0 to %d", c.Index, c.Count, c.Count-1))
	}
	return lag.Shard{Index: c.Index, Count: c.Count}
}
