package replay

import (
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// CSV reads a recording whose header names its columns.
func CSV(in io.Reader) Recording {
	return func(yield func(Scrape, error) bool) {
		reader := csv.NewReader(in)
		reader.ReuseRecord = true
		header, err := reader.Read()
		columns := map[string]int{}
		for i, name := range header {
			columns[name] = i
		}
		number := func(text string) lag.Maybe[int64] {
			n, err := strconv.ParseInt(text, 10, 64)
			return lag.KnownIf(n, text != "" && err == nil)
		}
		at, group, topic, partition, committed, end, members, owner := columns["time"], columns["group"], columns["topic"], columns["partition"], columns["committed"], columns["end"], columns["members"], columns["owner"]
		var scrape Scrape
		for err == nil {
			var cells []string
			if cells, err = reader.Read(); err != nil {
				break
			}
			now := time.Unix(number(cells[at]).Or(0), 0)
			if len(scrape.Rows) > 0 && !now.Equal(scrape.At) {
				if !yield(scrape, nil) {
					return
				}
				scrape.Rows = scrape.Rows[:0]
			}
			scrape.At, scrape.Rows = now, append(scrape.Rows, Row{
				Group: cells[group], Partition: lag.Partition{Topic: cells[topic], Index: int32(number(cells[partition]).Or(0))},
				Committed: number(cells[committed]), End: number(cells[end]), Members: number(cells[members]), Owner: lag.Known(cells[owner]),
			})
		}
		if err == io.EOF {
			err = nil
		}
		yield(scrape, err)
	}
}
