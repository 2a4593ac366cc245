package lag

// An Event is something that happened to a group, as one scrape found it.
type Event struct {
	Name    EventName
	Group   string
	Summary string // one sentence

	Topic   string // if it is about one
	Records int64  // that were lost or left unread
}

// An EventName is what follows "kafka.consumer_group." in the name of an event.
type EventName string

// The events.
const (
	Gone EventName = "gone"
)
