package api

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// TopicsPath is where the watched topics are.
const TopicsPath = Root + "topics"

// TopicsBody has every watched topic, the gravest first.
type TopicsBody struct {
	Report
	Errors []Fault `json:"errors"`
	Topics []Topic `json:"topics"`
}

// A Topic is one that is watched for silence or for dead letters.
type Topic struct {
	Name        string        `json:"name"`
	Team        string        `json:"team"`
	Severity    *lag.Severity `json:"severity"`
	Incident    *lag.Incident `json:"incident"`
	DeadLetters bool          `json:"dead_letters"`
	Source      string        `json:"source,omitempty"` // of a dead-letter topic
	Groups      []string      `json:"groups"`           // that read it, or else its source
	ProduceRate *float64      `json:"produce_rate"`
	LastRecord  *time.Time    `json:"last_record"`
	UsualGap    *Seconds      `json:"usual_gap_seconds"`
	SilentAfter *Seconds      `json:"silent_after_seconds"` // counted from the last record; nil if no silence is known to be an incident
}
