package scale

import "github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"

// A census counts the partitions of the topics that a group still reads.
type census struct {
	known, unknown int64
	widest         int64 // partitions of the largest topic: as many members can have work
	unread         int64
}

func takeCensus(g *tracker.Group) census {
	var c census
	for row := range g.Rows() {
		if row.Topic.Left() {
			continue
		}
		c.widest = max(c.widest, int64(len(row.Topic.Partitions)))
		if row.Known() {
			c.known, c.unread = c.known+1, c.unread+row.Readable()
		} else {
			c.unknown++
		}
	}
	return c
}
