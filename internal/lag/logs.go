package lag

// Logs are some partitions, by name.
type Logs map[Partition]*Log

// A Log is one partition, as it was last read.
type Log struct {
	Offsets
	Fresh      bool  // read in this scrape
	Generation int32 // changes when the topic is recreated or its end goes back: offsets then name other records

	scans []markerScan // in order of their commits

	Sampled, Transactional bool // fetches have shown a batch; and a transaction
}

// Update takes in the offsets of one scrape.
func (l *Log) Update(offsets Maybe[Offsets]) {
	if l.Fresh = offsets.known; !l.Fresh {
		return
	}
	if offsets.value.End < l.End {
		*l = Log{Fresh: true, Generation: l.Generation + 1}
	}
	l.Offsets = offsets.value
	l.dropUnusedScans()
}

// Replaces reports whether the topic was recreated. In a cluster of mixed versions only some brokers tell the id.
func (id TopicID) Replaces(old TopicID) bool {
	return id != old && id != TopicID{} && old != TopicID{}
}

// BacklogFrom measures what lies after an offset, or after the start if that is later.
func (l *Log) BacklogFrom(offset int64) Backlog {
	return l.Refine(Backlog{Start: l.Start, From: max(offset, l.Start), End: l.End})
}
