package engine

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/events"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// A State is what an engine has learned of one cluster, and could not learn again from a scrape.
type State struct {
	SavedAt time.Time                `json:"saved_at"`
	Groups  []SavedGroup             `json:"groups,omitempty"`
	Topics  []SavedTopic             `json:"topics,omitempty"`
	Cluster verdict.ClusterJudgments `json:"cluster,omitzero"`
	Events  []lag.Event              `json:"events,omitempty"` // the recent ones

	// The receiver adds these, and each group's History. An engine neither writes nor reads them.
	History   history.Saved       `json:"history,omitzero"`
	Incidents []*history.Incident `json:"incidents,omitempty"`
}

// A SavedGroup is what one group did, and what was made of it.
type SavedGroup struct {
	tracker.SavedGroup
	Judgment *verdict.Judgment `json:"judgment,omitempty"`
	History  []byte            `json:"history,omitempty"`
}

// State returns what to save. It is valid until the next scrape.
func (e *Engine) State() State {
	state, groups := e.Stream()
	state.Groups = slices.Collect(groups)
	return state
}

// Stream is State with the groups apart, so that they need not all be copied at once.
func (e *Engine) Stream() (rest State, groups iter.Seq[SavedGroup]) {
	e.judge.Keep(e.tracker.Remembers)
	rest = State{SavedAt: e.settings.Clock().Wall.UTC(), Events: e.recent, Cluster: e.judge.Cluster, Topics: e.saveTopics()}
	return rest, func(yield func(SavedGroup) bool) {
		for g := range e.tracker.Save() {
			if !yield(SavedGroup{SavedGroup: g, Judgment: e.judge.Saved(g.Name)}) {
				return
			}
		}
	}
}

// follow takes up a cluster when it is first reached. If the configured addresses have come to lead to another, all
// history is dropped, and it returns the closings of the incidents that were open.
func (e *Engine) follow(cluster string) (closings []lag.Event) {
	if e.reached && cluster == e.cluster {
		return nil
	}
	if e.reached {
		for _, g := range e.tracker.Groups() {
			closings = append(closings, e.judge.Departed(tracker.Departure{Group: g.Name, Team: g.Team, Whole: true}, e.settings.Clock().Wall)...)
		}
		watches, _ := e.tracker.Watches()
		closings = append(closings, e.topicJudge.Dropped(watches, e.settings.Clock().Wall)...)
		*e = *New(e.settings)
	}
	e.reached, e.cluster = true, cluster
	if e.settings.Recall != nil {
		e.Recall(cluster, e.settings.Recall(cluster))
	}
	return closings
}

// Recall takes up what was saved of the cluster that the engine follows, for the groups and topics of which it knows less.
// It ignores the state of any other cluster. No scrape may be running.
func (e *Engine) Recall(cluster string, state State) {
	if !e.reached || cluster != e.cluster {
		return
	}
	e.recent = events.Merge(state.Events, e.recent, e.settings.Clock().Wall)
	e.judge.Cluster = cmp.Or(e.judge.Cluster, state.Cluster)
	e.recallTopics(state.Topics)
	for _, g := range state.Groups {
		if e.tracker.Restore(g.SavedGroup, state.SavedAt, e.settings.Clock().Wall) && g.Judgment != nil {
			e.judge.Restore(g.Name, g.Judgment.Clone())
		}
	}
}

// Remembers reports whether the engine knows a group, be it no longer reported.
func (e *Engine) Remembers(group string) bool { return e.tracker.Remembers(group) }
