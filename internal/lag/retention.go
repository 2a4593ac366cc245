package lag

import "time"

// A Retention says when a topic whose cleanup.policy includes delete deletes its records. At least one limit is known.
type Retention struct {
	Time  Maybe[time.Duration] // retention.ms, unless that is unlimited
	Bytes Maybe[int64]         // retention.bytes, for each partition, unless that is unlimited
	Sizes []Maybe[int64]       // in bytes, by partition; nil without Bytes, without Describe on the cluster, and if tiered
}

// An Expiry is how near one of a topic's limits is to a group's oldest unread record, if its commit stays where it is.
type Expiry struct {
	By   RetentionLimit
	In   time.Duration // may be below 0, since Kafka deletes whole segments
	Used float64       // the share of that limit which the backlog takes, from 0 to 1
}

// A RetentionLimit is what makes Kafka delete records.
type RetentionLimit int8

// The limits: retention.ms and retention.bytes.
const (
	ByTime RetentionLimit = iota
	BySize
)

func (l RetentionLimit) String() string { return [...]string{"time", "size"}[l] }
