package verdict

import (
	"fmt"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// trial is for how long a group must have worked to be more than an experiment.
const trial = time.Hour

const (
	resting   = "it is within its off_hours"
	refused   = "Kafka does not take its commits"
	neverSeen = "it has no members and we have never seen it at work, so it may be a job between two runs"
)

// excuse says why the group does not page, with its members gone or not, or "" if it may. The list in
// docs/incidents.md follows this one.
func (h *hearing) excuse(gone bool) string {
	name, brief := h.named(), h.Worked() < trial
	switch {
	case h.ReplacedBy != "":
		return fmt.Sprintf("group %q has taken its place", h.ReplacedBy)
	case h.Resting:
		return resting
	case h.cannotCommit() && !h.Urgent:
		return refused
	case h.Expected, h.Urgent:
		return ""
	case name.console:
		return "it is a console consumer"
	case name.helper:
		return "it is a framework's helper group, which does not commit"
	case name.random && (brief || h.ActiveAt == 0):
		return "it has a random name, and has worked for under an hour"
	case gone && h.AliveAt == 0:
		return neverSeen
	case gone && brief && h.Appeared && !h.isPeriodic():
		return "it appeared while we watched, and has worked for under an hour"
	}
	return ""
}

func (h *hearing) isPeriodic() bool {
	for _, t := range h.Topics {
		if t.Period() > time.Minute && t.Habit.Known(h.wall) {
			return true
		}
	}
	return false
}

// spare turns a page into a warning if the group has been replaced or has another excuse. Without members, that
// becomes abandoned.
func (h *hearing) spare(f finding, excuse string) finding {
	standing := f.urgent || f.instead != ""
	if standing && h.findSuccessor() {
		excuse = h.excuse(true)
	}
	h.Excused = excuse != "" && standing && (excuse != resting || f.kind != lag.KindDataLost)
	abandoned := h.step(lag.KindAbandoned, Condition{Present: h.Excused && h.Members.Or(1) == 0 && excuse != resting && excuse != refused, OpenAfter: abandonedFor})
	if !h.Excused {
		return f
	}
	if excuse == refused {
		return finding{kind: lag.KindStuck, rows: f.rows, byKafka: true}
	}
	if f.instead == "" {
		f.instead = f.kind
	}
	if f.kind, f.urgent, f.excuse = lag.KindUnconfirmed, false, excuse; abandoned.IsOpen() || h.ReplacedBy != "" {
		f.kind = lag.KindAbandoned
	}
	return f
}
