package engine

import (
	"context"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// An interest is what the groups want to know of one partition.
type interest struct {
	questions []age.Question
	partial   bool // some group could not be read, and may still stand where it stood
}

type interests map[lag.Partition]interest

func (in interests) ask(p lag.Partition, q age.Question) {
	if i := in[p]; !slices.Contains(i.questions, q) {
		i.questions = append(i.questions, q)
		in[p] = i
	}
}

// measureTimes probes for what is not yet known, and fills in the report's time lags, time spans and newest ages.
func (e *Engine) measureTimes(ctx context.Context, session Session, report *lag.Report) {
	wanted := e.interests(report)
	searches := map[lag.Partition]*age.Search{}
	for p, i := range wanted {
		if len(i.questions) > 0 {
			searches[p] = e.ages[p].Search(i.questions)
		}
	}
	e.runSearches(ctx, session, searches)

	report.Unsettled = 0
	for row := range report.Rows() {
		if !e.timeRow(row) {
			report.Unsettled++
		}
	}
	for i := range report.Topics {
		if topic := &report.Topics[i]; e.needsNewest(topic) {
			topic.NewestAge = e.newestAge(topic)
		}
	}

	for p, history := range e.ages {
		if e.logs[p].Fresh {
			var offsets []int64
			for _, q := range wanted[p].questions {
				offsets = append(offsets, q.Offset)
			}
			history.Tidy(offsets, !wanted[p].partial)
		}
	}
}

func (e *Engine) interests(report *lag.Report) interests {
	wanted := make(interests, len(e.logs))
	for row := range report.Rows() {
		p, policy := row.Partition(), row.Group.Policy
		switch backlog, known := row.Backlog.Get(); {
		case row.Group.Protocol == lag.Share || !e.settings.Needs.TimeLags:
		case !known:
			wanted[p] = interest{wanted[p].questions, true}
		case !policy.CaughtUp(backlog):
			wanted.ask(p, age.Question{Offset: backlog.Oldest, DelayTarget: policy.DelayTarget})
			if e.settings.Needs.TimeSpans {
				wanted.ask(p, age.Question{Offset: backlog.End - 1, DelayTarget: policy.DelayTarget})
			}
		}
	}
	for i := range report.Topics {
		if topic := &report.Topics[i]; e.needsNewest(topic) {
			for p, question := range e.newestRecords(topic) {
				wanted.ask(p, question)
			}
		}
	}
	return wanted
}

// timeRow fills in a row's time lag and time span, and reports whether nothing is left to settle.
func (e *Engine) timeRow(row lag.Row) (settled bool) {
	backlog, known := row.Backlog.Get()
	policy := row.Group.Policy
	switch {
	case !known || row.Group.Protocol == lag.Share:
		return true
	case policy.CaughtUp(backlog):
		row.TimeLag, row.TimeSpan = lag.Known[time.Duration](0), lag.Known[time.Duration](0)
		return true
	}
	history := e.ages[row.Partition()]
	row.TimeLag, settled = history.Wait(age.Question{Offset: backlog.Oldest, DelayTarget: policy.DelayTarget})
	if !e.settings.Needs.TimeLags { // what the sightings alone tell still spares healthy groups an inspection
		return true
	}
	row.TimeSpan = lag.Maybe[time.Duration]{}
	if settled && e.settings.Needs.TimeSpans {
		if newest, settled := settledWait(history, age.Question{Offset: backlog.End - 1, DelayTarget: policy.DelayTarget}); settled {
			oldest, _ := row.TimeLag.Get()
			row.TimeSpan = lag.Known(max(oldest-newest, 0))
		}
	}
	return settled
}

func (e *Engine) needsNewest(topic *lag.TopicReport) bool {
	return e.settings.Needs.NewestAges && !e.monitor.HasMoved(topic)
}

// newestRecords asks about the last record of each partition that has one.
func (e *Engine) newestRecords(topic *lag.TopicReport) map[lag.Partition]age.Question {
	questions := map[lag.Partition]age.Question{}
	for i, partition := range topic.Partitions {
		offsets, known := partition.Get()
		if !known {
			return nil
		}
		if offsets.End > offsets.Start {
			questions[lag.Partition{Topic: topic.Name, Index: int32(i)}] = age.Question{
				Offset: offsets.End - 1, DelayTarget: e.settings.Selection.Default.DelayTarget,
			}
		}
	}
	return questions
}

func (e *Engine) newestAge(topic *lag.TopicReport) (newest lag.Maybe[time.Duration]) {
	for p, question := range e.newestRecords(topic) {
		wait, settled := settledWait(e.ages[p], question)
		if !settled {
			return lag.Maybe[time.Duration]{}
		}
		if least, known := newest.Get(); !known || wait < least {
			newest = lag.Known(wait)
		}
	}
	return newest
}

func settledWait(history *age.History, question age.Question) (time.Duration, bool) {
	answer, settled := history.Wait(question)
	wait, _ := answer.Get()
	return wait, settled
}
