package collector

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestAShardComesFromTheFileOrTheEnvironment(t *testing.T) {
	t.Setenv("ORDINAL", "2")
	for yaml, want := range map[string]lag.Shard{
		`brokers: a`:                                 {},
		`shard: {index: 0, count: 1}`:                {Count: 1},
		`shard: {index: "${env:ORDINAL}", count: 3}`: {Index: 2, Count: 3},
	} {
		assert.Equal(t, want, settingsOf(t, yaml).Selection.Shard, yaml)
	}
}

func TestAShardThatWouldLoseGroupsIsRefused(t *testing.T) {
	for yaml, want := range map[string]string{
		`shard: {index: 3, count: 3}`:              "shard.index: 3 is outside shard.count (3): write a number from 0 to 2",
		`shard: {index: -1, count: 3}`:             "shard.index: -1 is outside",
		`shard: {index: 0, count: 0}`:              "shard.count: 0 is not from 1 to 1000",
		`shard: {index: 0, count: 99999}`:          "shard.count: 99999",
		`shard: {index: 0.5, count: 3}`:            "whole number",
		`shard: {index: 1, count: 2.5}`:            "whole number",
		`shard: {index: kafka-lag-1, count: 3}`:    "whole number",
		`shard: {count: 3}`:                        "both index and count",
		`shard: {index: 1}`:                        "both index and count",
		`shard: {index: "${env:UNSET}", count: 3}`: "environment variables",
		`shard: 2`: "both index and count",
		`shard:`:   "both index and count",
	} {
		_, err := decode(resolve(t, yaml))
		assert.ErrorContains(t, err, want, yaml)
	}
}
