package verdict

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Health is what the verdict on the receiver itself carries from one scrape to the next.
type Health struct {
	everUp              bool
	at, faultAt         time.Duration // on the monotonic clock
	down, faults, empty Alarm
	downSince           time.Time
}

// Next judges the receiver by one more scrape, and adds its own incident to the cluster's. Its waits are in windows,
// so 3, 10 and 15 minutes by default.
func (h *Health) Next(report *lag.Report, now lag.Moment, window time.Duration) {
	elapsed := now.Monotonic - h.at
	if h.at, h.everUp = now.Monotonic, h.everUp || report.Up; len(report.Faults) > 0 {
		h.faultAt = h.at
	}
	// Errors that come and go count as lasting, as long as each follows the last within a window.
	erring := len(report.Faults) > 0 || h.faults.Phase != Inactive && h.at-h.faultAt < window
	if !h.down.IsOpen() {
		h.downSince = now.Wall.UTC().Truncate(time.Second)
	}
	h.down = h.down.Next(Condition{Present: !report.Up, OpenAfter: window}, elapsed)
	// What it could not read while it was down is no reason to warn once it is back.
	h.faults = h.faults.Next(Condition{Present: erring && !h.down.IsOpen(), OpenAfter: window * 10 / 3}, elapsed)
	h.empty = h.empty.Next(Condition{Present: report.GroupsSeen == lag.Known[int64](0), OpenAfter: 5 * window}, elapsed)
	if h.down.IsOpen() {
		incident := lag.ClusterIncident{
			Kind: lag.KindCannotRead, Since: h.downSince, Brokers: []int32{}, Groups: []string{},
			Summary: "Kafka cannot be read, so no group is being watched.", Action: "Read the receiver's errors, which name the cause and the remedy.",
		}
		report.Incidents = append([]lag.ClusterIncident{incident}, report.Incidents...)
	}
	switch {
	case len(report.Incidents) > 0:
		report.Severity = lag.Page
	case h.faults.IsOpen(), h.empty.IsOpen(), !h.everUp:
		report.Severity = lag.Warning
	}
}
