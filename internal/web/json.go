package web

import (
	"cmp"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The bodies of the API's answers, which docs/inspecting.md describes. A nil pointer is an unknown value.
type (
	groupsBody struct {
		reportFields
		Errors []faultFields `json:"errors"`
		Groups []groupFields `json:"groups"`
	}
	groupBody struct {
		reportFields
		groupFields
	}
	scaleBody struct {
		Group           string            `json:"group"`
		DesiredReplicas int64             `json:"desired_replicas"`
		ScalingLimit    *lag.ScalingLimit `json:"scaling_limit"`
		Members         *int64            `json:"members"`
		Age             float64           `json:"age_seconds"`
	}
	errorBody struct {
		Error string `json:"error"`
		Shard *int   `json:"shard,omitempty"` // the one that has the group, if another does
	}
)

type reportFields struct {
	Cluster   string    `json:"cluster"`
	Up        bool      `json:"up"`
	ScrapedAt time.Time `json:"scraped_at"`
	Age       float64   `json:"age_seconds"`
	Stale     bool      `json:"stale"`
	Duration  float64   `json:"duration_seconds"`

	Shard shardFields `json:"shard,omitzero"`
}

type shardFields struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s *Site) reportFields(report *cachedReport) reportFields {
	age, stale := s.age(report)
	return reportFields{s.cluster, report.Up, report.at.Wall.UTC(), age.Seconds(), stale, report.Duration.Seconds(), shardFields(s.shard)}
}

type faultFields struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

func faultsFields(faults []lag.Fault) []faultFields {
	fields := make([]faultFields, len(faults))
	for i, f := range faults {
		fields[i] = faultFields{f.Reason.String(), f.Error(), f.Remedy}
	}
	return fields
}

// summaryFields are what a group and a topic have in common.
type summaryFields struct {
	Status      lag.Status         `json:"status"`
	Statuses    map[lag.Status]int `json:"statuses"`
	LagSum      *int64             `json:"lag_sum"`
	TimeLagMax  *float64           `json:"time_lag_max_seconds"`
	CatchUpTime *float64           `json:"catch_up_time_seconds"`
	LostSum     *int64             `json:"lost_sum"`
}

func (s summary) fields() summaryFields {
	return summaryFields{s.status, s.statuses, orNull(s.lag), seconds(s.timeLag), seconds(s.catchUp), orNull(s.lost)}
}

type groupFields struct {
	Name string `json:"name"`
	Path string `json:"path"`
	summaryFields
	Severity        *lag.Severity     `json:"severity"`
	Team            string            `json:"team"`
	CommitPeriod    *float64          `json:"commit_period_seconds"`
	Incident        *lag.Incident     `json:"incident"`
	State           lag.State         `json:"state"`
	Protocol        lag.Protocol      `json:"protocol"`
	Expected        bool              `json:"expected"`
	Members         *int64            `json:"members"`
	DelayTarget     float64           `json:"delay_target_seconds"`
	RestoreLag      *int64            `json:"restore_lag"`
	DesiredReplicas *int64            `json:"desired_replicas"`
	ScalingLimit    *lag.ScalingLimit `json:"scaling_limit"`
	Worst           *worstFields      `json:"worst_partition"`
	Topics          []topicFields     `json:"topics"`
}

func groupFieldsOf(g rankedGroup) groupFields {
	topics := make([]topicFields, len(g.Topics))
	for t := range g.Topics {
		topic, totals := &g.Topics[t], g.Topics[t].Totals()
		topics[t] = topicFields{
			Name:              topic.Name,
			summaryFields:     summarize(g.Topics[t:t+1], g.Policy).fields(),
			LagMax:            orNull(totals.LagMax),
			DrainTimeMax:      seconds(totals.DrainTimeMax),
			ConsumeRate:       orNull(topic.ConsumeRate),
			RetentionHeadroom: seconds(topic.RetentionHeadroom),
		}
	}
	return groupFields{
		Name:            g.Name,
		Path:            groupPath(g.Name),
		summaryFields:   g.fields(),
		Severity:        orNull(g.Severity),
		Team:            g.Team,
		CommitPeriod:    seconds(g.Habit.Period),
		Incident:        g.Incident,
		State:           g.State,
		Protocol:        g.Protocol,
		Expected:        g.Expected,
		Members:         orNull(g.Members),
		DelayTarget:     g.Policy.DelayTarget.Seconds(),
		RestoreLag:      orNull(g.RestoreLag),
		DesiredReplicas: orNull(g.DesiredReplicas),
		ScalingLimit:    orNull(g.ScalingLimit),
		Worst:           worstOf(g.GroupReport),
		Topics:          topics,
	}
}

type topicFields struct {
	Name string `json:"name"`
	summaryFields
	LagMax            *int64            `json:"lag_max"`
	DrainTimeMax      *float64          `json:"drain_time_max_seconds"`
	ConsumeRate       *float64          `json:"consume_rate"`
	RetentionHeadroom *float64          `json:"retention_headroom_seconds"`
	Partitions        []partitionFields `json:"partitions,omitempty"`
}

type partitionFields struct {
	Partition int        `json:"partition"`
	Status    lag.Status `json:"status"`
	Lag       *int64     `json:"lag"`
	Lost      *int64     `json:"lost"`
	Offset    *int64     `json:"offset"`
	Start     *int64     `json:"start_offset"`
	End       *int64     `json:"end_offset"`
	TimeLag   *float64   `json:"time_lag_seconds"`
	DrainTime *float64   `json:"drain_time_seconds"`
	Owner     *lag.Owner `json:"owner"`
	LastOwner *lag.Owner `json:"last_owner"`
	Since     *time.Time `json:"since"`
	Unowned   bool       `json:"unowned"`

	Transaction *transactionFields `json:"transaction"`
	Reason      string             `json:"unknown_reason,omitempty"` // why its lag or time lag is unknown
}

type transactionFields struct {
	ID         string     `json:"transactional_id"`
	ProducerID int64      `json:"producer_id"`
	Start      *time.Time `json:"start"`
	Timeout    float64    `json:"timeout_seconds"`
}

func partitionsFields(partitions []lag.PartitionLag) []partitionFields {
	fields := make([]partitionFields, len(partitions))
	for i := range partitions {
		s := &partitions[i]
		fields[i] = partitionFields{
			Partition: int(s.Index), Status: s.Status, Offset: orNull(s.Commit), TimeLag: seconds(s.TimeLag), DrainTime: seconds(s.DrainTime), Unowned: s.Unowned,
		}
		fields[i].Reason = cmp.Or(s.Backlog.Reason(), s.TimeLag.Reason()).String()
		if backlog, known := s.Backlog.Get(); known {
			fields[i].Lag, fields[i].Lost = new(backlog.Unread), new(backlog.Lost)
		}
		if fields[i].Owner = orNull(s.Owner); s.Trouble != nil {
			fields[i].Since, fields[i].LastOwner = orNull(s.Trouble.Since), orNull(s.Trouble.LastOwner)
			if t, named := s.Trouble.Transaction.Get(); named {
				fields[i].Transaction = &transactionFields{t.ID, t.ProducerID, orNull(t.Start), t.Timeout.Seconds()}
			}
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

func seconds(m lag.Maybe[time.Duration]) *float64 {
	if d, known := m.Get(); known {
		return new(d.Seconds())
	}
	return nil
}
