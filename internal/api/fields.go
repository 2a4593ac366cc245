package api

import (
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Report says which scrape an answer comes from.
type Report struct {
	Cluster   string    `json:"cluster"`
	Up        bool      `json:"up"`
	ScrapedAt time.Time `json:"scraped_at"`
	Age       Seconds   `json:"age_seconds"`
	Stale     bool      `json:"stale"`
	Duration  Seconds   `json:"duration_seconds"`

	Shard      Shard  `json:"shard,omitzero"`
	StoreError string `json:"store_error,omitempty"`
}

// A Shard is the receiver's place among those that divide the groups.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// A Fault says why something is missing from a report.
type Fault struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`

	// One of these is set unless the fault is a whole broker's.
	Group *string `json:"group,omitempty"`
	Topic *string `json:"topic,omitempty"`
}

// A Summary is what a group and a topic have in common.
type Summary struct {
	Status      lag.Status         `json:"status"`
	Statuses    map[lag.Status]int `json:"statuses"`
	LagSum      *int64             `json:"lag_sum"`
	TimeLagMax  *Seconds           `json:"time_lag_max_seconds"`
	CatchUpTime *Seconds           `json:"catch_up_time_seconds"`
	LostSum     *int64             `json:"lost_sum"`
}

// A Group is one consumer group.
type Group struct {
	Name string `json:"name"`
	Path string `json:"path"`
	Summary
	Severity        *lag.Severity     `json:"severity"`
	Team            string            `json:"team"`
	CommitPeriod    *Seconds          `json:"commit_period_seconds"`
	UsualWait       *Seconds          `json:"usual_wait_seconds"`
	PagesAfter      *Seconds          `json:"pages_after_seconds"` // were it to stop now; nil if it would not page
	LastActive      *time.Time        `json:"last_active"`
	Outlook         string            `json:"outlook"`
	Incident        *lag.Incident     `json:"incident"`
	State           lag.State         `json:"state"`
	Protocol        lag.Protocol      `json:"protocol"`
	Expected        bool              `json:"expected"`
	Members         *int64            `json:"members"`
	DelayTarget     Seconds           `json:"delay_target_seconds"`
	RestoreLag      *int64            `json:"restore_lag"`
	DesiredReplicas *int64            `json:"desired_replicas"`
	ScalingLimit    *lag.ScalingLimit `json:"scaling_limit"`
	Worst           *Worst            `json:"worst_partition"`
	Topics          []GroupTopic      `json:"topics"`
}

// Worst names the partition to look at first, so that the list of groups tells whom to go to.
type Worst struct {
	Topic     string     `json:"topic"`
	Partition int32      `json:"partition"`
	Owner     *lag.Owner `json:"owner"`
	LastOwner *lag.Owner `json:"last_owner"`
	Unowned   bool       `json:"unowned"`
}

// A GroupTopic is one group's progress on one topic.
type GroupTopic struct {
	Name string `json:"name"`
	ID   string `json:"id,omitempty"` // as Kafka writes it; only beside partitions, and from brokers that have topic ids
	Summary
	LagMax            *int64      `json:"lag_max"`
	DrainTimeMax      *Seconds    `json:"drain_time_max_seconds"`
	ConsumeRate       *float64    `json:"consume_rate"`
	RetentionHeadroom *Seconds    `json:"retention_headroom_seconds"`
	Silent            bool        `json:"silent,omitzero"` // the group has read all of it, and no record comes
	Partitions        []Partition `json:"partitions,omitempty"`
}

// A Partition is one group's progress on one partition.
type Partition struct {
	Partition int        `json:"partition"`
	Status    lag.Status `json:"status"`
	Lag       *int64     `json:"lag"`
	Lost      *int64     `json:"lost"`
	Offset    *int64     `json:"offset"`
	Start     *int64     `json:"start_offset"`
	End       *int64     `json:"end_offset"`
	Leader    *int32     `json:"leader"` // a broker's id, or -1 for none
	TimeLag   *Seconds   `json:"time_lag_seconds"`
	DrainTime *Seconds   `json:"drain_time_seconds"`
	Owner     *lag.Owner `json:"owner"`
	LastOwner *lag.Owner `json:"last_owner"`
	Since     *time.Time `json:"since"`
	Unowned   bool       `json:"unowned"`

	Transaction *Transaction `json:"transaction"`
	Reason      string       `json:"unknown_reason,omitempty"` // why its lag or time lag is unknown
}

// A Transaction is the open one that blocks a partition.
type Transaction struct {
	ID         string     `json:"transactional_id"`
	ProducerID int64      `json:"producer_id"`
	Start      *time.Time `json:"start"`
	Timeout    Seconds    `json:"timeout_seconds"`
}

// A Point is one step of a group's history, and is as precise as that is kept.
type Point struct {
	At          time.Time `json:"at"`
	Until       time.Time `json:"until"`
	TimeLag     *float64  `json:"time_lag_seconds"`
	Lag         *float64  `json:"lag"`
	UsualWait   *float64  `json:"usual_wait_seconds"`
	PagesAt     *float64  `json:"pages_at_seconds"`
	ProduceRate *float64  `json:"produce_rate"`
	ConsumeRate *float64  `json:"consume_rate"`
}

// Seconds are how the API gives every duration.
type Seconds float64

// SecondsOf converts a duration.
func SecondsOf(d time.Duration) Seconds { return Seconds(d.Seconds()) }

// Duration converts back.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// String is the message and the remedy on one line.
func (f Fault) String() string { return strings.TrimSuffix(f.Message+"; "+f.Remedy, "; ") }
