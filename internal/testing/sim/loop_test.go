package sim

import (
	"flag"
	"math/rand/v2"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

var baseRate = flag.Float64("rate", 14_000, "records produced a second in the scaling scenarios, before any trouble")

// An outcome is what one run cost, and what the receiver said in it.
type outcome struct {
	p99                    time.Duration
	podMinutes, rebalances int
	pods                   []int                              // at each minute from the onset
	limits                 map[lag.ScalingLimit]time.Duration // for how long each was reported
}

// play closes the loop: records arrive, pods read them, the scaler looks, and the HPA starts or stops pods.
func (s scenario) play(by scaler, autoscaler hpa, seed int) outcome {
	// Traffic has a source of its own, so that every scaler faces the same records.
	traffic := newTraffic(rand.New(rand.NewPCG(uint64(seed), 3)))
	d := newDeployment(rand.New(rand.NewPCG(uint64(seed), 4)), s.pods)
	var (
		onset                  = s.onset + d.seconds(0, int(s.onset.Seconds()/3))
		scrapePhase, syncPhase = d.seconds(0, 14), d.seconds(0, 14)
		receiver               *Receiver
		group                  lag.GroupReport
		result                 = outcome{limits: map[lag.ScalingLimit]time.Duration{}}
	)
	selection := Defaults()
	selection.Default.Scaling = by.scaling
	for ; d.Now.Monotonic < s.length; d.Now = d.Now.Add(time.Second) {
		now, c := d.Now.Monotonic, conditions{rate: *baseRate, speed: podRate}
		s.change(now-onset, &c)
		traffic.produce(d, c)
		d.tick(c.speed)

		if c.receiverDown {
			receiver, group = nil, lag.GroupReport{}
		} else if by.scaling.IsKnown() && now%Interval == scrapePhase {
			if receiver == nil {
				receiver = NewReceiver(selection, Interval)
			}
			d.publish()
			group = receiver.Scrape(d.Cluster).Groups[0]
			if limit, limited := group.ScalingLimit.Get(); limited {
				result.limits[limit] += Interval
			}
		}
		if now%hpaSyncPeriod == syncPhase {
			if called, answered := by.call(d, group); answered {
				d.resize(autoscaler.sync(now, len(d.pods), called, by.tolerance))
			}
		}
		if now >= onset && (now-onset)%time.Minute == 0 {
			result.pods = append(result.pods, len(d.pods))
		}
	}
	result.p99, result.podMinutes, result.rebalances = d.p99(), d.podSeconds/60, d.rebalances
	return result
}

// traffic gives each partition up to 10% more or less than its share, and each second up to 20%.
type traffic struct {
	r      *rand.Rand
	shares [partitionCount]float64
	total  float64
}

func newTraffic(r *rand.Rand) *traffic {
	t := &traffic{r: r}
	for i := range t.shares {
		t.shares[i] = 0.9 + 0.2*r.Float64()
		t.total += t.shares[i]
	}
	return t
}

func (t *traffic) produce(d *deployment, c conditions) {
	rate := c.rate * (0.8 + 0.4*t.r.Float64()) / t.total
	for i, l := range d.lanes {
		l.log.Append(int64(rate*t.shares[i]), d.Now)
	}
	d.lanes[0].log.Append(c.hot, d.Now)
}
