package scale

import (
	"sort"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// maxUtilization is the part of its owner's time from which a partition has little to gain by being alone.
const maxUtilization = 0.9

// A demand says how many records a second a partition needs to have read.
type demand func(*tracker.Load) float64

// fit returns the fewest members, up to most, of which none has to read faster than the rate. Partitions are dealt out
// whole, so seven members on 24 partitions are no better than six: some member has four either way.
func (d decision) fit(need demand, rate float64, most int64) int64 {
	// The busiest member is taken to have each topic's busiest partition, and average ones beside it.
	type load struct {
		partitions       int64
		busiest, average float64
	}
	loads := make([]load, 0, len(d.Topics))
	for _, t := range d.Topics {
		if t.Abandoned {
			continue
		}
		var sum, busiest float64
		for i := range t.Partitions {
			one := min(need(t.Partitions[i].Load), maxUtilization*rate)
			sum, busiest = sum+one, max(busiest, one)
		}
		count := int64(len(t.Partitions))
		loads = append(loads, load{count, busiest, (sum - busiest) / float64(max(count-1, 1))})
	}
	return 1 + int64(sort.Search(int(most)-1, func(i int) bool {
		var sum float64
		for _, l := range loads {
			sum += l.busiest + l.average*float64(divideUp(l.partitions, int64(i+1))-1)
		}
		return sum <= rate
	}))
}
