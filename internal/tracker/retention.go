package tracker

import (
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

func (r Row) stampQuestion(keep time.Duration) age.Question {
	q := r.question(r.oldest.Or(0))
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
	for row := range g.RowsOf(topic) {
		if !row.Known() || g.Protocol == lag.Share {
			continue
		}
		caughtUp := row.CaughtUp(row.Unread())
		if keep, limited := retention.Time.Get(); limited {
			stampAge := lag.Known[time.Duration](0)
			if !caughtUp {
				var open bool
				question := row.stampQuestion(keep)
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
			expiry, measured := t.expiryBySize(row, retention, limit)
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
func (t *Tracker) expiryBySize(row Row, retention lag.Retention, limit int64) (expiry lag.Maybe[lag.Expiry], measured bool) {
	growth := row.log().growth
	if growth == nil || int(row.Index) >= len(retention.Sizes) || !retention.Sizes[row.Index].IsKnown() {
		return expiry, false
	}
	rate, measured := growth.rate(t.settings.Selection.Default.StallAfter).Get()
	if !measured || rate <= 0 {
		return expiry, measured
	}
	var unread float64
	if !row.CaughtUp(row.Unread()) {
		unread = growth.bytesFrom(row.oldest.Or(0))
	}
	seconds := min(max(float64(limit)-unread, 0)/rate, longestExpiry.Seconds())
	return lag.Known(lag.Expiry{By: lag.BySize, In: time.Duration(seconds * float64(time.Second)), Used: unread / float64(max(limit, 1))}), true
}
