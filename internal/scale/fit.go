package scale

import "sort"

// lionsShare is the part of its owner's time from which a partition has little to gain by being alone.
const lionsShare = 0.9

// A demand says how many records a second a partition needs to have read.
type demand func(*partition) float64

// fit returns the fewest members, up to most, of which none has to read faster than the rate. Partitions are dealt out
// whole, so seven members on 24 partitions are no better than six: some member has four either way.
func (h *history) fit(need demand, rate float64, most int64) int64 {
	// The busiest member is taken to have each topic's busiest partition, and average ones beside it.
	type load struct {
		partitions       int64
		busiest, average float64
	}
	loads := make([]load, 0, len(h.topics))
	for _, t := range h.topics {
		var sum, busiest float64
		for i := range t.partitions {
			one := min(need(&t.partitions[i]), lionsShare*rate)
			sum, busiest = sum+one, max(busiest, one)
		}
		count := int64(len(t.partitions))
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
