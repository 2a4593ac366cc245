package web

import (
	"net/http"
	"time"
)

// After making an answer the site rests restFactor times as long as that took, so a flood gets a quarter of one core.
const (
	restFactor  = 3
	longestRest = time.Second // for a process that was suspended in mid-answer
)

// turns lets costly answers be made only one at a time, so that they cannot take the processor from the scrape.
type turns chan struct{}

func newTurns() turns { return make(turns, 1) }

// take sends the answer after the turn has ended, so a slow reader holds up nobody.
func (t turns) take(makeAnswer func(*http.Request) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case t <- struct{}{}:
			t.use(makeAnswer, r).send(w)
		case <-r.Context().Done():
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}
}

func (t turns) use(makeAnswer func(*http.Request) answer, r *http.Request) answer {
	began := time.Now()
	defer func() { time.AfterFunc(min(restFactor*time.Since(began), longestRest), func() { <-t }) }()
	return makeAnswer(r)
}
