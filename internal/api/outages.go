package api

import (
	"iter"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// An Outage is the open incidents of groups that stopped together.
type Outage struct {
	Start   time.Time
	Summary string
	Pages   bool // any of them does
	Groups  []string
}

// Outages gathers groups by the outage that their incidents name, the newest first. An incident may be nil.
func Outages(incidents iter.Seq2[string, *lag.Incident]) (outages []Outage) {
	for group, i := range incidents {
		if i == nil || i.Outage.IsZero() {
			continue
		}
		at := slices.IndexFunc(outages, func(o Outage) bool { return o.Start.Equal(i.Outage) })
		if at < 0 {
			at, outages = len(outages), append(outages, Outage{Start: i.Outage, Summary: i.Shared + "."})
		}
		outages[at].Groups = append(outages[at].Groups, group)
		outages[at].Pages = outages[at].Pages || i.Severity == lag.Page
	}
	slices.SortFunc(outages, func(a, b Outage) int { return b.Start.Compare(a.Start) })
	return outages
}
