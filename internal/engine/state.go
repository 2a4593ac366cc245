package engine

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// A State is what an engine has learned of one cluster, and could not learn again from a scrape.
type State struct {
	SavedAt time.Time            `json:"saved_at"`
	Groups  []tracker.SavedGroup `json:"groups,omitempty"`
	Events  []lag.Event          `json:"events,omitempty"` // the recent ones
}

// State returns what to save. It is valid until the next scrape.
func (e *Engine) State() State {
	return State{SavedAt: e.settings.Clock().Wall.UTC(), Groups: e.tracker.Save(), Events: e.recent}
}

// follow takes up a cluster when it is first reached. If the configured addresses have come to lead to another, all
// history is dropped, and it returns the closings of the incidents that were open.
func (e *Engine) follow(cluster string) (closings []lag.Event) {
	if e.reached && cluster == e.cluster {
		return nil
	}
	if e.reached {
		for _, g := range e.tracker.Groups() {
			closings = append(closings, verdict.Departed(tracker.Departure{Group: g.Name, Team: g.Team, Incident: g.Judgment.Incident}, e.settings.Clock().Wall)...)
		}
		*e = *New(e.settings)
	}
	e.reached, e.cluster = true, cluster
	if e.settings.Recall != nil {
		state := e.settings.Recall(cluster)
		e.recent = state.Events
		e.tracker.Restore(state.Groups, e.settings.Clock().Wall.Sub(state.SavedAt))
	}
	return closings
}
