package series

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Cursor goes through points with hardly an allocation. The one that it shows to Visit is valid during that call.
type Cursor struct {
	Visit func(*Point)

	point Point
	depth int // how many attributes name the group, topic or partition that it is at

	group    *lag.GroupReport     // the last that it was at
	topic    int                  // the place of one of its topics
	unpacked [][]lag.PartitionLag // by topic; empty until a metric needs them
}

// Group visits a metric's points of one group.
func (c *Cursor) Group(m *Metric, g *lag.GroupReport) {
	if m.group != nil {
		if c.group != g {
			c.group, c.unpacked = g, slices.Grow(c.unpacked[:0], len(g.Topics))[:len(g.Topics)]
			for i := range c.unpacked {
				c.unpacked[i] = c.unpacked[i][:0]
			}
		}
		c.point = Point{}
		c.at(0, text(g.Name))
		m.group(c, g)
	}
}

// Cluster visits a metric's points that are not of a group.
func (c *Cursor) Cluster(m *Metric, s *Scrape) {
	if m.cluster != nil {
		c.point, c.depth = Point{}, 0
		m.cluster(c, s)
	}
}

func (c *Cursor) at(place int, name Attribute) { c.point.Attributes[place], c.depth = name, place+1 }

func (c *Cursor) int(value int64, details ...Attribute) {
	c.point.Int = value
	copy(c.point.Attributes[c.depth:], details)
	c.Visit(&c.point)
}

func (c *Cursor) double(value float64) {
	c.point.Double = value
	c.Visit(&c.point)
}

func (c *Cursor) count(value lag.Maybe[int64]) {
	if v, known := value.Get(); known {
		c.int(v)
	}
}

func (c *Cursor) rate(value lag.Maybe[float64]) {
	if v, known := value.Get(); known {
		c.double(v)
	}
}

func (c *Cursor) seconds(value lag.Maybe[time.Duration]) {
	if v, known := value.Get(); known {
		c.double(v.Seconds())
	}
}

func text[S ~string](name S) Attribute { return Attribute{Text: lag.Text(name)} }

// moment is empty for no time.
func moment(t time.Time) Attribute {
	if t.IsZero() {
		return Attribute{}
	}
	return Attribute{Text: t.UTC().Format(time.RFC3339)}
}

func number[N ~int | ~int32 | ~int64](n N) Attribute { return Attribute{Number: int64(n)} }

// A reader finds one metric's points. It has one of the two functions.
type reader struct {
	group   func(*Cursor, *lag.GroupReport)
	cluster func(*Cursor, *Scrape)

	// Claim is set if a series says something by being there. Some backends ignore the flag on a series' last point.
	// For them an ended lag must repeat its value, since 0 would read as recovery, but an ended claim must be 0.
	Claim bool
}

func claim(r reader) reader {
	r.Claim = true
	return r
}

func ofCluster(read func(*Cursor, *Scrape)) reader { return reader{cluster: read} }

func ofTopic(read func(*Cursor, *lag.TopicReport)) reader {
	return ofCluster(func(c *Cursor, s *Scrape) {
		for i := range s.Topics {
			c.at(0, text(s.Topics[i].Name))
			read(c, &s.Topics[i])
		}
	})
}

func ofLog(read func(lag.Offsets) int64) reader {
	return ofTopic(func(c *Cursor, t *lag.TopicReport) {
		for i, partition := range t.Partitions {
			if offsets, known := partition.Get(); known {
				c.int(read(offsets), number(i))
			}
		}
	})
}

func ofGroup(read func(*Cursor, *lag.GroupReport)) reader { return reader{group: read} }

func ofGroupTopic(read func(*Cursor, *lag.GroupTopic)) reader {
	return ofGroup(func(c *Cursor, g *lag.GroupReport) {
		for c.topic = range g.Topics {
			c.at(1, text(g.Topics[c.topic].Name))
			read(c, &g.Topics[c.topic])
		}
	})
}

func ofPartition(read func(*Cursor, *lag.PartitionLag)) reader {
	return ofPartitionIf(func(lag.PartitionLags) bool { return true }, read)
}

// ofTrouble reads the partitions whose status is not ok.
func ofTrouble(read func(*Cursor, *lag.PartitionLag)) reader {
	return ofPartitionIf(func(l lag.PartitionLags) bool { return !l.AllOK() }, func(c *Cursor, p *lag.PartitionLag) {
		if p.Status != lag.OK {
			read(c, p)
		}
	})
}

// ofPartitionIf unpacks only the topics that may have a point.
func ofPartitionIf(mayHave func(lag.PartitionLags) bool, read func(*Cursor, *lag.PartitionLag)) reader {
	return ofGroupTopic(func(c *Cursor, t *lag.GroupTopic) {
		if !mayHave(t.Partitions) {
			return
		}
		partitions := c.partitions()
		for i := range partitions {
			c.at(2, number(partitions[i].Index))
			read(c, &partitions[i])
		}
	})
}

// partitions returns those of the topic that the cursor is at.
func (c *Cursor) partitions() []lag.PartitionLag {
	if len(c.unpacked[c.topic]) == 0 {
		c.unpacked[c.topic] = c.group.Topics[c.topic].Partitions.AppendTo(c.unpacked[c.topic])
	}
	return c.unpacked[c.topic]
}
