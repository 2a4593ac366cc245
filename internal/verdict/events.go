package verdict

import (
	"fmt"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// Gone tells of a backlog whose series end without its having been read.
func Gone(d tracker.Departure) lag.Event {
	topics := fmt.Sprintf("topic %q", d.Topics[0])
	if len(d.Topics) > 1 {
		topics += fmt.Sprintf(" and %d more", len(d.Topics)-1)
	}
	return lag.Event{
		Name: lag.Gone, Group: d.Group, Topic: d.Topics[0], Records: d.Unread,
		Summary: fmt.Sprintf("Group %q left %d records unread on %s: it was deleted, or its commits were deleted or have expired.", d.Group, d.Unread, topics),
	}
}
