package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

type cell struct {
	text  string
	style style
}

var (
	unknown = cell{"?", yellow}
	none    = cell{"-", faint}
)

// A column makes one cell of each row.
type column[Row any] struct {
	heading string
	number  bool // it is aligned to the right
	hidden  bool
	spare   bool // a narrow screen does without it
	cell    func(Row) cell
}

// One long name must not push every other row off the screen.
const widestColumn = 60

// A filledColumn has its heading as its first cell.
type filledColumn struct {
	cells         []cell
	width         int
	number, spare bool
}

func fill[Row any](o output, rows []Row, c column[Row]) filledColumn {
	filled := filledColumn{cells: []cell{{c.heading, bold}}, number: c.number, spare: c.spare}
	for _, row := range rows {
		next := c.cell(row)
		if o.width > 0 && !c.number {
			next.text = cutTo(max(o.width*2/5, 16), printable(next.text))
		}
		filled.cells = append(filled.cells, next)
	}
	for _, cell := range filled.cells {
		if width := columns(printable(cell.text)); width <= widestColumn || o.width > 0 {
			filled.width = max(filled.width, width)
		}
	}
	return filled
}

// table drops spare columns, from the right, until it fits a screen.
func table[Row any](o output, rows []Row, all ...column[Row]) string {
	var filled []filledColumn
	width := -2
	for _, c := range all {
		if !c.hidden {
			filled = append(filled, fill(o, rows, c))
			width += filled[len(filled)-1].width + 2
		}
	}
	for i := len(filled) - 1; i >= 0 && o.width > 0 && width > o.width; i-- {
		if filled[i].spare {
			width -= filled[i].width + 2
			filled = slices.Delete(filled, i, i+1)
		}
	}
	lines := make([]strings.Builder, len(rows)+1)
	for _, c := range filled {
		for i, cell := range c.cells {
			text, padding := o.paint(cell.style, cell.text), strings.Repeat(" ", max(c.width-columns(printable(cell.text)), 0))
			if c.number {
				text, padding = padding+text, ""
			}
			lines[i].WriteString(text + padding + "  ")
		}
	}
	var text strings.Builder
	for i := range lines {
		text.WriteString(strings.TrimRight(lines[i].String(), " ") + "\n")
	}
	return text.String()
}

func countCell(n *int64, otherwise cell) cell {
	if n == nil {
		return otherwise
	}
	return cell{text: strconv.FormatInt(*n, 10)}
}

func lostCell(n *int64, otherwise cell) cell {
	lost := countCell(n, otherwise)
	if n != nil && *n > 0 {
		lost.style = red
	}
	return lost
}

func timeCell(s *api.Seconds, otherwise cell) cell {
	if s == nil {
		return otherwise
	}
	return cell{text: brief(s.Duration())}
}

// timeLagCell is for a partition of the group, or for the longest of several, of which some may be unread.
func timeLagCell(g api.Group, timeLag *api.Seconds, partial bool) cell {
	if g.Protocol == lag.Share || len(g.Statuses) == 0 {
		return none
	}
	c := timeCell(timeLag, unknown)
	switch {
	case timeLag == nil:
	case *timeLag > g.DelayTarget && partial:
		c = cell{">=" + c.text, yellow}
	case *timeLag > g.DelayTarget:
		c.style = yellow
	case partial:
		c = unknown
	}
	return c
}

// unknownOrNone is for a total that is null.
func unknownOrNone(t api.Summary) cell {
	if len(t.Statuses) == 0 && t.Status != lag.Unknown {
		return none
	}
	return unknown
}

func statusCell(status lag.Status) cell {
	switch status {
	case lag.OK:
		return cell{string(status), green}
	case lag.DataLost, lag.Stalled, lag.Stopped, lag.Uncommitted, lag.Blocked:
		return cell{string(status), red}
	case lag.Unsubscribed, lag.NoPartitions:
		return cell{string(status), faint}
	default:
		return cell{string(status), yellow}
	}
}

func severityCell(g api.Group) cell {
	if g.Severity == nil || *g.Severity < 0 || *g.Severity > 2 {
		return unknown
	}
	return []cell{{"fine", green}, {"warning", yellow}, {"page", red}}[*g.Severity]
}

func ownerCell(owner, last *lag.Owner, unowned bool) cell {
	switch {
	case owner != nil:
		return cell{text: ownerText(*owner)}
	case last != nil:
		return cell{"was " + ownerText(*last), faint}
	case unowned:
		return none
	default:
		return unknown
	}
}

// Kafka writes a member's address after a slash.
func ownerText(o lag.Owner) string {
	return quoted(o.ClientID + "@" + strings.TrimPrefix(o.ClientHost, "/"))
}
