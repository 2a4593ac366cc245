package web

import (
	"cmp"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// A sortKey is the place of a group, a topic or a partition in a list that has the worst first.
type sortKey struct {
	rank     int
	lateness float64 // time lag as a share of the delay target
}

// sortKeyOf ignores a time lag within the tolerance, which would shuffle the healthy rows at every refresh.
func sortKeyOf(status lag.Status, timeLag lag.Maybe[time.Duration], target time.Duration) sortKey {
	s := sortKey{rank: verdict.Rank(status)}
	if waited, known := timeLag.Get(); known && waited > lag.Tolerance(target, waited) {
		s.lateness = waited.Seconds() / target.Seconds()
	}
	return s
}

func (s sortKey) compare(other sortKey) int {
	return cmp.Or(cmp.Compare(s.rank, other.rank), cmp.Compare(other.lateness, s.lateness))
}

// compareGroups goes by severity. Within one, a loss of data comes first, since it alone cannot be made up for later.
func compareGroups(a, b rankedGroup) int {
	urgency := func(g rankedGroup) lag.Severity {
		if losesData(g.GroupReport) {
			return 2*g.Severity.Or(lag.Fine) + 1
		}
		return 2 * g.Severity.Or(lag.Fine)
	}
	return cmp.Or(cmp.Compare(urgency(b), urgency(a)), a.compare(b.sortKey), cmp.Compare(a.Name, b.Name))
}
