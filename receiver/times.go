package receiver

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
func (r *Reporter) measureTimes(ctx context.Context, session Session, report *lag.Report) {
	wanted := r.interests(report)
	searches := map[lag.Partition]*age.Search{}
	for p, i := range wanted {
		if len(i.questions) > 0 {
			searches[p] = r.ages[p].Search(i.questions)
		}
	}
	session.Probe(ctx, searches)

	report.Unsettled = 0
	for row := range report.Rows() {
		if !r.timeRow(row) {
			report.Unsettled++
		}
	}
	for i := range report.Topics {
		if topic := &report.Topics[i]; r.needsNewest(topic) {
			topic.NewestAge = r.newestAge(topic)
		}
	}

	for p, history := range r.ages {
		if r.logs[p].Fresh {
			var offsets []int64
			for _, q := range wanted[p].questions {
				offsets = append(offsets, q.Offset)
			}
			history.Tidy(offsets, !wanted[p].partial)
		}
	}
}

func (r *Reporter) interests(report *lag.Report) interests {
	wanted := make(interests, len(r.logs))
	for row := range report.Rows() {
		p, policy := row.Partition(), row.Group.Policy
		switch backlog, known := row.Backlog.Get(); {
		case row.Group.Protocol == lag.Share || !r.needs.timeLags:
		case !known:
			wanted[p] = interest{wanted[p].questions, true}
		case !policy.CaughtUp(backlog):
			wanted.ask(p, age.Question{Offset: backlog.Oldest, DelayTarget: policy.DelayTarget})
			if r.needs.timeSpans {
				wanted.ask(p, age.Question{Offset: backlog.End - 1, DelayTarget: policy.DelayTarget})
			}
		}
	}
	for i := range report.Topics {
		if topic := &report.Topics[i]; r.needsNewest(topic) {
			for p, question := range r.newestRecords(topic) {
				wanted.ask(p, question)
			}
		}
	}
	return wanted
}

// timeRow fills in a row's time lag and time span, and reports whether nothing is left to settle.
func (r *Reporter) timeRow(row lag.Row) (settled bool) {
	backlog, known := row.Backlog.Get()
	policy := row.Group.Policy
	switch {
	case !known || row.Group.Protocol == lag.Share:
		return true
	case policy.CaughtUp(backlog):
		row.TimeLag, row.TimeSpan = lag.Known[time.Duration](0), lag.Known[time.Duration](0)
		return true
	}
	history := r.ages[row.Partition()]
	row.TimeLag, settled = history.Wait(age.Question{Offset: backlog.Oldest, DelayTarget: policy.DelayTarget})
	if !r.needs.timeLags { // what the sightings alone tell still spares healthy groups an inspection
		return true
	}
	row.TimeSpan = lag.Maybe[time.Duration]{}
	if settled && r.needs.timeSpans {
		if newest, settled := settledWait(history, age.Question{Offset: backlog.End - 1, DelayTarget: policy.DelayTarget}); settled {
			oldest, _ := row.TimeLag.Get()
			row.TimeSpan = lag.Known(max(oldest-newest, 0))
		}
	}
	return settled
}

func (r *Reporter) needsNewest(topic *lag.TopicReport) bool {
	return r.needs.newestAges && !r.monitor.HasMoved(topic)
}

// newestRecords asks about the last record of each partition that has one.
func (r *Reporter) newestRecords(topic *lag.TopicReport) map[lag.Partition]age.Question {
	questions := map[lag.Partition]age.Question{}
	for i, partition := range topic.Partitions {
		offsets, known := partition.Get()
		if !known {
			return nil
		}
		if offsets.End > offsets.Start {
			questions[lag.Partition{Topic: topic.Name, Index: int32(i)}] = age.Question{
				Offset: offsets.End - 1, DelayTarget: r.settings.Selection.Default.DelayTarget,
			}
		}
	}
	return questions
}

func (r *Reporter) newestAge(topic *lag.TopicReport) (newest lag.Maybe[time.Duration]) {
	for p, question := range r.newestRecords(topic) {
		wait, settled := settledWait(r.ages[p], question)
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
