package tracker

// A Departure is a backlog that is no longer reported, because its group was deleted or its commits expired; or a
// group that is no longer reported.
type Departure struct {
	Group, Team string
	Whole       bool // it is the group
	Topics      []string
	Unread      int64
}

// Departures returns those of this scrape.
func (t *Tracker) Departures() []Departure { return t.departures }

// depart notes what a group leaves unread on topics that it no longer has.
func (t *Tracker) depart(g *Group, topics []*GroupTopic, whole bool) {
	d := Departure{Group: g.Name, Team: g.Team, Whole: whole}
	for _, topic := range topics {
		var unread int64
		for row := range g.RowsOf(topic) {
			if row.LastCommit.IsKnown() && !row.CaughtUp(row.last.Unread) {
				unread += row.last.Unread
			}
		}
		if unread > 0 && !topic.Abandoned && t.metadata[topic.Name].Partitions > 0 {
			d.Topics, d.Unread = append(d.Topics, topic.Name), d.Unread+unread
		}
	}
	if d.Unread > 0 || whole && g.FirstSeen != 0 {
		t.departures = append(t.departures, d)
	}
}
