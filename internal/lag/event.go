package lag

import "time"

// An Event is something that happened to a group or a topic, as one scrape found it.
type Event struct {
	Name    EventName `json:"name"`
	At      time.Time `json:"at"`
	Group   string    `json:"group"`
	Team    string    `json:"team,omitempty"`
	Summary string    `json:"summary"` // one sentence

	Incident *Incident `json:"incident,omitempty"` // as it is now, or as it was when it closed
	Topic    string    `json:"topic,omitempty"`
	Records  int64     `json:"records,omitempty"` // that were lost, rewound or left unread

	Count  int64 `json:"count,omitempty"`  // how many times it happened, once repeats have been summed
	Groups int64 `json:"groups,omitempty"` // in place of Group, when it stands for more than are listed
}

// An EventName is what follows "kafka.consumer_group." or "kafka.topic." in the name of an event.
type EventName string

// The events.
const (
	IncidentOpened  EventName = "incident.opened"
	IncidentChanged EventName = "incident.changed"
	IncidentClosed  EventName = "incident.closed"
	Rebalanced      EventName = "rebalanced"
	OffsetsReset    EventName = "offsets_reset"
	RecordsLost     EventName = "records_lost"
	Gone            EventName = "gone"
)

// EventNames lists every event.
var EventNames = []EventName{IncidentOpened, IncidentChanged, IncidentClosed, Rebalanced, OffsetsReset, RecordsLost, Gone}
