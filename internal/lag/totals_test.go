package lag

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func behind(unread int64, timeLag, drainTime time.Duration) PartitionLag {
	return PartitionLag{Backlog: Known(Backlog{Unread: unread}), TimeLag: Known(timeLag), DrainTime: Known(drainTime)}
}

func TestSumNeedsEveryPartitionAndMaximaDoNot(t *testing.T) {
	topic := GroupTopic{Partitions: []PartitionLag{behind(15, time.Hour, time.Second), behind(25, time.Second, time.Minute)}}
	want := Totals{Known[int64](40), Known[int64](25), Known(time.Hour), Known(time.Minute)}
	assert.Equal(t, want, topic.Totals())

	topic.Partitions = append([]PartitionLag{{}}, topic.Partitions...)
	got := topic.Totals()
	assert.False(t, got.LagSum.IsKnown())
	got.LagSum = want.LagSum
	assert.Equal(t, want, got)
}

func TestTotalsOfUnknownPartitionsAreUnknown(t *testing.T) {
	got := (&GroupTopic{Partitions: make([]PartitionLag, 2)}).Totals()
	assert.False(t, got.LagSum.IsKnown() || got.LagMax.IsKnown() || got.TimeLagMax.IsKnown() || got.DrainTimeMax.IsKnown())
}

func TestHeadroomNeedsBothRetentionAndATimeLag(t *testing.T) {
	partitions := []PartitionLag{behind(1, time.Minute, 0), behind(1, 20*time.Minute, 0), {}}
	report := Report{Groups: []GroupReport{{Topics: []GroupTopic{
		{Name: "timed", Partitions: partitions}, {Name: "compacted", Partitions: partitions}, {Name: "timed", Partitions: partitions[2:]},
	}}}}
	report.SetRetention(map[string]time.Duration{"timed": time.Hour})
	topics := report.Groups[0].Topics
	assert.Equal(t, Known(40*time.Minute), topics[0].RetentionHeadroom)
	assert.False(t, topics[1].RetentionHeadroom.IsKnown() || topics[2].RetentionHeadroom.IsKnown())
}
