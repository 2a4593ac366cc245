package web

import (
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// A summaryView is a summary in words.
type summaryView struct {
	statusView
	Spread       string // how many partitions have which status
	Lag, CatchUp string
	Lost         string // empty if none are
	TimeLag      timeLagView
}

func (s summary) view(policy lag.Policy, onlyKeepsPace bool) summaryView {
	v := summaryView{
		statusView: statusViews[s.status], Spread: s.spread(), Lag: orUnknown(s.lag, digits), CatchUp: s.catchUpWords(onlyKeepsPace), Lost: s.lostWords(),
		TimeLag: viewTimeLag(s.timeLag, policy.DelayTarget),
	}
	// A maximum over some of the partitions is only a lower bound, and one within the target would read as health.
	if s.untimed && v.TimeLag.Late {
		v.TimeLag.Text = "at least " + v.TimeLag.Text
	} else if s.untimed {
		v.TimeLag = viewTimeLag(lag.UnknownFor[time.Duration](s.reason), policy.DelayTarget)
	}
	return v
}

func (s summary) lostWords() string {
	switch {
	case s.knownLost == 0:
		return ""
	case s.lost.IsKnown():
		return digits(s.knownLost)
	default:
		return "at least " + digits(s.knownLost)
	}
}

func (s summary) spread() string {
	if s.partitions == 0 {
		return ""
	}
	if s.statuses[s.status] == s.partitions {
		return plural(s.partitions, "partition")
	}
	var parts []string
	for _, status := range verdict.WorstFirst {
		if n := s.statuses[status]; n > 0 {
			parts = append(parts, digits(int64(n))+" "+strings.ToLower(statusViews[status].Label))
		}
	}
	return strings.Join(parts, ", ")
}

// keepsPace reports whether a topic on which the group is behind is read no faster than it is produced to.
func keepsPace(topics []lag.GroupTopic, produced map[string]lag.TopicReport) bool {
	const within = 1.02 // the two rates are not of quite the same minute
	return slices.ContainsFunc(topics, func(t lag.GroupTopic) bool {
		consumed, known := t.ConsumeRate.Get()
		return known && consumed <= within*produced[t.Name].ProduceRate.Or(-1) && t.Partitions.Has(lag.Behind)
	})
}

func (s summary) catchUpWords(onlyKeepsPace bool) string {
	if left, known := s.catchUp.Get(); known {
		return span(left)
	}
	switch s.status {
	case lag.OK:
		if s.untimed {
			return unknown
		}
		return "keeping up"
	case lag.Stalled, lag.Stopped, lag.Uncommitted, lag.Blocked, lag.Unsubscribed, lag.FallingBehind:
		return "not at this pace"
	}
	if onlyKeepsPace {
		return "not at this pace"
	}
	return unknown
}

// A timeLagView sets a time lag against its target, which is the middle of a gauge.
type timeLagView struct {
	Text, Target string
	Known, Late  bool
	Percent      int // of the gauge
}

func viewTimeLag(timeLag lag.Maybe[time.Duration], target time.Duration) timeLagView {
	waited, known := timeLag.Get()
	return timeLagView{
		Text: orUnknown(timeLag, span), Target: span(target), Known: known, Late: known && waited > target,
		Percent: int(min(50*waited.Seconds()/target.Seconds(), 100)),
	}
}
