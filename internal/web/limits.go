package web

import (
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

const (
	// Even cheap requests add up.
	requestsPerSecond = 1000
	// renderShare is how much of one core a flood of costly requests can take from the scrape.
	renderShare = 0.25
	// longestRender is the most that one answer is charged, for a process that was suspended in mid-answer.
	longestRender = 250 * time.Millisecond
)

// A renderLimit makes costly answers one at a time, within a budget of processor time.
type renderLimit struct {
	slot   chan struct{} // held while an answer is made; unlike a mutex, it lets a client that has left stop waiting
	budget *rate.Limiter // a token is a microsecond
	outbox outbox
}

func newRenderLimit() *renderLimit {
	return &renderLimit{slot: make(chan struct{}, 1), budget: rate.NewLimiter(renderShare*1e6, int(longestRender.Microseconds()))}
}

// handler charges only the making of the answer, not its sending, so a slow reader holds up nobody.
func (l *renderLimit) handler(makeAnswer func(*http.Request) answer) http.HandlerFunc {
	charged := func(r *http.Request) answer {
		select {
		case l.slot <- struct{}{}:
			defer func() { <-l.slot }()
		case <-r.Context().Done():
		}
		if l.budget.Wait(r.Context()) != nil {
			return answer{code: http.StatusServiceUnavailable}
		}
		began := time.Now()
		made := makeAnswer(r)
		l.budget.ReserveN(time.Now(), int(min(time.Since(began), longestRender).Microseconds()))
		return made
	}
	return func(w http.ResponseWriter, r *http.Request) { l.outbox.send(w, charged(r)) }
}
