package history

import (
	"math"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Measure is one of a point's values.
type Measure int

// The measures. Times are in seconds, and rates in records a second.
const (
	TimeLag Measure = iota
	Lag
	UsualWait
	PagesAt // the time lag at which the group pages
	ProduceRate
	ConsumeRate
	measures
)

func (m Measure) isRate() bool { return m >= ProduceRate }

// A sample holds NaN for what is unknown.
type sample [measures]float64

var nothing = sample{math.NaN(), math.NaN(), math.NaN(), math.NaN(), math.NaN(), math.NaN()}

// sampleOf passes over topics that the group has left, unless it reads no other. A value is unknown if any part of it
// is, since a partial one would read as a recovery.
func sampleOf(g *lag.GroupReport, produced map[string]lag.Maybe[float64]) sample {
	var (
		s       sample
		longest time.Duration
		unread  int64
		unknown = math.NaN()
	)
	if len(g.Topics) == 0 {
		return nothing
	}
	first := 0 // that it reads
	for first < len(g.Topics) && hasLeft(&g.Topics[first]) {
		first++
	}
	for t := range g.Topics {
		topic := &g.Topics[t]
		if first < len(g.Topics) && t != first && hasLeft(topic) {
			continue
		}
		s[ProduceRate] += produced[topic.Name].Or(unknown)
		s[ConsumeRate] += topic.ConsumeRate.Or(unknown)
		totals := topic.Totals()
		if longest = max(longest, totals.TimeLagMax.Or(0)); topic.Partitions.AnyUntimed() {
			s[TimeLag] = unknown
		}
		if unread += totals.LagSum.Or(0); !totals.LagSum.IsKnown() {
			s[Lag] = unknown
		}
	}
	seconds := func(d lag.Maybe[time.Duration]) float64 {
		return lag.KnownIf(d.Or(0).Seconds(), d.IsKnown()).Or(unknown)
	}
	s[TimeLag] += longest.Seconds()
	s[Lag] += float64(unread)
	s[UsualWait], s[PagesAt] = math.Ceil(seconds(g.Outlook.UsualWait)), seconds(g.Outlook.PagesAt)
	return s
}

func hasLeft(t *lag.GroupTopic) bool { return t.Partitions.Has(lag.Unsubscribed) }

// A format says how a measure becomes a code: a small whole number that rises with it. The code 0 is unknown.
type format struct {
	units float64 // in one second, record or record a second
	limit int64   // a power of ten; only the leading digits that stay below it are kept
}

type formats [measures]format

// Lag and time lag are cut and not rounded, so that an older point is never above a newer one that it did not exceed.
// The coarse formats are part of the stored format.
var (
	rateFormat    = format{1e6, 1e3}
	coarseFormats = formats{{10, 1e4}, {1, 1e4}, {10, 1e3}, {10, 1e3}, rateFormat, rateFormat}
	scrapeFormats = formats{{10, 1e8}, {1, 1e8}, {10, 1e3}, {10, 1e3}, rateFormat, rateFormat}
)

// codes have the consume rate less the produce rate, which hardly changes while a group keeps up.
type codes [measures]int32

func (f *formats) encode(s *sample) (c codes) {
	for m, value := range s {
		c[m] = f[m].encode(value, Measure(m).isRate())
	}
	c[ConsumeRate] -= c[ProduceRate]
	return c
}

func (f *formats) decode(c codes) (values [measures]lag.Maybe[float64]) {
	c[ConsumeRate] += c[ProduceRate]
	for m, code := range c {
		values[m] = f[m].decode(code)
	}
	return values
}

func (f format) encode(value float64, round bool) int32 {
	if math.IsNaN(value) {
		return 0
	}
	const largest, noise = 1e18, 1e-6
	n, tens, last := int64(math.Ceil(min(max(value*f.units-noise, 0), largest))), int64(0), int64(0)
	for ; n >= f.limit; tens++ {
		n, last = n/10, n%10
	}
	if round && last >= 5 {
		n++
	}
	return int32(1 + n + tens*f.limit*9/10)
}

func (f format) decode(code int32) lag.Maybe[float64] {
	n, decade := int64(code)-1, f.limit*9/10
	tens := min(max(n-f.limit/10, 0)/decade, 18)
	return lag.KnownIf(float64(n-tens*decade)*math.Pow10(int(tens))/f.units, code > 0)
}

// An openSlot has the highest values and the mean rates of its scrapes so far.
type openSlot struct {
	sample
	counts [measures - ProduceRate]uint32 // of each rate
}

func (o *openSlot) add(s *sample) {
	for i, value := range s {
		if math.IsNaN(value) {
			continue
		}
		if math.IsNaN(o.sample[i]) {
			o.sample[i] = value
		}
		if m := Measure(i); m.isRate() {
			o.counts[m-ProduceRate]++
			o.sample[m] += (value - o.sample[m]) / float64(o.counts[m-ProduceRate])
		} else {
			o.sample[m] = max(o.sample[m], value)
		}
	}
}
