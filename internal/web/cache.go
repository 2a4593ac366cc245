package web

import (
	"cmp"
	"slices"
	"sync"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A cachedReport is a report, with what all requests need of it. That is worked out by the first request to ask.
type cachedReport struct {
	*lag.Report
	at         lag.Moment
	byName     func() map[string]*lag.GroupReport
	worstFirst func() []rankedGroup
}

type rankedGroup struct {
	*lag.GroupReport
	summary
}

func newCachedReport(report *lag.Report, at lag.Moment) *cachedReport {
	return &cachedReport{
		Report:     report,
		at:         at,
		byName:     sync.OnceValue(func() map[string]*lag.GroupReport { return index(report.Groups) }),
		worstFirst: sync.OnceValue(func() []rankedGroup { return rank(report.Groups) }),
	}
}

func index(groups []lag.GroupReport) map[string]*lag.GroupReport {
	byName := make(map[string]*lag.GroupReport, len(groups))
	for i := range groups {
		byName[groups[i].Name] = &groups[i]
	}
	return byName
}

func rank(groups []lag.GroupReport) []rankedGroup {
	ranked := make([]rankedGroup, len(groups))
	for i := range groups {
		ranked[i] = rankedGroup{&groups[i], summarizeGroup(&groups[i])}
	}
	slices.SortFunc(ranked, func(a, b rankedGroup) int {
		return cmp.Or(a.compare(b.sortKey), cmp.Compare(a.Name, b.Name))
	})
	return ranked
}
