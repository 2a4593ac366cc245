package prometheus

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
)

// A page is all series over some steps.
type page struct {
	start   time.Time
	step    time.Duration
	steps   int
	sources map[model.Fingerprint]*source
	tracks  []*track
}

// A source is one exporter, as the labels that are not about Kafka tell it.
type source struct {
	id      model.Fingerprint
	labels  model.LabelSet
	sharded bool // it reports only some of the groups, and their topics
	ends    map[lag.Partition]*track
}

// A subject is what a series measures, whoever exported it.
type subject struct {
	tells quantity
	group string
	lag.Partition
}

// A track is one source's values of one subject, by step.
type track struct {
	subject
	source model.Fingerprint
	start  time.Time
	values []int64
}

const (
	absent   = math.MinInt64 // in a track
	noCommit = -1

	shardLabel = "shard"
)

func newPage(r v1.Range, metrics []metric, answers []model.Matrix) (*page, error) {
	p := &page{start: r.Start, step: r.Step, steps: int(r.End.Sub(r.Start)/r.Step) + 1, sources: map[model.Fingerprint]*source{}}
	type key struct {
		subject
		source model.Fingerprint
	}
	tracks := map[key]*track{}
	add := func(t *track) {
		if same := tracks[key{t.subject, t.source}]; same != nil {
			for i, value := range t.values {
				same.values[i] = max(same.values[i], value)
			}
			return
		}
		tracks[key{t.subject, t.source}], p.tracks = t, append(p.tracks, t)
		if t.tells == ends {
			p.sources[t.source].ends[t.Partition] = t
		}
	}
	for i, m := range metrics { // a monitor's lags come after their partner
		for _, series := range answers[i] {
			t, err := p.trackOf(m, series)
			switch {
			case err != nil:
				return nil, err
			case m.partner == nil:
				add(t)
			default:
				if partner := tracks[key{t.as(m.partner.tells), t.source}]; partner != nil {
					add(t.derive(partner))
				}
			}
		}
	}
	return p, nil
}

// as returns the subject of another quantity, for the same group and partition.
func (s subject) as(q quantity) subject {
	switch s.tells = q; q {
	case ends, starts:
		s.group = ""
	case members:
		s.Partition = lag.Partition{}
	}
	return s
}

// derive turns lags into the commits or ends that their partner is not.
func (t *track) derive(partner *track) *track {
	sign, derived := int64(1), ends
	if partner.tells == ends {
		sign, derived = -1, commits
	}
	for i, value := range t.values {
		if t.values[i] = absent; value != absent && partner.values[i] >= 0 {
			t.values[i] = max(partner.values[i]+sign*value, noCommit)
		}
	}
	t.subject = t.as(derived)
	return t
}

func (p *page) trackOf(m metric, series *model.SampleStream) (*track, error) {
	labels := model.LabelSet(series.Metric)
	for _, label := range m.labels(m.tells) {
		if labels[label] == "" {
			return nil, fmt.Errorf("%s has a series without the label %s: leave it out with --match '%[2]s!=\"\"'", m.name, label)
		}
	}
	index, err := strconv.ParseUint(string(labels[m.partition]), 10, 31)
	if m.tells != members && (err != nil || index >= replay.MaxPartitions) {
		return nil, fmt.Errorf("%s has %s=%q, which is no partition's number", m.name, m.partition, labels[m.partition])
	}
	t := &track{
		subject: subject{group: string(labels[m.group]), Partition: lag.Partition{Topic: string(labels[m.topic]), Index: int32(index)}}.as(m.tells),
		start:   p.start, values: slices.Repeat([]int64{absent}, p.steps),
	}
	for _, sample := range series.Values {
		i, value := int(sample.Timestamp.Time().Sub(p.start)/p.step), float64(sample.Value)
		switch {
		case i < 0 || i >= p.steps || math.IsNaN(value):
		case math.Abs(value) > replay.MaxOffset:
			return nil, fmt.Errorf("%s has the value %g, which is no count of records", m.name, value)
		case value >= 0 || m.tells == lags:
			t.values[i] = int64(value)
		case m.tells == commits:
			t.values[i] = noCommit
		}
	}

	_, sharded := labels[shardLabel]
	for _, label := range append(m.labels(m.tells), model.MetricNameLabel, shardLabel) {
		delete(labels, label)
	}
	if t.source = labels.Fingerprint(); p.sources[t.source] == nil {
		p.sources[t.source] = &source{id: t.source, labels: labels, ends: map[lag.Partition]*track{}}
	}
	p.sources[t.source].sharded = p.sources[t.source].sharded || sharded
	return t, nil
}
