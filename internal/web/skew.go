package web

import (
	"fmt"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The picture's own units, which the browser stretches to fit.
const (
	slotWidth   = 10
	barWidth    = 8
	barHeight   = 40
	fewestSlots = 12 // so that a lone partition is a bar, not a block
)

// A skew is a bar chart of lag by partition, as three SVG paths.
type skew struct {
	Width, Height           int
	Calm, Troubled, Unknown string
	Caption                 string
}

// A bar stands for one partition or, when there are too many, for the worst of some neighbours.
type bar struct {
	lag               int64
	troubled, unknown bool
}

func skewOf(topics []lag.GroupTopic, mostBars int) skew {
	partitions := 0
	for t := range topics {
		partitions += topics[t].Partitions.Len()
	}
	if partitions == 0 {
		return skew{}
	}
	perBar := (partitions + mostBars - 1) / mostBars
	bars := make([]bar, (partitions+perBar-1)/perBar)
	var (
		peak            lag.Row
		highest         int64
		place, unknowns int
	)
	for t := range topics {
		for partition := range topics[t].Partitions.All() {
			b := &bars[place/perBar]
			place++
			backlog, known := partition.Backlog.Get()
			if !known {
				b.unknown = true
				unknowns++
				continue
			}
			b.lag, b.troubled = max(b.lag, backlog.Unread), b.troubled || partition.Status != lag.OK
			if backlog.Unread > highest {
				highest, peak = backlog.Unread, lag.Row{PartitionLag: partition, Topic: &topics[t]}
			}
		}
	}

	picture := draw(bars, highest)
	picture.Caption = "Lag by partition, in order"
	if perBar > 1 {
		picture.Caption += fmt.Sprintf("; a bar is the highest of %d", perBar)
	}
	if highest > 0 {
		picture.Caption += fmt.Sprintf(". The highest is %s, on partition %d of %s", digits(highest), peak.Index, legible(peak.Topic.Name))
	}
	if unknowns > 0 {
		picture.Caption += ". Dashed: unknown, on " + plural(unknowns, "partition")
	}
	picture.Caption += "."
	return picture
}

// draw gives a known lag of 0 a stub, to tell it from a gap, and an unknown lag an outline of the full height.
func draw(bars []bar, highest int64) skew {
	var calm, troubled, unknown strings.Builder
	for i, b := range bars {
		rectangle := func(path *strings.Builder, height int) {
			fmt.Fprintf(path, "M%d %dv-%dh%dv%dz", i*slotWidth+1, barHeight, height, barWidth, height)
		}
		height := 2 + int((barHeight-2)*float64(b.lag)/float64(max(highest, 1)))
		if b.unknown {
			rectangle(&unknown, barHeight)
		}
		if b.troubled {
			rectangle(&troubled, height)
		} else if b.lag > 0 || !b.unknown {
			rectangle(&calm, height)
		}
	}
	return skew{Width: max(len(bars), fewestSlots) * slotWidth, Height: barHeight, Calm: calm.String(), Troubled: troubled.String(), Unknown: unknown.String()}
}
