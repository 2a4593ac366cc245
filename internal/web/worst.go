package web

import (
	"cmp"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// worstOf goes by status, then by time lag, then by lag. It is nil for a group with no partitions.
func worstOf(g *lag.GroupReport) *api.Worst {
	var worst lag.Row
	for row := range (&lag.Report{Groups: []lag.GroupReport{*g}}).Rows() {
		if worst.Topic == nil || isWorse(&row.PartitionLag, &worst.PartitionLag) {
			worst = row
		}
	}
	if worst.Topic == nil {
		return nil
	}
	return &api.Worst{
		Topic: worst.Topic.Name, Partition: worst.Index, Unowned: worst.Unowned, Owner: orNull(worst.Owner), LastOwner: orNull(worst.Trouble.LastOwner),
	}
}

func isWorse(a, b *lag.PartitionLag) bool {
	if a.Status != b.Status {
		return verdict.Worse(a.Status, b.Status) == a.Status
	}
	return cmp.Or(cmp.Compare(a.TimeLag.Or(0), b.TimeLag.Or(0)), cmp.Compare(a.Backlog.Or(lag.Backlog{}).Unread, b.Backlog.Or(lag.Backlog{}).Unread)) > 0
}
