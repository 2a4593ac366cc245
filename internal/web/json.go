package web

import (
	"cmp"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

func (s *Site) reportFields(report *cachedReport) api.Report {
	age, stale := s.age(report)
	return api.Report{
		Cluster: s.cluster, Up: report.Up, ScrapedAt: report.at.Wall.UTC(), Age: api.SecondsOf(age), Stale: stale,
		Duration: api.SecondsOf(report.Duration), Shard: api.Shard(s.shard), StoreError: report.StoreFault,
	}
}

func faultsFields(faults []lag.Fault) []api.Fault {
	fields := make([]api.Fault, len(faults))
	for i, f := range faults {
		fields[i] = api.Fault{Reason: f.Reason.String(), Message: f.Error(), Remedy: f.Remedy}
		switch f.Subject.Kind {
		case lag.OfGroup:
			fields[i].Group = new(f.Subject.Name)
		case lag.OfTopic:
			fields[i].Topic = new(f.Subject.Name)
		}
	}
	return fields
}

func (s summary) fields() api.Summary {
	return api.Summary{
		Status: s.status, Statuses: s.statuses, LagSum: orNull(s.lag), TimeLagMax: seconds(s.timeLag), CatchUpTime: seconds(s.catchUp), LostSum: orNull(s.lost),
	}
}

func groupFieldsOf(g rankedGroup) api.Group {
	topics := make([]api.GroupTopic, len(g.Topics))
	for t := range g.Topics {
		topic, totals := &g.Topics[t], g.Topics[t].Totals()
		topics[t] = api.GroupTopic{
			Name:              topic.Name,
			Summary:           summarizeTopic(g.GroupReport, t).fields(),
			LagMax:            orNull(totals.LagMax),
			DrainTimeMax:      seconds(totals.DrainTimeMax),
			ConsumeRate:       orNull(topic.ConsumeRate),
			RetentionHeadroom: seconds(topic.RetentionHeadroom),
			Silent:            topic.Silence != nil,
		}
	}
	return api.Group{
		Name:            g.Name,
		Path:            api.GroupPath(g.Name),
		Summary:         g.fields(),
		Severity:        orNull(g.Severity),
		Team:            g.Team,
		CommitPeriod:    seconds(g.Habit.Period),
		UsualWait:       seconds(g.Outlook.UsualWait),
		PagesAfter:      seconds(g.Outlook.PagesAfter),
		LastActive:      orNull(g.Outlook.LastActive),
		Outlook:         verdict.Outlook(g.GroupReport),
		Incident:        g.Incident,
		State:           g.State,
		Protocol:        g.Protocol,
		Expected:        g.Expected,
		Members:         orNull(g.Members),
		DelayTarget:     api.SecondsOf(g.Policy.DelayTarget),
		RestoreLag:      orNull(g.RestoreLag),
		DesiredReplicas: orNull(g.DesiredReplicas),
		ScalingLimit:    orNull(g.ScalingLimit),
		Worst:           worstOf(g.GroupReport),
		Topics:          topics,
	}
}

func partitionsFields(partitions []lag.PartitionLag) []api.Partition {
	fields := make([]api.Partition, len(partitions))
	for i := range partitions {
		s := &partitions[i]
		fields[i] = api.Partition{
			Partition: int(s.Index), Status: s.Status, Offset: orNull(s.Commit), TimeLag: seconds(s.TimeLag), DrainTime: seconds(s.DrainTime), Unowned: s.Unowned,
		}
		fields[i].Reason = cmp.Or(s.Backlog.Reason(), s.TimeLag.Reason()).String()
		if backlog, known := s.Backlog.Get(); known {
			fields[i].Lag, fields[i].Lost = new(backlog.Unread), new(backlog.Lost)
		}
		fields[i].Owner, fields[i].Since, fields[i].LastOwner = orNull(s.Owner), orNull(s.Trouble.Since), orNull(s.Trouble.LastOwner)
		if t := s.Trouble.Transaction; t != nil {
			fields[i].Transaction = &api.Transaction{ID: t.ID, ProducerID: t.ProducerID, Start: orNull(t.Start), Timeout: api.SecondsOf(t.Timeout)}
		}
	}
	return fields
}

func orNull[T int64 | float64 | lag.ScalingLimit | lag.Severity | time.Time | lag.Owner](m lag.Maybe[T]) *T {
	if value, known := m.Get(); known {
		return new(value)
	}
	return nil
}

func seconds(m lag.Maybe[time.Duration]) *api.Seconds {
	if d, known := m.Get(); known {
		return new(api.SecondsOf(d))
	}
	return nil
}
