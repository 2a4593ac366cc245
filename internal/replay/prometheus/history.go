// Package prometheus makes a recording of what a lag monitor left in Prometheus. It asks for a page of steps at a time,
// makes sure that all who exported the series watched one cluster, and merges them.
package prometheus

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
)

// Options say whom to ask, and for what.
type Options struct {
	Address      string
	Header       http.Header // of each request
	Match        Match
	Since, Until time.Time
}

// ErrNoSeries is for a server that has no monitor's commits and ends.
var ErrNoSeries = errors.New("it has no offsets from kafka_exporter, kminion, kafka_metrics or kafka_lag")

const (
	day         = 24 * time.Hour
	pageSamples = 500_000 // bounds the memory
	pageSteps   = 10_000  // Prometheus gives at most 11,000
	// A long history is read in steps of several scrapes, up to a minute, as long as this many steps are left.
	fewestSteps = 20_000
)

// History returns the recording. It fetches a page while the one before is played.
func History(ctx context.Context, o Options) replay.Recording {
	return func(yield func(replay.Scrape, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var (
			pages  = make(chan *page)
			failed error
			merged = newMerger()
		)
		go func() {
			defer close(pages)
			failed = fetch(ctx, o, pages)
		}()
		for p := range pages {
			if !merged.play(p, yield) {
				return
			}
		}
		if failed != nil {
			yield(replay.Scrape{}, failed)
		}
	}
}

type fetcher struct {
	Options
	server
	step    time.Duration // zero until a day has series
	cluster cluster
	pages   chan<- *page
}

// fetch goes a day at a time, since monitors and the number of their series change over a month.
func fetch(ctx context.Context, o Options, pages chan<- *page) (err error) {
	f := fetcher{Options: o, cluster: cluster{match: o.Match}, pages: pages}
	if f.server, err = newServer(o.Address, o.Header); err != nil {
		return err
	}
	for from := o.Since; from.Before(o.Until) && err == nil; from = from.Add(day) {
		err = f.fetchDay(ctx, from, earlier(from.Add(day), o.Until))
	}
	if err == nil && f.step == 0 {
		return ErrNoSeries
	}
	return err
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// fetchDay sends the steps after from, up to and with to.
func (f *fetcher) fetchDay(ctx context.Context, from, to time.Time) error {
	all, err := f.series(ctx, everything(f.Match), from.Add(-f.step), to)
	if err != nil {
		return err
	}
	count, total := map[string]int{}, 0
	for _, labels := range all {
		count[string(labels[model.MetricNameLabel])]++
	}
	metrics := usable(count)
	for _, m := range metrics {
		total += count[m.name]
	}
	if total > 0 && f.step == 0 {
		err = f.findStep(ctx, all, from, to)
	}
	if err != nil || total == 0 || f.step == 0 {
		return err
	}
	// Query frontends move a range to a multiple of its step.
	length := f.step * time.Duration(min(max(pageSamples/total, 1), pageSteps)-1)
	for start := time.UnixMilli(from.UnixMilli() - from.UnixMilli()%f.step.Milliseconds()).Add(f.step).UTC(); !start.After(to); start = start.Add(length + f.step) {
		p, err := f.fetchPage(ctx, metrics, v1.Range{Start: start, End: earlier(start.Add(length), to), Step: f.step})
		if err == nil {
			err = f.cluster.admit(p)
		}
		if err != nil {
			return err
		}
		select {
		case f.pages <- p:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// findStep measures the scrape interval on a few of the series. It leaves the step at zero if they have no samples
// yet, as an index may list what only a block's later hours hold.
func (f *fetcher) findStep(ctx context.Context, all []model.LabelSet, from, to time.Time) error {
	const tries = 8
	var longest []model.SamplePair
	for i := 0; i < len(all); i += len(all)/tries + 1 {
		var matchers []string
		for _, label := range slices.Sorted(maps.Keys(all[i])) {
			if model.LegacyValidation.IsValidLabelName(string(label)) {
				matchers = append(matchers, matcher{label, "=", string(all[i][label])}.String())
			}
		}
		matrix, err := f.samples(ctx, "{"+strings.Join(matchers, ",")+"}", to.Sub(from).Round(time.Second)+time.Second, to)
		if err != nil {
			return fmt.Errorf("up to %s, %w", to.UTC().Format(time.RFC3339), err)
		}
		for _, series := range matrix {
			if len(series.Values) > len(longest) {
				longest = series.Values
			}
		}
	}
	if len(longest) < 2 {
		return nil
	}
	interval := replay.UsualGap(longest, func(s model.SamplePair) time.Time { return s.Timestamp.Time() })
	interval = max(interval.Round(time.Second), time.Second)
	f.step = max(min(f.Until.Sub(longest[0].Timestamp.Time())/fewestSteps, time.Minute).Truncate(interval), interval)
	return nil
}

func (f *fetcher) fetchPage(ctx context.Context, metrics []metric, r v1.Range) (*page, error) {
	answers := make([]model.Matrix, len(metrics))
	queries, ctx := errgroup.WithContext(ctx)
	queries.SetLimit(2) // others need the server too
	for i, m := range metrics {
		queries.Go(func() (err error) {
			answers[i], err = f.steps(ctx, m.query(f.Match, f.step), r)
			return err
		})
	}
	if err := queries.Wait(); err != nil {
		return nil, fmt.Errorf("from %s, %w", r.Start.Format(time.RFC3339), err)
	}
	return newPage(r, metrics, answers)
}
