package replay

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// oldestBacklog bounds the age that is given to a backlog by its size alone.
const oldestBacklog = 8 * 24 * time.Hour

// backdate stands in for the timestamps of logs that a recording has no earlier rows of. It takes their unread records
// to have come at the rate of its first scrapes, so that a job which is met between two runs shows its backlog's age.
func (m *mirror) backdate(first, later Scrape) error {
	type span struct{ commit, end, laterEnd lag.Maybe[int64] }
	spans := map[lag.Partition]span{}
	for _, row := range first.Rows {
		s := spans[row.Partition]
		if commit, committed := row.Committed.Get(); committed {
			s.commit = lag.Known(min(commit, s.commit.Or(commit)))
		}
		spans[row.Partition] = span{commit: s.commit, end: lag.Larger(s.end, row.End)}
	}
	for _, row := range later.Rows {
		s := spans[row.Partition]
		s.laterEnd = lag.Larger(s.laterEnd, row.End)
		spans[row.Partition] = s
	}
	now := m.Now.Add(first.At.Sub(m.Now.Wall))
	for p, s := range spans {
		end := s.end.Or(0)
		unread, produced := end-s.commit.Or(end), s.laterEnd.Or(0)-end
		if m.logs[p] != nil || unread <= 0 || produced <= 0 {
			continue
		}
		age := min(later.At.Sub(first.At).Seconds()*float64(unread)/float64(produced), oldestBacklog.Seconds())
		log, err := m.logOf(p)
		if err != nil {
			return err
		}
		for left := unread; left > 0; left -= left/8 + 1 { // the ages near the end are finer
			log.Append(end-left+left/8+1-log.End, now.Add(-time.Duration(age*float64(left)/float64(unread)*float64(time.Second))))
		}
	}
	return nil
}
