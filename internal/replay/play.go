package replay

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Options say how to play a recording.
type Options struct {
	Selection func(interval time.Duration) lag.Selection // the defaults depend on the interval
	Since     time.Time                                  // earlier rows only stand in for the logs' timestamps
	Until     time.Time                                  // zero for no end
}

// A Result is what the receiver would have made of a recording.
type Result struct {
	From, To  time.Time // the first scrape and the last
	Interval  time.Duration
	Incidents []Incident // in the order in which they opened
	Last      *lag.Report
	Learned   engine.State
}

// ErrNoScrapes is for a recording that has too little in the time that was asked for.
var ErrNoScrapes = errors.New("there are fewer than two scrapes with a group in them")

// lookAhead is how many scrapes tell the interval.
const lookAhead = 10

// Play runs the engine over a recording.
func Play(ctx context.Context, recording Recording, o Options) (Result, error) {
	p := player{Options: o}
	var first []Scrape
	for scrape, err := range recording {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return Result{}, err
		}
		if !o.Until.IsZero() && scrape.At.After(o.Until) {
			break
		}
		if p.cluster == nil {
			p.cluster = newMirror(scrape.At)
		}
		switch {
		case p.engine != nil:
			p.scrape(ctx, scrape)
		case first == nil && (scrape.At.Before(o.Since) || !slices.ContainsFunc(scrape.Rows, func(r Row) bool { return r.Group != "" })):
			p.cluster.show(logsOf(scrape))
		default:
			if first = append(first, Scrape{scrape.At, slices.Clone(scrape.Rows)}); len(first) == lookAhead {
				p.start(ctx, first)
			}
		}
	}
	if p.engine == nil {
		if len(first) < 2 {
			return Result{}, ErrNoScrapes
		}
		p.start(ctx, first)
	}
	p.result.Incidents, p.result.Learned = p.journal.all, p.engine.State()
	return p.result, nil
}

func logsOf(s Scrape) Scrape {
	for i := range s.Rows {
		s.Rows[i].Group = ""
	}
	return s
}

type player struct {
	Options
	cluster *mirror
	engine  *engine.Engine
	journal journal
	result  Result
}

// start makes the engine, with the middle one of the first scrapes' gaps as its interval.
func (p *player) start(ctx context.Context, first []Scrape) {
	var gaps []time.Duration
	for i := range first[1:] {
		gaps = append(gaps, first[i+1].At.Sub(first[i].At))
	}
	slices.Sort(gaps)
	interval := gaps[(len(gaps)-1)/2]
	p.result.From, p.result.Interval = first[0].At, interval
	p.engine = engine.New(engine.Settings{
		Interval: interval, Resolution: interval * 5 / 4, Selection: p.Selection(interval),
		Needs: engine.Needs{TimeLags: true, NewestAges: true}, Clock: func() lag.Moment { return p.cluster.Now },
	})
	for _, scrape := range first {
		p.scrape(ctx, scrape)
	}
}

func (p *player) scrape(ctx context.Context, s Scrape) {
	p.cluster.show(s)
	p.result.To, p.result.Last = s.At, p.engine.Scrape(ctx, &Session{Cluster: p.cluster.Cluster})
	p.journal.note(p.result.Last.Events)
}
