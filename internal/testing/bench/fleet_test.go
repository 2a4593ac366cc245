package bench

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
)

const (
	partitionsPerTopic = 10
	topicsPerGroup     = 5
	topicsPerBlock     = 100
	groupsPerBlock     = 200
	oldRecords         = 100 // on each partition, a minute apart
	scrapesPerPeriod   = 8   // of a periodic group: two minutes
)

// A fleet is topics and groups, in blocks of 1,000 partitions and 10,000 commits. One commit in ten is stuck among the
// old records, and one group in ten commits periodically. Groups beyond the blocks' own read the same topics again.
type fleet struct {
	*stage
	blocks, groups int
	rounds         int // of commits
}

func isPeriodic(group int) bool { return group%10 == 0 }

func (f *fleet) topicsOf(group int) (names []string) {
	for i := range topicsPerGroup {
		names = append(names, topicName((group*topicsPerGroup+i)%topicsPerBlock+group/groupsPerBlock%f.blocks*topicsPerBlock))
	}
	return names
}

func topicName(i int) string { return fmt.Sprintf("fleet-topic-%04d", i) }

func (f *fleet) commits() int { return f.groups * topicsPerGroup * partitionsPerTopic }

func topicNames(fromBlock, toBlock int) (names []string) {
	for i := fromBlock * topicsPerBlock; i < toBlock*topicsPerBlock; i++ {
		names = append(names, topicName(i))
	}
	return names
}

func (f *fleet) grow(blocks, groups int) {
	for ; f.blocks < blocks; f.blocks++ {
		topics := topicNames(f.blocks, f.blocks+1)
		f.createTopics(partitionsPerTopic, topics...)
		f.produce(topics, oldRecords, time.Minute, time.Now())
	}
	f.groups = groups
	f.commit(func(int) bool { return true })
}

// advance brings the cluster to how it will be at a scrape: every log has ten more records from the last ten seconds,
// and the healthy commits are up to five behind.
func (f *fleet) advance(scrape time.Time) {
	f.produce(topicNames(0, f.blocks), 10, time.Second, scrape)
	f.rounds++
	f.commit(func(group int) bool { return !isPeriodic(group) || (group/10+f.rounds)%scrapesPerPeriod == 0 })
}

func (f *fleet) produce(topics []string, count int, apart time.Duration, until time.Time) {
	var records []*kgo.Record
	for _, topic := range topics {
		for partition := range int32(partitionsPerTopic) {
			for back := count; back > 0; back-- {
				records = append(records, &kgo.Record{
					Topic: topic, Partition: partition, Value: []byte("x"), Timestamp: until.Add(-time.Duration(back) * apart),
				})
			}
		}
	}
	require.NoError(f, f.client.ProduceSync(f.Context(), records...).FirstErr())
}

func (f *fleet) commit(due func(group int) bool) {
	ends, err := f.admin.ListEndOffsets(f.Context(), topicNames(0, f.blocks)...)
	require.NoError(f, err)
	require.NoError(f, ends.Error())
	f.commitAll(f.groups, func(group int) (offsets kadm.Offsets) {
		if !due(group) {
			return nil
		}
		stuck := rand.New(rand.NewPCG(uint64(group), 0)) // the same on every call
		for _, topic := range f.topicsOf(group) {
			for partition := range int32(partitionsPerTopic) {
				commit := ends[topic][partition].Offset - rand.Int64N(6)
				if stuck.IntN(10) == 0 {
					commit = stuck.Int64N(oldRecords)
				}
				offsets.AddOffset(topic, partition, commit, -1)
			}
		}
		return offsets
	})
}

func groupName(i int) string { return fmt.Sprintf("fleet-group-%05d", i) }

func (s *stage) commitAll(groups int, offsetsOf func(group int) kadm.Offsets) {
	var commits errgroup.Group
	for first, admin := range s.committers {
		commits.Go(func() error {
			for group := first; group < groups; group += len(s.committers) {
				if offsets := offsetsOf(group); offsets != nil {
					if err := admin.CommitAllOffsets(s.Context(), groupName(group), offsets); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	require.NoError(s, commits.Wait())
}
