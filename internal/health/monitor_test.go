package health

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The rules themselves are tested by the timelines in testdata, which internal/testing/sim runs.

var policy = lag.Policy{DelayTarget: time.Minute, StallAfter: 3 * time.Minute}

func reportOf(id lag.TopicID, commit, end int64, partitions int) *lag.Report {
	group, topic := lag.GroupTopic{Name: "t", ID: id}, lag.TopicReport{Name: "t", ID: id}
	for range partitions {
		backlog := lag.Backlog{Unread: end - commit, From: commit, Oldest: commit, End: end}
		group.Partitions = append(group.Partitions, lag.PartitionLag{Commit: lag.Known(commit), Backlog: lag.Known(backlog)})
		topic.Partitions = append(topic.Partitions, lag.Known(lag.Offsets{End: end}))
	}
	return &lag.Report{Groups: []lag.GroupReport{{Name: "g", Policy: policy, Topics: []lag.GroupTopic{group}}}, Topics: []lag.TopicReport{topic}}
}

func statuses(m *Monitor, now time.Duration, report *lag.Report) (all []lag.Status) {
	m.Judge(now, report)
	for row := range report.Rows() {
		all = append(all, row.Status)
	}
	return all
}

func TestHistoryIsSmallAtAnyInterval(t *testing.T) {
	for _, interval := range []time.Duration{100 * time.Millisecond, time.Second, 15 * time.Second, 90 * time.Second} {
		m := NewMonitor(interval, policy.StallAfter)
		var report *lag.Report
		for i := range int64(4000) {
			report = reportOf(lag.TopicID{}, i, 2*i, 1)
			m.Judge(time.Duration(i)*interval, report)
			require.LessOrEqual(t, len(m.groups[groupTopic{"g", "t"}].partitions[0].changes), 20)
			require.LessOrEqual(t, len(m.topics["t"].ends), 20)
		}
		consumed, _ := report.Groups[0].Topics[0].ConsumeRate.Get()
		produced, _ := report.Topics[0].ProduceRate.Get()
		assert.InEpsilon(t, 1/interval.Seconds(), consumed, 1e-9)
		assert.InEpsilon(t, 2/interval.Seconds(), produced, 1e-9)

		m.Judge(4000*interval, &lag.Report{})
		assert.Empty(t, m.groups)
		assert.Empty(t, m.topics)
	}
}

func TestAddedPartitionHasItsOwnStallClock(t *testing.T) {
	m := NewMonitor(15*time.Second, policy.StallAfter)
	m.Judge(0, reportOf(lag.TopicID{}, 5, 10, 1))
	assert.Equal(t, []lag.Status{lag.Stalled, lag.OK}, statuses(m, 3*time.Minute, reportOf(lag.TopicID{}, 5, 10, 2)))
}

func TestRecreationIsSeenPastABrokerThatTellsNoIDs(t *testing.T) {
	m := NewMonitor(15*time.Second, policy.StallAfter)
	m.Judge(0, reportOf(lag.TopicID{1}, 5, 10, 1))
	assert.Equal(t, []lag.Status{lag.Stalled}, statuses(m, 3*time.Minute, reportOf(lag.TopicID{}, 5, 11, 1)))
	assert.True(t, m.HasMoved(&reportOf(lag.TopicID{1}, 5, 11, 1).Topics[0]))

	recreated := reportOf(lag.TopicID{2}, 5, 11, 1)
	assert.False(t, m.HasMoved(&recreated.Topics[0]))
	assert.Equal(t, []lag.Status{lag.OK}, statuses(m, 4*time.Minute, recreated))
}
