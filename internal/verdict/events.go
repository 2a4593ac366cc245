package verdict

import (
	"fmt"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// events adds what happened to the group in this scrape.
func (h *hearing) events(events []lag.Event, was *lag.Incident) []lag.Event {
	add := func(e lag.Event, what string) {
		e.At, e.Group, e.Team, e.Summary = h.wall, h.Name, h.Team, fmt.Sprintf("Group %q %s", h.Name, what)
		events = append(events, e)
	}
	if h.Rebalanced {
		add(lag.Event{Name: lag.Rebalanced}, fmt.Sprintf("had members join or leave, and now has %d.", h.Members.Or(0)))
	}
	for _, topic := range h.Topics {
		var lost, rewound, skipped int64
		for row := range h.RowsOf(topic) {
			lost, rewound, skipped = lost+row.NewlyLost, rewound-min(row.ResetBy, 0), skipped+max(row.ResetBy, 0)
		}
		if rewound > 0 {
			add(lag.Event{Name: lag.OffsetsReset, Topic: topic.Name, Records: rewound},
				fmt.Sprintf("had its offsets on %q set back by %s, which it will read again.", topic.Name, records(rewound)))
		}
		if skipped > 0 {
			add(lag.Event{Name: lag.OffsetsReset, Topic: topic.Name, Records: skipped},
				fmt.Sprintf("had its offsets on %q moved past %s while it had no members, so it will not read them.", topic.Name, records(skipped)))
		}
		if lost > 0 && !topic.Abandoned {
			add(lag.Event{Name: lag.RecordsLost, Topic: topic.Name, Records: lost},
				fmt.Sprintf("lost at least %s of %q, which were deleted or skipped before it read them.", records(lost), topic.Name))
		}
	}

	switch is := h.Incident; {
	case was == nil && is != nil:
		add(lag.Event{Name: lag.IncidentOpened, Incident: is}, fmt.Sprintf("has an incident, %s: %s", is.Kind, asClause(is.Summary)))
	case was != nil && is == nil:
		add(lag.Event{Name: lag.IncidentClosed, Incident: was}, fmt.Sprintf("has recovered from its incident, %s, after %s.", was.Kind, span(max(h.wall.Sub(was.Since), 0))))
	case was != nil && (was.Kind != is.Kind || was.Severity != is.Severity || was.Cause != is.Cause):
		add(lag.Event{Name: lag.IncidentChanged, Incident: is}, fmt.Sprintf("still has an incident, now %s: %s", is.Kind, asClause(is.Summary)))
	}
	return events
}

// asClause lets a summary go on from a colon.
func asClause(summary string) string {
	if summary == "" || strings.HasPrefix(summary, "Kafka") {
		return summary
	}
	return strings.ToLower(summary[:1]) + summary[1:]
}

// Departed tells of a backlog or an incident whose series end without a recovery.
func (j *Judge) Departed(d tracker.Departure, wall time.Time) (events []lag.Event) {
	if d.Unread > 0 {
		topics := fmt.Sprintf("topic %q", d.Topics[0])
		if len(d.Topics) > 1 {
			topics += fmt.Sprintf(" and %d more", len(d.Topics)-1)
		}
		events = append(events, lag.Event{
			Name: lag.Gone, At: wall, Group: d.Group, Team: d.Team, Topic: d.Topics[0], Records: d.Unread,
			Summary: fmt.Sprintf("Group %q left %d records unread on %s: it was deleted, or its commits were deleted or have expired.", d.Group, d.Unread, topics),
		})
	}
	if open := j.judgments[d.Group]; d.Whole && open != nil && open.Incident != nil {
		events = append(events, lag.Event{
			Name: lag.IncidentClosed, At: wall, Group: d.Group, Team: d.Team, Incident: open.Incident,
			Summary: fmt.Sprintf("Group %q is no longer reported, which ends its incident, %s.", d.Group, open.Incident.Kind),
		})
	}
	if d.Whole {
		delete(j.judgments, d.Group)
	}
	return events
}
