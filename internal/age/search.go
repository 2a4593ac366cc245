package age

import (
	"cmp"
	"math"
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Search narrows the answers to some questions about one partition, within one scrape. It goes a few lookups at a
// time, and every answer serves all the questions.
type Search struct {
	history  *History
	open     []openQuestion
	byStamps bool
}

type openQuestion struct {
	Question
	tries int
}

// Search starts a search. Either all of the questions have a Retention, or none.
func (h *History) Search(questions []Question) *Search {
	s := &Search{history: h, byStamps: len(questions) > 0 && questions[0].Retention > 0}
	var tries int
	if h.cutShort { // or a budget of a few lookups would go on interpolating in every scrape, and never get to bisect
		tries = interpolations
	}
	for _, q := range questions {
		if !s.answered(q) {
			s.open = append(s.open, openQuestion{q, tries})
		}
	}
	return s
}

// A stage is a kind of lookup. Earlier stages go first, since they tell the most for the least.
type stage int

const (
	tail    stage = iota // answers every healthy group at once
	verdict              // settles which side of the delay target the others are on
	newest               // finds where the log ends in time
	oldest               // finds where it starts
	narrow
)

// A proposal is the lookup that one question would like next.
type proposal struct {
	openQuestion *openQuestion
	lookup       lag.Lookup
	stage        stage
	width        float64 // of its bracket, in tolerances
}

func (s *Search) answered(q Question) bool {
	if s.byStamps {
		return !s.history.stampBracket(q).open
	}
	return s.history.bracket(q).closed
}

// Done reports whether no lookup would help.
func (s *Search) Done() bool {
	s.open = slices.DeleteFunc(s.open, func(q openQuestion) bool { return s.answered(q.Question) })
	s.history.cutShort = s.history.cutShort && (len(s.open) > 0 || s.byStamps)
	return len(s.open) == 0
}

// Next returns the most useful lookups that can go out together, up to a limit. It returns none when none would help.
func (s *Search) Next(limit int) (lookups []lag.Lookup) {
	if s.history.stamps.needsProof {
		return []lag.Lookup{proofLookup}
	}
	if s.byStamps {
		return s.nextByStamps(limit)
	}
	proposals := make([]proposal, 0, 16)
	open := s.open[:0]
	for _, q := range s.open {
		if b := s.history.bracket(q.Question); !b.closed {
			open = append(open, q)
			lookup, stage := s.propose(q, b)
			scale := scaleOf(q.Question, b)
			proposals = append(proposals, proposal{&open[len(open)-1], lookup, stage, scale.steps(b.earliest) - scale.steps(b.latest)})
		}
	}
	s.open = open
	slices.SortStableFunc(proposals, func(a, b proposal) int { return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(b.width, a.width)) })
	s.history.cutShort = len(proposals) > 0 && (s.history.cutShort || proposals[0].stage == narrow)

	// The answer to an earlier stage may make the later ones needless.
	for _, p := range proposals {
		if len(lookups) == limit || p.stage != proposals[0].stage {
			break
		}
		if !slices.Contains(lookups, p.lookup) {
			lookups = append(lookups, p.lookup)
			if p.stage == narrow {
				p.openQuestion.tries++
			}
		}
	}
	return lookups
}

// Learn takes in the answer to a lookup. An unknown answer is the broker's "none".
func (s *Search) Learn(lookup lag.Lookup, answer lag.Maybe[lag.Hit]) {
	s.history.stamps.learn(lookup, answer)
}

// Interpolation closes in on steady traffic in two lookups, but can crawl through bursts, so bisection takes over.
const interpolations = 3

func (s *Search) propose(q openQuestion, b bracket) (lag.Lookup, stage) {
	if b.needsNewest {
		return lag.Lookup{Newest: true}, newest
	}
	inside := func(at int64) bool { return b.earliest < at && at <= b.latest }
	scale := scaleOf(q.Question, b)
	if at := b.now - int64(scale.unit); inside(at) {
		return lag.Lookup{At: at}, tail
	}
	askNewest := !b.watched && !b.stamps.hitAbove && !s.history.stamps.askedNewest
	if askNewest && q.Offset == s.history.stamps.end-1 {
		return lag.Lookup{Newest: true}, newest
	}
	if at := b.now - q.DelayTarget.Milliseconds() + 1; inside(at) {
		return lag.Lookup{At: at}, verdict
	}
	switch {
	case askNewest:
		return lag.Lookup{Newest: true}, newest
	case !b.grounded && !b.watched && b.stamps.lo < 0: // from 0, so that a hit above proves that compaction took the record
		return lag.Lookup{}, oldest
	case !b.grounded:
		return lag.Lookup{At: b.believable}, oldest
	case q.tries >= interpolations || !b.watched && !b.stamps.below.IsKnown():
		middle := scale.time((scale.steps(b.earliest) + scale.steps(b.latest)) / 2)
		return lag.Lookup{At: clamp(middle, b.earliest+1, b.latest)}, narrow
	default:
		// Aim a little early, but at least a tolerance from either end, so that a good guess closes the bracket.
		guess, ok := s.history.stamps.extrapolate(q.Offset)
		if !ok || !inside(guess) {
			guess = b.between(q.Offset)
		}
		at := min(max(guess-b.tolerance/2, b.earliest+b.tolerance), b.latest-b.tolerance)
		return lag.Lookup{At: clamp(at, b.earliest+1, b.latest)}, narrow
	}
}

// A scale counts age in tolerances: evenly at first, and by the logarithm once the tolerance is 1% of the age.
type scale struct {
	now  int64
	unit float64
}

func scaleOf(q Question, b bracket) scale {
	return scale{b.now, float64(max(lag.Tolerance(q.DelayTarget, 0).Milliseconds(), 1))}
}

func (s scale) steps(at int64) float64 {
	n := float64(s.now-at) / s.unit
	if n > 100 {
		return 100 + 100*math.Log(n/100)
	}
	return n
}

func (s scale) time(steps float64) int64 {
	if steps > 100 {
		steps = 100 * math.Exp((steps-100)/100)
	}
	return s.now - int64(steps*s.unit)
}
