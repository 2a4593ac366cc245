package events

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Incidents and other events each have this much room, so that no storm of rebalances pushes an incident out.
const (
	keptEvents = 1000
	keptBytes  = 1 << 20 // of their text
)

// keptFor is as far back as the status page's graphs go.
const keptFor = 24 * time.Hour

// Recent returns the newest of both lists, oldest first. It changes neither, since a report that is being read may hold them.
func Recent(before, fresh []lag.Event, wall time.Time) []lag.Event {
	oldest := wall.Add(-keptFor)
	if len(fresh) == 0 && (len(before) == 0 || before[0].At.After(oldest)) {
		return before
	}
	var incidents, others struct{ events, bytes int }
	var kept []lag.Event
	for _, e := range slices.Backward(slices.Concat(before, fresh)) {
		used := &others
		if e.Incident != nil {
			used = &incidents
			used.bytes += len(e.Incident.Summary)
		}
		used.events, used.bytes = used.events+1, used.bytes+len(e.Group)+len(e.Summary)
		if used.events <= keptEvents && used.bytes <= keptBytes && e.At.After(oldest) {
			kept = append(kept, e)
		}
	}
	slices.Reverse(kept)
	slices.SortStableFunc(kept, func(a, b lag.Event) int { return a.At.Compare(b.At) }) // a repeat that was held is told late
	return kept
}

// Merge puts before a list of events those saved ones that are older than it.
func Merge(saved, own []lag.Event, wall time.Time) []lag.Event {
	if len(own) > 0 {
		saved = slices.DeleteFunc(slices.Clone(saved), func(e lag.Event) bool { return !e.At.Before(own[0].At) })
	}
	return Recent(saved, own, wall)
}
