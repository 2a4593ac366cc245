package engine

import (
	"context"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// skipMarkers looks behind the commits whose lag may be only transaction markers and aborted records, and measures
// from the first real record instead. It reports whether that moved any backlog's oldest record.
func (e *Engine) skipMarkers(ctx context.Context, session Session, now time.Duration, report *lag.Report, topics map[string]lag.Topic) (moved bool) {
	var rows []lag.Row
	logs := lag.Logs{}
	for row := range report.Rows() {
		backlog, known := row.Backlog.Get()
		if !known || backlog.Unread == 0 || row.Group.Protocol == lag.Share || !topics[row.Topic.Name].Readable {
			continue
		}
		if p := row.Partition(); e.logs[p].Inspect(backlog.From, e.monitor.Suspect(now, row)) {
			rows, logs[p] = append(rows, row), e.logs[p]
		}
	}
	e.runScans(ctx, session, logs)

	for _, row := range rows {
		before, _ := row.Backlog.Get()
		after := logs[row.Partition()].Refine(before)
		row.Backlog, moved = lag.Known(after), moved || after.Oldest != before.Oldest
	}
	return moved
}
