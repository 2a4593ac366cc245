package age

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A tailDemand is that groups stand among a partition's latest records, as healthy groups on a busy topic do.
type tailDemand struct {
	tolerance time.Duration // the least of theirs
	scrapes   int           // for how many more it is assumed
}

// A group that happens to be caught up in one scrape does not end the demand.
const demandScrapes = 2

// noteTailDemand looks for questions about records that arrived since the last scrape, which sightings alone cannot close.
func (h *History) noteTailDemand(questions []Question) {
	n := len(h.sightings)
	if n < 2 || h.sightings[n-1].first != h.now.Monotonic {
		return
	}
	previous := h.sightings[n-2]
	width := (h.now.Monotonic - previous.last).Milliseconds()
	for _, q := range questions {
		tolerance := lag.Tolerance(q.DelayTarget, 0)
		open := q.Offset >= previous.end && width > h.closedWidth(tolerance.Milliseconds())
		if open && (h.demand.scrapes < demandScrapes || tolerance < h.demand.tolerance) {
			h.demand = tailDemand{tolerance, demandScrapes}
		}
	}
}

// Early returns the lookup that will probably answer all healthy groups in the scrape that starts now. It can go out
// before the commits and the end are read, so it aims a little inside the tolerance.
func (h *History) Early(now time.Time) (lag.Lookup, bool) {
	if h.demand.scrapes == 0 {
		return lag.Lookup{}, false
	}
	return lag.Lookup{At: now.Add(-h.demand.tolerance * 9 / 10).UnixMilli()}, true
}

// LearnEarly takes in, after See, the record that an early lookup found.
func (h *History) LearnEarly(lookup lag.Lookup, hit lag.Hit) {
	// With one sighting the history has just started again, and the hit may be from the log's former generation.
	if len(h.sightings) > 1 && hit.Offset >= h.stamps.start && hit.Offset < h.stamps.end {
		h.stamps.learn(lookup, lag.Known(hit))
	}
}
