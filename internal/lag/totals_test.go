package lag

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func behind(unread int64, timeLag, drainTime time.Duration) PartitionLag {
	return PartitionLag{Backlog: Known(Backlog{Unread: unread}), TimeLag: Known(timeLag), DrainTime: Known(drainTime), Status: Behind}
}

func TestSumNeedsEveryPartitionAndMaximaDoNot(t *testing.T) {
	topic := GroupTopic{Partitions: Pack(behind(15, time.Hour, time.Second), behind(25, time.Second, time.Minute))}
	want := Totals{Known[int64](40), Known[int64](25), Known(time.Hour), Known(time.Minute)}
	assert.Equal(t, want, topic.Totals())

	topic.Partitions = Pack(append([]PartitionLag{{Status: Unknown}}, topic.Partitions.Slice()...)...)
	got := topic.Totals()
	assert.False(t, got.LagSum.IsKnown())
	got.LagSum = want.LagSum
	assert.Equal(t, want, got)
}

func TestTotalsOfUnknownPartitionsAreUnknown(t *testing.T) {
	got := (&GroupTopic{Partitions: Pack(PartitionLag{Status: Unknown}, PartitionLag{Status: Unknown})}).Totals()
	assert.False(t, got.LagSum.IsKnown() || got.LagMax.IsKnown() || got.TimeLagMax.IsKnown() || got.DrainTimeMax.IsKnown())
}
