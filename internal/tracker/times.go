package tracker

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Questions are the records whose age the groups want to know, by partition.
type Questions struct {
	wanted  map[lag.Partition][]age.Question
	partial map[lag.Partition]bool // some group could not be read, and may still stand where it stood
}

func (q Questions) ask(p lag.Partition, question age.Question) {
	if !slices.Contains(q.wanted[p], question) {
		q.wanted[p] = append(q.wanted[p], question)
	}
}

// Searches starts a search on each partition that has a question.
func (q Questions) Searches(ages age.Histories) map[lag.Partition]*age.Search {
	searches := make(map[lag.Partition]*age.Search, len(q.wanted))
	for p, questions := range q.wanted {
		searches[p] = ages[p].Search(questions)
	}
	return searches
}

// Tidy drops from the histories what no question needs.
func (q Questions) Tidy(ages age.Histories, logs lag.Logs) {
	var offsets []int64
	for p, history := range ages {
		if logs[p].Fresh {
			offsets = offsets[:0]
			for _, question := range q.wanted[p] {
				offsets = append(offsets, question.Offset)
			}
			history.Tidy(offsets, !q.partial[p])
		}
	}
}

// Questions returns what [Tracker.ReadTimes] will want to know.
func (t *Tracker) Questions() Questions {
	q := Questions{wanted: make(map[lag.Partition][]age.Question, len(t.logs)), partial: map[lag.Partition]bool{}}
	for row := range t.rows() {
		switch backlog, known := row.Backlog.Get(); {
		case row.Group.Protocol == lag.Share || !t.settings.TimeLags:
		case !known:
			q.partial[row.ID()] = true
		case !row.CaughtUp(backlog):
			q.ask(row.ID(), row.oldest(backlog))
			if t.settings.TimeSpans {
				q.ask(row.ID(), row.question(backlog.End-1))
			}
		}
	}
	for _, topic := range t.topics {
		for p, question := range t.newestRecords(topic) {
			q.ask(p, question)
		}
	}
	return q
}

// oldest asks about the first unread record that is not tolerated. Those before it may have lain there for days.
func (r Row) oldest(backlog lag.Backlog) age.Question {
	return r.question(backlog.Oldest + r.tolerated())
}

func (r Row) question(offset int64) age.Question {
	return age.Question{Offset: offset, DelayTarget: r.Group.Policy.DelayTarget, Resolution: r.Group.resolution}
}

// ReadTimes takes each time lag, time span and newest age from the histories, and counts the time lags that are not settled.
func (t *Tracker) ReadTimes(ages age.Histories) (unsettled int64) {
	for row := range t.rows() {
		if !t.readTimesOf(row, ages) {
			unsettled++
		}
	}
	for _, topic := range t.topics {
		topic.newestAge = t.newestAge(topic, ages)
	}
	return unsettled
}

func (t *Tracker) readTimesOf(row Row, ages age.Histories) (settled bool) {
	backlog, known := row.Backlog.Get()
	switch {
	case !known || row.Group.Protocol == lag.Share:
		row.TimeLag = lag.UnknownFor[time.Duration](row.Backlog.Reason())
		return true
	case row.CaughtUp(backlog):
		row.TimeLag, row.TimeSpan = lag.Known[time.Duration](0), lag.Known[time.Duration](0)
		return true
	}
	history := ages[row.ID()]
	row.TimeLag, settled = history.Wait(row.oldest(backlog))
	if !t.settings.TimeLags { // what the sightings alone tell still spares healthy groups an inspection
		return true
	}
	row.TimeSpan = lag.Maybe[time.Duration]{}
	if settled && t.settings.TimeSpans {
		if newest, settled := history.Wait(row.question(backlog.End - 1)); settled {
			row.TimeSpan = lag.Known(max(row.TimeLag.Or(0)-newest.Or(0), 0))
		}
	}
	return settled
}

// newestRecords asks about the last record of each partition that has one, until the topic's end is seen to move.
func (t *Tracker) newestRecords(topic *Topic) map[lag.Partition]age.Question {
	if _, known := topic.endSum(); !known || !t.settings.NewestAges || topic.movedAt.IsKnown() {
		return nil
	}
	questions := map[lag.Partition]age.Question{}
	for i, partition := range topic.Offsets {
		if offsets, _ := partition.Get(); offsets.End > offsets.Start {
			questions[lag.Partition{Topic: topic.Name, Index: int32(i)}] = age.Question{
				Offset: offsets.End - 1, DelayTarget: t.settings.Selection.Default.DelayTarget,
			}
		}
	}
	return questions
}

func (t *Tracker) newestAge(topic *Topic, ages age.Histories) (newest lag.Maybe[time.Duration]) {
	for p, question := range t.newestRecords(topic) {
		wait, settled := ages[p].Wait(question)
		if !settled {
			return lag.Maybe[time.Duration]{}
		}
		newest = lag.Known(min(wait.Or(0), newest.Or(wait.Or(0))))
	}
	return newest
}
