package lag

import "time"

// SetRetention works out each group's headroom on the topics that delete by time alone.
func (r *Report) SetRetention(retention map[string]time.Duration) {
	for _, group := range r.Groups {
		for t := range group.Topics {
			topic := &group.Topics[t]
			keep, timed := retention[topic.Name]
			if worst, ok := topic.Totals().TimeLagMax.Get(); ok && timed {
				topic.RetentionHeadroom = Known(keep - worst)
			}
		}
	}
}
