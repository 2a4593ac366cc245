package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Options say how to play a recording.
type Options struct {
	Selection func(interval time.Duration) (lag.Selection, error) // the defaults depend on the interval
	Since     time.Time                                           // earlier rows only stand in for the logs' timestamps
	Until     time.Time                                           // zero for no end
	Progress  func(at time.Time)                                  // if set, is told of each scrape
}

// A Result is what the receiver would have made of a recording.
type Result struct {
	From, To time.Time // the first scrape and the last
	Interval time.Duration
	Gaps     []history.Gap
	Has      Facts
	History  *history.History
	Last     *lag.Report
	Learned  engine.State
}

// Facts are what a recording may or may not tell.
type Facts struct{ Starts, Members, Owners bool }

// ErrNoScrapes is for a recording that has too little in the time that was asked for.
var ErrNoScrapes = errors.New("there are fewer than two scrapes with a group in them")

const (
	lookAhead = 10 // scrapes, which tell the interval
	longGap   = 4  // intervals, beyond Skew
)

// Play runs the engine over a recording, which it reads on another goroutine.
func Play(ctx context.Context, recording Recording, o Options) (Result, error) {
	p := player{Options: o}
	for scrape, err := range readAhead(ctx, recording) {
		if err != nil {
			return Result{}, err
		}
		if !o.Until.IsZero() && scrape.At.After(o.Until) {
			break
		}
		if err := p.take(ctx, scrape); err != nil {
			return Result{}, err
		}
	}
	if p.engine == nil {
		if err := p.start(ctx); err != nil {
			return Result{}, err
		}
	}
	if !p.cluster.hasLag {
		return Result{}, errors.New("no partition of any group has an end, so there is no lag to judge")
	}
	p.result.Learned, p.result.Has = p.engine.State(), p.cluster.has
	return p.result, nil
}

type player struct {
	Options
	first    []Scrape // until they have told the interval
	cluster  *mirror
	settings engine.Settings
	engine   *engine.Engine
	result   Result
}

func (p *player) take(ctx context.Context, s Scrape) error {
	if p.cluster == nil {
		p.cluster = newMirror(s.At)
	}
	if p.Progress != nil {
		p.Progress(s.At)
	}
	switch {
	case p.engine != nil:
		return p.scrape(ctx, s)
	case p.first == nil && (s.At.Before(p.Since) || !slices.ContainsFunc(s.Rows, func(r Row) bool { return r.Group != "" })):
		for i := range s.Rows {
			s.Rows[i].Group = ""
		}
		return p.cluster.show(s)
	}
	if p.first = append(p.first, Scrape{s.At, slices.Clone(s.Rows)}); len(p.first) < lookAhead {
		return nil
	}
	return p.start(ctx)
}

// start makes the engine, and plays the first scrapes.
func (p *player) start(ctx context.Context) error {
	if len(p.first) < 2 {
		return ErrNoScrapes
	}
	interval := UsualGap(p.first, func(s Scrape) time.Time { return s.At })
	selection, err := p.Selection(interval)
	if err != nil {
		return err
	}
	p.result.From, p.result.To, p.result.Interval = p.first[0].At, p.first[0].At, interval
	p.settings = engine.Settings{
		Interval: interval, Resolution: interval * 5 / 4, Selection: selection,
		Needs: engine.Needs{TimeLags: true, NewestAges: true, Topics: true}, Clock: func() lag.Moment { return p.cluster.Now },
	}
	p.engine, p.result.History = engine.New(p.settings), history.ForReplay(interval)
	if err := p.cluster.backdate(p.first[0], p.first[len(p.first)-1]); err != nil {
		return err
	}
	for _, scrape := range p.first {
		if err := p.scrape(ctx, scrape); err != nil {
			return err
		}
	}
	p.first = nil
	return nil
}

// UsualGap returns the middle one of the gaps between two or more things that are in order of time.
func UsualGap[T any](things []T, at func(T) time.Time) time.Duration {
	var gaps []time.Duration
	for i := range things[1:] {
		gaps = append(gaps, at(things[i+1]).Sub(at(things[i])))
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}

func (p *player) scrape(ctx context.Context, s Scrape) error {
	if s.At.Sub(p.result.To) > Skew+longGap*p.result.Interval {
		p.restart()
		p.result.Gaps = append(p.result.Gaps, history.Gap{From: p.result.To, To: s.At})
	}
	if err := p.cluster.show(s); err != nil {
		return err
	}
	report := p.engine.Scrape(ctx, &Session{Cluster: p.cluster.Cluster})
	if len(report.Faults) > 0 { // such as groups beyond max_partitions, whose pages would be missed
		return fmt.Errorf("at %s: %s: %s", s.At.Format(time.RFC3339), report.Faults[0].Cause, report.Faults[0].Remedy)
	}
	p.result.To, p.result.Last = s.At, report
	p.result.History.Add(report, p.cluster.Now, p.engine.Remembers)
	return nil
}

// restart does as a receiver with a store does.
func (p *player) restart() {
	stored, settings := p.engine.State(), p.settings
	settings.Recall = func(string) engine.State { return stored }
	p.engine = engine.New(settings)
}
