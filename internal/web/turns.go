package web

import (
	"net/http"
	"time"
)

const (
	// Requests enter this far apart, since even cheap ones add up.
	spacing = time.Millisecond
	// A costly answer is followed by a rest this many times as long, so a flood of them gets a quarter of one core.
	restFactor  = 3
	longestRest = time.Second // for a process that was suspended in mid-answer
)

// turns lets requests through one at a time, so that they cannot take the processor from the scrape.
type turns chan struct{}

func newTurns() turns { return make(turns, 1) }

// await reports whether the turn came before the client gave up.
func (t turns) await(w http.ResponseWriter, r *http.Request) bool {
	select {
	case t <- struct{}{}:
		return true
	case <-r.Context().Done():
		w.WriteHeader(http.StatusServiceUnavailable)
		return false
	}
}

func (t turns) endIn(rest time.Duration) { time.AfterFunc(rest, func() { <-t }) }

// take counts only the making of the answer, not its sending, so a slow reader holds up nobody.
func (t turns) take(makeAnswer func(*http.Request) answer) http.HandlerFunc {
	timed := func(r *http.Request) answer {
		began := time.Now()
		defer func() { t.endIn(min(restFactor*time.Since(began), longestRest)) }()
		return makeAnswer(r)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if t.await(w, r) {
			timed(r).send(w)
		}
	}
}
