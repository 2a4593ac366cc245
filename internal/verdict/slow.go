package verdict

import (
	"fmt"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// whySlow explains a commit that moves too slowly.
func (h *hearing) whySlow(row tracker.Row) (lag.Cause, string) {
	const settled = time.Minute
	topic := row.Topic
	consumed, measured := topic.ConsumeRate.Get()
	produced, usual := topic.Produced.ProduceRate.Or(0), topic.Traffic.Rate
	measured = measured && topic.Produced.ProduceRate.IsKnown()
	compared := measured && usual > 0 && topic.Traffic.Over >= min(settled, h.Policy.StallAfter/3)

	var others, count float64
	for other := range h.RowsOf(topic) {
		if other.Partition != row.Partition {
			others, count = others+other.ProduceRate(), count+1
		}
	}
	changes, looping := h.rebalanceLoop(row.Delay)

	switch own := row.ProduceRate(); {
	case looping:
		return lag.CauseRebalanceLoop, changes
	case h.slowMember(row) && (!compared || produced < 1.25*usual):
		return lag.CauseMemberSlowed, describeOwner(row, "its owner") + " is the only member that is late, with no more traffic than the others"
	case compared && consumed < 0.8*min(usual, produced) && produced < 1.25*usual:
		return lag.CauseConsumerSlowed, fmt.Sprintf("it reads %s, down from %s, while %s arrive", rate(consumed), rate(usual), rate(produced))
	case count > 0 && own > 3*others/count && own > 0:
		return lag.CauseHotPartition, fmt.Sprintf("that partition gets %s and the others %s each; %s", rate(own), rate(others/count), describeOwner(row, "its owner is"))
	case compared && produced >= 1.25*usual && produced > consumed && consumed >= 0.9*usual:
		return lag.CauseTrafficSurge, fmt.Sprintf("%s arrive, up from %s, and it reads %s", rate(produced), rate(usual), rate(consumed))
	case measured:
		return lag.CauseUnknown, fmt.Sprintf("it reads %s while %s arrive", rate(consumed), rate(produced))
	default:
		return lag.CauseUnknown, ""
	}
}

// slowMember reports whether the late partitions are all the row's owner's, and get no more traffic than the others.
func (h *hearing) slowMember(row tracker.Row) bool {
	var late, prompt struct{ rate, count float64 }
	for other := range h.Rows() {
		switch behind := other.Late || other.Overdue(); {
		case other.Topic.Abandoned:
		case behind && other.Reader() != row.Reader():
			return false
		case behind:
			late.rate, late.count = late.rate+other.ProduceRate(), late.count+1
		case other.Reader() != row.Reader() && other.Topic == row.Topic:
			prompt.rate, prompt.count = prompt.rate+other.ProduceRate(), prompt.count+1
		}
	}
	return !row.Unowned && row.Reader() != nil && prompt.rate > 0 && late.rate/late.count <= 1.5*prompt.rate/prompt.count
}
