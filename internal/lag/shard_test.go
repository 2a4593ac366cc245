package lag

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoReleaseMovesAGroupToAnotherShard(t *testing.T) {
	got := map[string][]int{}
	for _, group := range []string{"", "billing", "notifications", "persister", "заказы", "bad\xff"} {
		for _, count := range []int{1, 2, 3, 4, 16, 1000} {
			got[group] = append(got[group], Shard{Count: count}.IndexOf(group))
		}
	}
	assert.Equal(t, map[string][]int{
		"":              {0, 0, 0, 3, 3, 997},
		"billing":       {0, 0, 0, 0, 11, 795},
		"notifications": {0, 1, 1, 1, 8, 527},
		"persister":     {0, 1, 1, 1, 10, 116},
		"заказы":        {0, 0, 2, 2, 2, 798},
		"bad\xff":       {0, 0, 2, 2, 4, 102},
	}, got)
}

func TestSimilarNamesSpreadEvenly(t *testing.T) {
	const groups = 12_000
	for count := 2; count <= 8; count++ {
		sizes := make([]int, count)
		for i := range groups {
			sizes[Shard{Count: count}.IndexOf(fmt.Sprint("service-", 2*i))]++
		}
		for _, size := range sizes {
			assert.InEpsilon(t, groups/count, size, 0.1, "%v", sizes)
		}
	}
}

func TestOneMoreShardMovesGroupsOnlyToIt(t *testing.T) {
	for i := range 1000 {
		group := fmt.Sprint("service-", i)
		for count := 1; count < 10; count++ {
			require.Contains(t, []int{Shard{Count: count}.IndexOf(group), count}, Shard{Count: count + 1}.IndexOf(group))
		}
	}
}
