package web

import (
	"cmp"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// worstFields name the partition to look at first, so that the list of groups tells whom to go to.
type worstFields struct {
	Topic     string     `json:"topic"`
	Partition int32      `json:"partition"`
	Owner     *lag.Owner `json:"owner"`
	LastOwner *lag.Owner `json:"last_owner"`
	Unowned   bool       `json:"unowned"`
}

// worstOf goes by status, then by time lag, then by lag. It is nil for a group with no partitions.
func worstOf(g *lag.GroupReport) *worstFields {
	var worst lag.Row
	for row := range (&lag.Report{Groups: []lag.GroupReport{*g}}).Rows() {
		if worst.PartitionLag == nil || isWorse(row.PartitionLag, worst.PartitionLag) {
			worst = row
		}
	}
	if worst.PartitionLag == nil {
		return nil
	}
	fields := &worstFields{Topic: worst.Topic.Name, Partition: worst.Index, Unowned: worst.Unowned}
	if fields.Owner = orNull(worst.Owner); worst.Trouble != nil {
		fields.LastOwner = orNull(worst.Trouble.LastOwner)
	}
	return fields
}

func isWorse(a, b *lag.PartitionLag) bool {
	if a.Status != b.Status {
		return verdict.Worse(a.Status, b.Status) == a.Status
	}
	return cmp.Or(cmp.Compare(a.TimeLag.Or(0), b.TimeLag.Or(0)), cmp.Compare(a.Backlog.Or(lag.Backlog{}).Unread, b.Backlog.Or(lag.Backlog{}).Unread)) > 0
}
