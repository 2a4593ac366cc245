package age

import (
	"maps"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Histories has a History for each partition that has been read. All groups share them.
type Histories map[lag.Partition]*History

// Up to this many partitions, a lookup of each in every scrape is too little for the brokers to notice.
const generousPartitions = 500

// See takes in the logs as one scrape read them, and forgets the partitions that are no longer among them.
func (all Histories) See(logs lag.Logs) {
	maps.DeleteFunc(all, func(p lag.Partition, _ *History) bool { return logs[p] == nil })
	for p, log := range logs {
		if log.Fresh {
			if all[p] == nil {
				all[p] = &History{}
			}
			all[p].Thrifty = len(logs) > generousPartitions
			all[p].See(log)
		}
	}
}

// Early returns the lookups that the scrape that starts now will probably need.
func (all Histories) Early(now time.Time) map[lag.Partition]lag.Lookup {
	lookups := map[lag.Partition]lag.Lookup{}
	for p, history := range all {
		if lookup, wanted := history.Early(now); wanted {
			lookups[p] = lookup
		}
	}
	return lookups
}

// LearnEarly takes in, after See, the records that early lookups found.
func (all Histories) LearnEarly(logs lag.Logs, hits []lag.EarlyHit) {
	for _, early := range hits {
		if history := all[early.Partition]; history != nil && logs[early.Partition].Fresh {
			history.LearnEarly(early.Lookup, early.Hit)
		}
	}
}
