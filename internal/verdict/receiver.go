package verdict

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Health is what the verdict on the receiver itself carries from one scrape to the next. Its times are monotonic.
type Health struct {
	Severity lag.Severity

	everUp                             bool
	downSince, faultsSince, emptySince lag.Maybe[time.Duration]
	faultAt                            time.Duration
}

// Next judges the receiver by one more scrape. Its waits are in windows, so 3, 10 and 15 minutes by default.
func (h Health) Next(now, window time.Duration, up, faults bool, groups lag.Maybe[int64]) Health {
	lasted := func(since *lag.Maybe[time.Duration], applies bool, wait time.Duration) bool {
		*since = lag.KnownIf(since.Or(now), applies)
		return applies && now-since.Or(now) >= wait
	}
	if faults {
		h.faultAt = now
	}
	// Errors that come and go count as lasting, as long as each follows the last within a window.
	erring := faults || h.faultsSince.IsKnown() && now-h.faultAt < window
	down := lasted(&h.downSince, !up, window)
	impaired := lasted(&h.faultsSince, erring, window*10/3)
	empty := lasted(&h.emptySince, groups == lag.Known[int64](0), 5*window)

	switch h.everUp = h.everUp || up; {
	case down:
		// What it could not read while it was down is no reason to warn once it is back.
		h.Severity, h.faultsSince = lag.Page, lag.Maybe[time.Duration]{}
	case impaired, empty, !h.everUp:
		h.Severity = lag.Warning
	default:
		h.Severity = lag.Fine
	}
	return h
}
