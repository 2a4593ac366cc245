package sim

import (
	"math"
	"time"
)

// conditions are what a deployment faces in one second.
type conditions struct {
	rate         float64 // records produced, in all
	hot          int64   // more records for one partition
	speed        int64   // records that one pod can read
	receiverDown bool
}

// A change alters the base conditions. Its time counts from the onset of the trouble, so it may be negative.
type change func(since time.Duration, c *conditions)

type scenario struct {
	name          string
	pods          int
	onset, length time.Duration // the seed puts the onset up to a third later
	change        change
}

func during(from, to time.Duration, alter func(*conditions)) change {
	return func(since time.Duration, c *conditions) {
		if from <= since && since < to {
			alter(c)
		}
	}
}

// trouble starts after half an hour of the base load, and leaves time to scale down again.
func trouble(name string, changes ...change) scenario {
	return scenario{name: name, pods: 8, onset: 30 * time.Minute, length: 2 * time.Hour, change: func(since time.Duration, c *conditions) {
		for _, change := range changes {
			change(since, c)
		}
	}}
}

func burst(factor float64) change {
	return during(0, 10*time.Minute, func(c *conditions) { c.rate *= factor })
}

func slowTo(speed int64, from, to time.Duration) change {
	return during(from, to, func(c *conditions) { c.speed = speed })
}

var (
	dailyCycle = scenario{name: "daily cycle", pods: 4, length: day, change: func(since time.Duration, c *conditions) {
		c.rate *= 1 - 0.7*math.Cos(2*math.Pi*since.Hours()/24)
	}}
	doubling   = trouble("burst, 2x", burst(2))
	tripling   = trouble("burst, 3x", burst(3))
	backfill   = trouble("backfill", during(0, time.Minute, func(c *conditions) { c.rate += 5e6 / 60 }))
	slow       = trouble("slow dependency", slowTo(800, 0, 20*time.Minute))
	slower     = trouble("slower dependency", slowTo(800, 0, 20*time.Minute), slowTo(190, 20*time.Minute, 30*time.Minute))
	hot        = trouble("hot partition", during(0, 20*time.Minute, func(c *conditions) { c.hot = 3000 }))
	dead       = trouble("dead dependency", slowTo(0, 0, 20*time.Minute))
	tooMany    = scenario{name: "start from 24 pods", pods: 24, length: 2 * time.Hour, change: func(time.Duration, *conditions) {}}
	restart    = trouble("receiver restart", during(-time.Minute, 0, func(c *conditions) { c.receiverDown = true }), burst(2))
	unprepared = scenario{name: "burst, 3x, capacity unknown", pods: 8, onset: 5 * time.Minute, length: 2 * time.Hour, change: burst(3)}

	scenarios = []scenario{dailyCycle, doubling, tripling, backfill, slow, slower, hot, dead, tooMany, restart}
)
