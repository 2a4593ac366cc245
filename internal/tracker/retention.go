package tracker

import (
	"iter"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// SeeRetention takes in, after Measure, the topics' limits and the sizes of their logs.
func (t *Tracker) SeeRetention(topics map[string]lag.Retention) {
	for name, topic := range t.topics {
		topic.retention = topics[name]
		for i, size := range topic.retention.Sizes[:min(len(topic.retention.Sizes), len(topic.logs))] {
			if log := &topic.logs[i]; size.IsKnown() && log.Fresh {
				if log.growth == nil {
					log.growth = &growth{}
				}
				log.growth.observe(&log.Log, size.Or(0), t.settings.Selection.Default.StallAfter)
			}
		}
	}
}

// backlogs visits the partitions on which a group has an oldest unread record, or is known to have none.
func backlogs(g *Group, topic *GroupTopic) iter.Seq2[Row, lag.Backlog] {
	return func(yield func(Row, lag.Backlog) bool) {
		for row := range g.RowsOf(topic) {
			if backlog, known := row.Backlog().Get(); known && g.Protocol != lag.Share && !yield(row, backlog) {
				return
			}
		}
	}
}

func (r Row) stampQuestion(backlog lag.Backlog, keep time.Duration) age.Question {
	q := r.question(backlog.Oldest)
	q.Retention = max(keep, time.Millisecond)
	return q
}

// ReadExpiries works out, for each group and topic, which limit is the nearest to an unread record. It returns the
// searches for the timestamps that retention.ms goes by; once those have run, call it again.
func (t *Tracker) ReadExpiries() Searches {
	for _, g := range t.reported {
		for _, topic := range g.Topics {
			topic.Expiry, topic.ExpiryOfOwed, topic.RetentionHeadroom = lag.Maybe[lag.Expiry]{}, lag.Maybe[lag.Expiry]{}, lag.Maybe[time.Duration]{}
			if retention := topic.Produced.retention; retention.Time.IsKnown() || retention.Bytes.IsKnown() {
				t.readExpiry(g, topic, retention)
			}
		}
	}
	return t.searches()
}

func (t *Tracker) readExpiry(g *Group, topic *GroupTopic, retention lag.Retention) {
	consider := func(row Row, e lag.Expiry) {
		e.Used = max(0, min(e.Used, 1))
		if nearest, found := topic.ExpiryOfOwed.Get(); row.AtStake() && (!found || e.In < nearest.In) {
			topic.ExpiryOfOwed = lag.Known(e)
		}
		if nearest, found := topic.Expiry.Get(); !found || e.In < nearest.In {
			topic.Expiry = lag.Known(e)
		}
	}
	timed, sized := !retention.Time.IsKnown(), true // whether each limit, if there is one, could be measured
	for row, backlog := range backlogs(g, topic) {
		caughtUp := row.CaughtUp(backlog.Unread)
		if keep, limited := retention.Time.Get(); limited {
			stampAge := lag.Known[time.Duration](0)
			if !caughtUp {
				var open bool
				question := row.stampQuestion(backlog, keep)
				if stampAge, open = row.log().ages.StampAge(question, lag.KnownIf(row.TimeLag.Or(0), row.TimeLag.IsKnown() && row.tolerated() == 0)); open {
					t.ask(row.ID(), question)
				}
			}
			if old, known := stampAge.Get(); known {
				timed = true
				consider(row, lag.Expiry{By: lag.ByTime, In: keep - old, Used: float64(old) / float64(max(keep, 1))})
			}
		}
		if limit, limited := retention.Bytes.Get(); limited {
			expiry, measured := t.expiryBySize(row, backlog, retention, limit)
			if sized = sized && measured; expiry.IsKnown() {
				consider(row, expiry.Or(lag.Expiry{}))
			}
		}
	}
	nearest, found := topic.Expiry.Get()
	topic.RetentionHeadroom = lag.KnownIf(nearest.In, found && timed && sized)
}

// longestExpiry is where a forecast by size stops meaning anything.
const longestExpiry = 10 * 365 * 24 * time.Hour

// Kafka deletes a segment once the segments after it hold retention.bytes. So a record is safe until that much has been
// written behind it, and goes at most a segment later. With nothing being written there is no such time.
func (t *Tracker) expiryBySize(row Row, backlog lag.Backlog, retention lag.Retention, limit int64) (expiry lag.Maybe[lag.Expiry], measured bool) {
	growth := row.log().growth
	if growth == nil || int(row.Index) >= len(retention.Sizes) || !retention.Sizes[row.Index].IsKnown() {
		return expiry, false
	}
	rate, measured := growth.rate(t.settings.Selection.Default.StallAfter).Get()
	if !measured || rate <= 0 {
		return expiry, measured
	}
	var unread float64
	if !row.CaughtUp(backlog.Unread) {
		unread = growth.bytesFrom(backlog.Oldest)
	}
	seconds := min(max(float64(limit)-unread, 0)/rate, longestExpiry.Seconds())
	return lag.Known(lag.Expiry{By: lag.BySize, In: time.Duration(seconds * float64(time.Second)), Used: unread / float64(max(limit, 1))}), true
}
