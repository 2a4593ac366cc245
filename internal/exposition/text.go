package exposition

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/prometheus/otlptranslator"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/series"
)

// A family is a metric under the names that the Collector's Prometheus exporter gives it.
type family struct {
	*series.Metric
	header string   // its HELP and TYPE lines
	start  string   // of each line: the name, and the labels that never change
	labels []string // what comes before the value of each other label
}

// The text format's escapes. expfmt has them too, but writes only families that are held whole.
var (
	helpEscaper  = strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	valueEscaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, `"`, `\"`)
)

func familyOf(m *series.Metric) (family, error) {
	kind, typeName := otlptranslator.MetricType(otlptranslator.MetricTypeGauge), "gauge"
	if m.Sum {
		kind, typeName = otlptranslator.MetricTypeMonotonicCounter, "counter"
	}
	metricNamer, labelNamer := otlptranslator.MetricNamer{WithMetricSuffixes: true}, otlptranslator.LabelNamer{PreserveMultipleUnderscores: true}
	name, err := metricNamer.Build(otlptranslator.Metric{Name: m.Name, Unit: m.Unit, Type: kind})
	if err != nil {
		return family{}, err
	}
	f := family{Metric: m, header: fmt.Sprintf("# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, helpEscaper.Replace(m.Description), typeName)}
	var constants []string
	for _, c := range m.Constants {
		label, err := labelNamer.Build(c.Name)
		if err != nil {
			return family{}, err
		}
		constants = append(constants, label+`="`+string(appendValue(nil, c.Key, c.Attribute)))
	}
	f.start = name + "{" + strings.Join(constants, `",`)
	for _, key := range m.Keys {
		label, err := labelNamer.Build(key.Name)
		if err != nil {
			return family{}, err
		}
		f.labels = append(f.labels, `",`+label+`="`)
	}
	return f, nil
}

func appendValue(line []byte, key series.Key, a series.Attribute) []byte {
	if key.Type == pcommon.ValueTypeInt {
		return strconv.AppendInt(line, a.Number, 10)
	}
	return append(line, valueEscaper.Replace(a.Text)...)
}

// A line is the last that was written of a family, up to its value. The next mostly has the same group and topic.
type line struct {
	text       []byte
	attributes series.Attributes
	ends       []int // of each label
}

func (f *family) appendLine(text []byte, last *line, p *series.Point) []byte {
	same := 0
	for same < len(last.ends) && last.attributes[same] == p.Attributes[same] {
		same++
	}
	if last.ends = last.ends[:same]; same == 0 {
		last.text = append(last.text[:0], f.start...)
	} else {
		last.text = last.text[:last.ends[same-1]]
	}
	for i := same; i < len(f.labels); i++ {
		last.text = appendValue(append(last.text, f.labels[i]...), f.Keys[i], p.Attributes[i])
		last.attributes[i], last.ends = p.Attributes[i], append(last.ends, len(last.text))
	}
	text = append(append(text, last.text...), `"} `...)
	if f.Double {
		return append(strconv.AppendFloat(text, p.Double, 'g', -1, 64), '\n')
	}
	return append(strconv.AppendInt(text, p.Int, 10), '\n')
}

// render returns a scrape's text, gzipped, and its length before that. The text itself is never held whole.
func render(families []family, scrape *series.Scrape, expectedSize int) (gzipped []byte, length int) {
	const chunk = 64 << 10
	var (
		out    bytes.Buffer
		text   []byte
		f      *family
		last   line
		headed bool
	)
	out.Grow(expectedSize + expectedSize/8)                // it would double
	zipper, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // the level is valid
	flush := func() {
		_, _ = zipper.Write(text) // a buffer cannot fail
		text, length = text[:0], length+len(text)
	}
	cursor := series.Cursor{Visit: func(p *series.Point) {
		if !headed {
			text, headed = append(text, f.header...), true
		}
		if text = f.appendLine(text, &last, p); len(text) >= chunk {
			flush()
		}
	}}
	for i := range families {
		f, headed, last = &families[i], false, line{}
		for g := range scrape.Groups {
			cursor.Group(f.Metric, &scrape.Groups[g])
		}
		cursor.Cluster(f.Metric, scrape)
	}
	flush()
	_ = zipper.Close()
	return out.Bytes(), length
}
