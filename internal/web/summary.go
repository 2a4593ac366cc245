package web

import (
	"cmp"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// A summary adds up a group's topics, or one of them, by the rules of [lag.Totals].
type summary struct {
	sortKey
	status     lag.Status // the worst
	statuses   map[lag.Status]int
	partitions int
	untimed    bool       // some partition's time lag is unknown, so timeLag may be too low
	reason     lag.Reason // why some partition's lag or time lag is unknown
	knownLost  int64      // on the partitions that could be read

	lag     lag.Maybe[int64]
	lost    lag.Maybe[int64]
	timeLag lag.Maybe[time.Duration]
	catchUp lag.Maybe[time.Duration] // of the last topic to catch up, if all that need to are on their way
}

func summarizeGroup(g *lag.GroupReport) summary { return summarize(g.Topics, g.Status, g.Policy) }

func summarizeTopic(g *lag.GroupReport, t int) summary {
	return summarize(g.Topics[t:t+1], verdict.TopicsStatus(g.Topics[t:t+1]), g.Policy)
}

func summarize(topics []lag.GroupTopic, status lag.Status, policy lag.Policy) summary {
	s := summary{status: status, statuses: map[lag.Status]int{}}
	unread, counted, onItsWay := int64(0), len(topics) > 0, true
	for t := range topics {
		topic := &topics[t]
		for partition := range topic.Partitions.All() {
			s.statuses[partition.Status]++
			s.reason = cmp.Or(s.reason, partition.Backlog.Reason(), partition.TimeLag.Reason())
			s.knownLost += partition.Backlog.Or(lag.Backlog{}).Lost
			onItsWay = onItsWay && (partition.Status == lag.OK || topic.CatchUpTime.IsKnown())
		}
		totals := topic.Totals()
		sum, known := totals.LagSum.Get()
		unread, counted = unread+sum, counted && known
		s.partitions, s.untimed = s.partitions+topic.Partitions.Len(), s.untimed || topic.Partitions.AnyUntimed()
		s.timeLag, s.catchUp = lag.Larger(s.timeLag, totals.TimeLagMax), lag.Larger(s.catchUp, topic.CatchUpTime)
	}
	if counted {
		s.lag, s.lost = lag.Known(unread), lag.Known(s.knownLost)
	}
	s.lag, s.timeLag = s.lag.Because(s.reason), s.timeLag.Because(s.reason)
	if !onItsWay {
		s.catchUp = lag.Maybe[time.Duration]{}
	}
	s.sortKey = sortKeyOf(s.status, s.timeLag, policy.DelayTarget)
	return s
}
