package web

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// A tick is a label at a percentage of an axis.
type tick struct{ At, Label string }

func percent(share float64) string { return fmt.Sprintf("%.2f", 100*min(max(share, 0), 1)) }

var timeSteps = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day,
}

// timeStep is the shortest round step of at least so many seconds.
func timeStep(least float64) float64 {
	for _, step := range timeSteps {
		if step.Seconds() >= least {
			return step.Seconds()
		}
	}
	return day.Seconds() * numberStep(least/day.Seconds())
}

// numberStep is 1, 2 or 5 times a power of ten.
func numberStep(least float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, times := range []float64{1, 2, 5} {
		if times*power >= least {
			return times * power
		}
	}
	return 10 * power
}

// A unit says how a graph writes and scales its values.
type unit struct {
	exact, short func(float64) string
	step         func(least float64) float64
}

var (
	inSeconds = unit{spanOfSeconds, spanOfSeconds, timeStep}
	inRecords = unit{func(n float64) string { return digits(int64(n)) }, shortNumber, func(least float64) float64 { return numberStep(max(least, 1)) }}
	inRates   = unit{perSecond, func(n float64) string { return shortNumber(n) + "/s" }, numberStep}
)

func shortNumber(n float64) string {
	suffixes := []string{"", "k", "M", "G", "T"}
	for ; n >= 1000 && len(suffixes) > 1; n /= 1000 {
		suffixes = suffixes[1:]
	}
	return strconv.FormatFloat(n, 'g', 4, 64) + suffixes[0]
}

// valueAxis runs from zero to a round value, in up to four steps.
func (u unit) valueAxis(highest float64) (top float64, ticks []tick) {
	if highest <= 0 {
		highest = 1
	}
	step := u.step(highest / 4)
	steps := math.Ceil(highest / step)
	for i := range int(steps) + 1 {
		ticks = append(ticks, tick{percent(1 - float64(i)/steps), u.short(float64(i) * step)})
	}
	return steps * step, ticks
}

// A timeAxis places times between its two ends.
type timeAxis struct{ from, to time.Time }

func (a timeAxis) share(at time.Time) float64 {
	if !a.to.After(a.from) {
		return 1
	}
	return at.Sub(a.from).Seconds() / a.to.Sub(a.from).Seconds()
}

// ticks are as many as fit a phone. Midnight has the day's name.
func (a timeAxis) ticks() (ticks []tick) {
	length := a.to.Sub(a.from)
	step, layout := time.Duration(timeStep(length.Seconds()/5))*time.Second, "15:04"
	if step < time.Minute {
		step, layout = time.Duration(timeStep(length.Seconds()/3.5))*time.Second, time.TimeOnly
	}
	step = min(step, day)
	for at := a.from.Add(step - 1).Truncate(step); !at.After(a.to); at = at.Add(step) {
		label := at.Format(layout)
		if at.Equal(at.Truncate(day)) {
			label = at.Format("Mon")
		}
		ticks = append(ticks, tick{percent(a.share(at)), label})
	}
	return ticks
}
