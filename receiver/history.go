package receiver

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
)

// state is all that the store keeps: the engine's, and the history behind the status page.
func (s *Scraper) state() engine.State {
	state, h, now := s.engine.State(), s.settings.History, s.settings.Clock()
	if h == nil {
		return state
	}
	state.History, state.Incidents = h.Save(now), h.Incidents()
	for i := range state.Groups {
		state.Groups[i].History = h.SaveGroup(state.Groups[i].Name, now)
	}
	return state
}

// recallHistory passes a stored state on, once it has taken up its history.
func (s *Scraper) recallHistory(state engine.State) engine.State {
	if h := s.settings.History; h != nil {
		h.Restore(s.store.cluster, state.History, state.Incidents, func(yield func(string, []byte) bool) {
			for i := 0; i < len(state.Groups) && yield(state.Groups[i].Name, state.Groups[i].History); i++ {
			}
		}, s.settings.Clock())
	}
	return state
}
