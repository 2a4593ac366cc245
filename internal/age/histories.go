package age

import (
	"maps"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Histories has a History for each partition that has been read. All groups share them.
type Histories map[lag.Partition]*History

// See takes in the logs as one scrape read them, and forgets the partitions that are no longer among them.
func (all Histories) See(logs lag.Logs) {
	maps.DeleteFunc(all, func(p lag.Partition, _ *History) bool { return logs[p] == nil })
	for p, log := range logs {
		if log.Fresh {
			if all[p] == nil {
				all[p] = &History{}
			}
			all[p].See(log)
		}
	}
}

// SeeEnds takes in the ends that were read between two scrapes.
func (all Histories) SeeEnds(ends map[lag.Partition]lag.Offsets) {
	for p, end := range ends {
		if history := all[p]; history != nil {
			history.SeeEnd(end)
		}
	}
}
