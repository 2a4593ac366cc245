package receiver

import (
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	otelreceiver "go.opentelemetry.io/collector/receiver"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/series"
)

// batchPoints is where a batch of a split scrape ends. With the group that passes it, it usually still fits one request
// of otlp.yaml.
const batchPoints = 2200

// An emitter turns a series of reports into OTLP. A series that was in one and is not in the next gets a last point
// flagged NoRecordedValue: without it, Prometheus serves the old value for five minutes.
type emitter struct {
	points *points
	cursor series.Cursor
	seed   maphash.Seed
	texts  [len(series.Attributes{})]hashedText // the last in each place, which the next point mostly shares
	spared map[uint64]bool                      // room to compare the series of one part

	groups  map[string]*exposure
	cluster exposure
	batch   []*exposure // of the parts in the batch that the pipeline has yet to answer
	refused bool        // a batch of the last scrape was
}

type hashedText struct {
	text string
	hash uint64
}

// A part is one group of a report, or all that is not of a group. The zero part has no series.
type part struct {
	group  *lag.GroupReport
	scrape *series.Scrape
	// digest is of its series, without their values. Few parts gain or lose one in a scrape, and only those are compared.
	digest uint64
}

// An exposure is what backends may have of a part. While the pipeline refuses batches, as a full queue does, one still has
// the series of the last that it took, and another may have had them all.
type exposure struct{ offered, taken part }

func newEmitter(set otelreceiver.Settings, s Settings) *emitter {
	return &emitter{
		points: newPoints(s.EnabledMetrics(), set.BuildInfo.Version, pcommon.NewTimestampFromTime(s.Clock().Wall)),
		seed:   maphash.MakeSeed(),
		spared: map[uint64]bool{},
		groups: map[string]*exposure{},
	}
}

// A sender takes a batch that is not a scrape's last, and the share of the scrape that has then been sent.
type sender func(batch pmetric.Metrics, done float64) error

// emit returns the last batch of a scrape, which has the receiver's own health. With no sender that is the only one.
// So it is after a refusal, or the first groups would take all the room that a slow backend makes.
func (e *emitter) emit(scrape *series.Scrape, now time.Time, send sender) pmetric.Metrics {
	rows, done := scrape.RowCount(), 0
	whole := send == nil || e.refused
	if e.batch != nil {
		e.delivered(nil) // it had no pipeline to answer it
	}
	e.refused, e.points.now = false, pcommon.NewTimestampFromTime(now)
	add := func(h *exposure, p part) {
		if e.points.count >= batchPoints && !whole {
			e.delivered(send(e.points.take(), float64(done)/float64(max(rows, 1))))
		}
		e.record(h, p)
	}

	gone := e.groups
	e.groups = make(map[string]*exposure, len(scrape.Groups))
	for i := range scrape.Groups {
		group := &scrape.Groups[i]
		h := gone[group.Name]
		if delete(gone, group.Name); h == nil {
			h = &exposure{}
		}
		add(h, part{group: group})
		e.groups[group.Name], done = h, done+group.RowCount()
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		if h := gone[name]; *h != (exposure{}) {
			add(h, part{})
			e.groups[name] = h
		}
	}
	add(&e.cluster, part{scrape: scrape})
	// Both are as large as the largest part made them, and the cursor may be at a group of the last report.
	e.spared, e.cursor = map[uint64]bool{}, series.Cursor{}
	return e.points.take()
}

// record adds a part's points to the batch, and ends the series that it no longer has.
func (e *emitter) record(h *exposure, p part) {
	e.visit(p, func(metric int, point *series.Point) {
		e.points.add(metric, point)
		p.digest += e.hash(metric, point)
	})
	if differs := func(earlier part) bool { return earlier.digest != 0 && earlier.digest != p.digest }; differs(h.offered) || differs(h.taken) {
		spared := e.spared
		clear(spared)
		e.visit(p, func(metric int, point *series.Point) { spared[e.hash(metric, point)] = true })
		for _, earlier := range []part{h.offered, h.taken} {
			e.visit(earlier, func(metric int, point *series.Point) {
				if hash := e.hash(metric, point); !spared[hash] {
					spared[hash] = true
					e.points.end(metric, *point)
				}
			})
		}
	}
	h.offered, e.batch = p, append(e.batch, h)
}

func (e *emitter) visit(p part, visit func(metric int, point *series.Point)) {
	var metric int
	e.cursor.Visit = func(point *series.Point) { visit(metric, point) }
	for i, m := range e.points.metrics {
		if metric = i; p.group != nil {
			e.cursor.Group(m, p.group)
		} else if p.scrape != nil {
			e.cursor.Cluster(m, p.scrape)
		}
	}
}

func (e *emitter) hash(metric int, point *series.Point) uint64 {
	var words [1 + len(point.Attributes)]uint64
	words[0] = uint64(metric)
	for i, a := range point.Attributes[:len(e.points.metrics[metric].Keys)] {
		if words[1+i] = uint64(a.Number); a.Text != "" {
			if e.texts[i].text != a.Text {
				e.texts[i] = hashedText{a.Text, maphash.String(e.seed, a.Text)}
			}
			words[1+i] = e.texts[i].hash
		}
	}
	return maphash.Comparable(e.seed, words)
}

// delivered takes the pipeline's answer to the last batch.
func (e *emitter) delivered(err error) {
	if e.refused = e.refused || err != nil; err == nil {
		for _, h := range e.batch {
			h.taken = h.offered
		}
	}
	e.batch = nil
}
