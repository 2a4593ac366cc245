package tracker

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	// LetterWindow is the time over which a dead-letter topic's records are counted.
	LetterWindow = 10 * time.Minute
	// FewLetters is a count in that time that is never worth a look.
	FewLetters = 4

	daySeconds = 24 * 60 * 60
	peakDays   = 15
)

// A Volume is how many offsets a dead-letter topic has got in one [LetterWindow], at most, on each day.
type Volume struct {
	Day   int64           `json:"day"`            // the start of the last, in Unix seconds
	Peaks [peakDays]int64 `json:"peaks"`          // the latest first
	Level int64           `json:"level,omitzero"` // what it got at first sight, which stands in until there are days to go by
}

// note takes in the count of a window that ended at that time.
func (v *Volume) note(at, count int64) {
	if v.Day == 0 {
		v.Day = at - at%daySeconds
	}
	if passed := (at - v.Day) / daySeconds; passed > 0 {
		copy(v.Peaks[min(passed, peakDays):], v.Peaks[:])
		clear(v.Peaks[:min(passed, peakDays)])
		v.Day += passed * daySeconds
	}
	if ago := (v.Day - at + daySeconds - 1) / daySeconds; ago < peakDays {
		v.Peaks[ago] = max(v.Peaks[ago], count)
	}
}

// Usual is the highest peak that recurs: on two of the last three days, on three of the last seven, or on this weekday
// in each of the last two weeks. So no single flood excuses the next.
func (v *Volume) Usual() int64 {
	lately, week := [3]int64(v.Peaks[1:]), [7]int64(v.Peaks[1:])
	slices.Sort(lately[:])
	slices.Sort(week[:])
	return max(lately[1], week[4], min(v.Peaks[7], v.Peaks[14]))
}

// tallies are the scrapes of the last window in which a dead-letter topic grew.
type tallies struct {
	moves       []tally
	own, source int64         // all that it and its source have got
	watched     time.Duration // in this run
	sampledAt   lag.Maybe[time.Duration]
	markers     float64 // the share of its offsets that hold no record, as last sampled
}

// A tally is the counts as they stood before one such scrape.
type tally struct {
	at          time.Duration
	own, source int64
}

// A Burst is what a dead-letter topic and its source have got since some time.
type Burst struct {
	Since   int64 `json:"since"` // in Unix seconds
	Letters int64 `json:"letters"`
	Source  int64 `json:"source,omitzero"`
}

func (w *Watch) tally(now time.Duration) {
	t := &w.tallies
	if w.Added > 0 {
		t.moves = append(t.moves, tally{now - w.Elapsed, t.own, t.source})
	}
	if t.own, t.watched = t.own+w.Added, t.watched+w.Elapsed; w.Source != nil {
		t.source += w.Source.Added
	}
	t.moves = slices.DeleteFunc(t.moves, func(m tally) bool { return now-m.at > max(LetterWindow, w.Elapsed) })
	count := w.Letters()
	if w.Alarmed {
		count = w.Volume.Usual()
	}
	if w.Volume.note(w.SeenAt, count); w.SeenAt-w.FirstSeen > 3*daySeconds {
		w.Volume.Level = 0
	}
}

// Letters is how many offsets the topic has got in the last window.
func (w *Watch) Letters() int64 {
	if len(w.tallies.moves) == 0 {
		return 0
	}
	return w.tallies.own - w.tallies.moves[0].own
}

// Counted reports whether this run has watched a whole window.
func (w *Watch) Counted() bool { return w.tallies.watched >= LetterWindow }

// Burst returns the last window's records, without those that came at a far lower rate before the rest.
func (w *Watch) Burst() Burst {
	t, now := &w.tallies, w.seenAt.Or(0)
	if len(t.moves) == 0 {
		return Burst{Since: w.SeenAt}
	}
	rate := func(from, to tally) float64 {
		return float64(to.own-from.own) / max(to.at-from.at, time.Second).Seconds()
	}
	moves := t.moves
	for len(moves) > 1 && 3*rate(moves[0], moves[1]) < rate(moves[0], tally{at: now, own: t.own}) {
		moves = moves[1:]
	}
	return Burst{w.SeenAt - int64((now-moves[0].at)/time.Second), t.own - moves[0].own, t.source - moves[0].source}
}

// Records returns how many records some of the topic's recent offsets hold, and whether that is an estimate.
func (w *Watch) Records(offsets int64) (records int64, estimated bool) {
	return int64(float64(offsets)*(1-w.tallies.markers) + 0.5), w.tallies.markers > 0
}

// A Sample is the ends of a few of a topic's logs, which tell how many of its offsets are transaction markers.
type Sample struct {
	Fetches []lag.Fetch
	watch   *Watch
}

// Samples returns those that are due of a dead-letter topic and its source.
func (w *Watch) Samples() (samples []Sample) {
	const (
		every      = 5 * time.Minute
		partitions = 4
		offsets    = 500
		bytes      = 256 << 10
	)
	now := w.seenAt.Or(0)
	for _, of := range []*Watch{w, w.Source} {
		if of == nil || now-of.tallies.sampledAt.Or(now-every) < every {
			continue
		}
		s := Sample{watch: of}
		for _, i := range of.topic.largest(partitions) {
			log := &of.topic.logs[i]
			s.Fetches = append(s.Fetches, lag.Fetch{Partition: lag.Partition{Topic: of.Name, Index: i}, From: max(log.Start, log.End-min(w.Letters(), offsets)), Limit: bytes, All: true})
		}
		of.tallies.sampledAt, samples = lag.Known(now), append(samples, s)
	}
	return samples
}

// Learn takes in what the fetches gave.
func (s Sample) Learn(results map[lag.Partition]lag.FetchResult) {
	var offsets, markers int64
	for _, f := range s.Fetches {
		for _, b := range results[f.Partition].Batches {
			size := max(b.Last+1-max(b.First, f.From), 0)
			if offsets += size; !b.Deliverable {
				markers += size
			}
		}
	}
	if offsets > 0 {
		s.watch.tallies.markers = float64(markers) / float64(offsets)
	}
}
