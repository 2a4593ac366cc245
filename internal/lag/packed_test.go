package lag

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func maybe[T any](r *rand.Rand, value T) Maybe[T] {
	return KnownIf(value, r.IntN(3) > 0).Because(Reason(r.IntN(int(HeldBack) + 1)))
}

func anyPartition(r *rand.Rand) PartitionLag {
	number := func() int64 { return (r.Int64() - r.Int64()) >> r.IntN(80) }
	flag := func() bool { return r.IntN(2) == 0 }
	owner := func() Maybe[Owner] { return KnownIf(Owner{fmt.Sprint(r.IntN(30)), "host"}, flag()) }
	p := PartitionLag{
		r.Int32(), flag(), maybe(r, number()),
		maybe(r, Backlog{number(), number(), flag(), flag(), flag(), number(), number(), number(), number()}), owner(),
		maybe(r, time.Duration(number())), maybe(r, time.Duration(number())), maybe(r, time.Duration(number())), Statuses[r.IntN(len(Statuses))],
		Trouble{KnownIf(time.Unix(r.Int64N(1<<32), 0).UTC(), flag()), flag(), owner(), nil},
	}
	if flag() {
		p.Trouble.Transaction = &Transaction{ProducerID: number()}
	}
	return p
}

// The literals of anyPartition name no fields, so one that is added must be added there too.
func TestPackedPartitionsLoseNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		partitions := make([]PartitionLag, r.IntN(40)>>r.IntN(4))
		for i := range partitions {
			partitions[i] = anyPartition(r)
		}
		packed := Pack(partitions...)
		require.Equal(t, partitions, packed.Slice())
		require.Equal(t, len(partitions), packed.Len())
		for _, status := range Statuses {
			has := slices.ContainsFunc(partitions, func(p PartitionLag) bool { return p.Status == status })
			require.Equal(t, has, packed.Has(status))
			require.Equal(t, has, slices.Contains(slices.Collect(packed.Statuses()), status))
		}
		require.Equal(t, slices.ContainsFunc(partitions, func(p PartitionLag) bool { return p.Backlog.value.Lost > 0 }), packed.AnyLost())
		require.Equal(t, slices.ContainsFunc(partitions, func(p PartitionLag) bool { return !p.TimeLag.IsKnown() }), packed.AnyUntimed())
		require.Equal(t, !slices.ContainsFunc(partitions, func(p PartitionLag) bool { return p.Status != OK }), packed.AllOK())
	}
}

func TestAHealthyPartitionPacksToATenth(t *testing.T) {
	const commit = 1_000_000_000
	p := PartitionLag{
		Commit: Known[int64](commit), Backlog: Known(Backlog{Unread: 500, Start: commit / 2, From: commit, Oldest: commit, End: commit + 500}),
		Owner: Known(Owner{"id", "host"}), TimeLag: Known(3 * time.Second), DrainTime: Known(time.Second), Status: OK,
	}
	assert.Less(t, len(Pack(p).packed), int(reflect.TypeFor[PartitionLag]().Size())/10)
}
