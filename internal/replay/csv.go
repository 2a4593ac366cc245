package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A column is one that a recording may have.
type column int

const (
	timeColumn column = iota
	groupColumn
	topicColumn
	partitionColumn
	committedColumn
	endColumn
	startColumn // the first of those that may be left out
	membersColumn
	ownerColumn
	columnCount
)

var columnNames = [columnCount]string{"time", "group", "topic", "partition", "committed", "end", "start", "members", "owner"}

func (c column) String() string { return columnNames[c] }

// CSV reads a recording whose header names its columns. An error names the row as a spreadsheet counts it.
func CSV(in io.Reader) Recording {
	return func(yield func(Scrape, error) bool) {
		r := rowReader{sheet: newSheet(in), names: map[string]string{}}
		err := r.readHeader()
		var scrape Scrape
		for err == nil {
			if err = r.next(); err != nil {
				break
			}
			if len(scrape.Rows) > 0 && !r.at.Equal(scrape.At) {
				if !yield(scrape, nil) {
					return
				}
				scrape.Rows = scrape.Rows[:0]
			}
			// The row of the scrape before is still there, and most often has the same names.
			scrape.At, scrape.Rows = r.at, slices.Grow(scrape.Rows, 1)[:len(scrape.Rows)+1]
			err = r.fill(&scrape.Rows[len(scrape.Rows)-1])
		}
		switch {
		case !errors.Is(err, io.EOF):
			yield(Scrape{}, fmt.Errorf("row %d: %w", max(r.row, 1), err))
		case len(scrape.Rows) > 0:
			yield(scrape, nil)
		}
	}
}

// A rowReader gives a sheet's cells their meaning.
type rowReader struct {
	*sheet
	header
	at     time.Time
	atText []byte
	names  map[string]string // so that a name takes memory once
}

// A header says where the columns are.
type header struct {
	index         [columnCount]int // or -1
	fewest, width int              // cells in a row
	known         int              // columns
	repeated      string
}

func headerOf(cells [][]byte) (h header) {
	for c := range columnCount {
		h.index[c] = -1
	}
	for i, cell := range cells {
		name := strings.ToLower(string(bytes.TrimSpace(cell)))
		switch c := slices.Index(columnNames[:], name); {
		case c < 0:
		case h.index[c] >= 0:
			h.repeated = name
		default:
			h.index[c], h.known = i, h.known+1
		}
	}
	h.fewest, h.width = slices.Max(h.index[:startColumn])+1, len(cells)
	return h
}

// readHeader passes over a title, and takes for the separator whichever splits a row into the columns' names.
func (r *rowReader) readHeader() error {
	const (
		titleRows = 20
		needed    = "a recording starts with the header time,group,topic,partition,committed,end"
	)
	for range titleRows {
		readings, err := r.readEachWay()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for separator, cells := range readings {
			if h := headerOf(cells); h.known > max(r.known, 1) {
				r.header, r.separator = h, separator
			}
		}
		switch missing := slices.Index(r.index[:startColumn], -1); {
		case r.known == 0:
		case missing >= 0:
			return fmt.Errorf("the column %s is missing: %s", column(missing), needed)
		case r.repeated != "":
			return fmt.Errorf("two columns are called %s: keep one", r.repeated)
		default:
			return nil
		}
	}
	r.row = 1
	return errors.New("there is no header: " + needed)
}

// next moves to the next row that has values, and reads its time.
func (r *rowReader) next() error {
	for {
		if err := r.read(); err != nil {
			return err
		}
		fits := len(r.cells) >= r.fewest && (len(r.cells) <= r.width || isEmpty(r.cells[r.width:]))
		text := r.cell(timeColumn)
		if fits && len(text) > 0 && bytes.Equal(text, r.atText) {
			return nil
		}
		at, err := ParseTime(string(text))
		switch {
		case err != nil && (isEmpty(r.cells) || headerOf(r.cells) == r.header): // files that were joined repeat it
			continue
		case !fits:
			return fmt.Errorf("it has %d cells, and the header has %d", len(r.cells), r.width)
		case err != nil:
			return fmt.Errorf("time: %w", err)
		case at.Before(r.at):
			return fmt.Errorf("the time goes back, from %s to %s: sort the rows by time", r.atText, text)
		}
		r.at, r.atText = at, append(r.atText[:0], text...)
		return nil
	}
}

func isEmpty(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 })
}

func (r *rowReader) cell(c column) []byte {
	if i := r.index[c]; i >= 0 && i < len(r.cells) {
		return bytes.TrimSpace(r.cells[i])
	}
	return nil
}

func (r *rowReader) fill(row *Row) (err error) {
	number := func(c column, most int64) lag.Maybe[int64] {
		text := r.cell(c)
		n, ok := parseCount(text, most)
		if !ok && err == nil {
			err = fmt.Errorf("%s: %.40q is not a whole number from 0 to %d: write one, in digits alone", c, text, most)
		}
		return n
	}
	index := number(partitionColumn, MaxPartitions-1)
	row.Group, row.Topic, row.Index = r.name(groupColumn, row.Group), r.name(topicColumn, row.Topic), int32(index.Or(0))
	row.Committed, row.Start, row.End = number(committedColumn, MaxOffset), number(startColumn, MaxOffset), number(endColumn, MaxOffset)
	row.Members, row.Owner = number(membersColumn, MaxPartitions), lag.KnownIf(r.name(ownerColumn, row.Owner.Or("")), r.index[ownerColumn] >= 0)
	switch {
	case err != nil:
		return err
	case row.Topic == "":
		return errors.New("it has no topic")
	case !index.IsKnown():
		return errors.New("it has no partition")
	}
	return nil
}

func (r *rowReader) name(c column, likely string) string {
	text := r.cell(c)
	if string(text) == likely {
		return likely
	}
	name, seen := r.names[string(text)]
	if !seen {
		const mostNames = 100_000 // owners may be new at each restart
		if len(r.names) == mostNames {
			clear(r.names)
		}
		name = string(text)
		r.names[name] = name
	}
	return name
}
