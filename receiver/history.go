package receiver

import (
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/saved"
)

// encodeState returns all that the store keeps: the engine's state, and the history behind the status page.
func (s *Scraper) encodeState() ([]byte, error) {
	state, groups := s.engine.Stream()
	h, now := s.settings.History, s.settings.Clock()
	if h == nil {
		return saved.EncodeStream(state, groups)
	}
	state.History, state.Incidents = h.Save(now), h.Incidents()
	return saved.EncodeStream(state, func(yield func(engine.SavedGroup) bool) {
		for g := range groups {
			if g.History = h.SaveGroup(g.Name, now); !yield(g) {
				return
			}
		}
	})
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
