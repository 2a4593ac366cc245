package web

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const unknown = "unknown"

func orUnknown[T int64 | float64 | time.Duration](m lag.Maybe[T], words func(T) string) string {
	if value, known := m.Get(); known {
		return words(value)
	}
	return unknownFor(m.Reason())
}

var reasonWords = map[lag.Reason]string{
	lag.Unreachable:    "a broker is unreachable",
	lag.Timeout:        "a broker timed out",
	lag.Authentication: "the login failed",
	lag.Authorization:  "access is denied",
	lag.NoLeader:       "no leader",
	lag.NoCoordinator:  "no coordinator",
	lag.UnknownTopic:   "no such topic",
	lag.Limit:          "over a limit",
	lag.HeldBack:       "too few replicas",
	lag.Other:          "an error",
}

func unknownFor(reason lag.Reason) string {
	if reason == lag.NoFault {
		return unknown
	}
	return unknown + " (" + reasonWords[reason] + ")"
}

// clockTime writes a time in UTC, as an incident's summary does, with its date unless that is today.
func clockTime(at, now time.Time) string {
	if at = at.UTC(); at.Format(time.DateOnly) == now.UTC().Format(time.DateOnly) {
		return at.Format("15:04:05 UTC")
	}
	return at.Format("2 Jan 15:04 UTC")
}

// fullTime writes a time that is read on another day.
func fullTime(at time.Time) string { return at.UTC().Format("Mon 2 Jan 2006 15:04:05 UTC") }

func spanOfSeconds(s float64) string { return span(api.Seconds(s).Duration().Round(time.Millisecond)) }

// legible quotes a name that a browser would hide, reorder, or show as it shows another.
func legible(name string) string {
	hidden := strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) })
	if hidden || name == "" || !utf8.ValidString(name) || name != strings.TrimSpace(name) {
		return strconv.Quote(name)
	}
	return name
}

// digits writes a count with a comma between thousands.
func digits(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", digits(n/1000), n%1000)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return digits(int64(n)) + " " + noun + "s"
}

// perSecond writes 0 only for exactly that.
func perSecond(n float64) string {
	if n < 10 {
		return strconv.FormatFloat(n, 'g', 2, 64) + "/s"
	}
	return digits(int64(math.Round(n))) + "/s"
}

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// span writes a duration in its two largest units, and 0s only for exactly that.
func span(d time.Duration) string {
	in := func(large time.Duration, largeUnit string, small time.Duration, smallUnit string) string {
		if rest := d % large / small; rest > 0 {
			return fmt.Sprintf("%d%s %d%s", d/large, largeUnit, rest, smallUnit)
		}
		return fmt.Sprintf("%d%s", d/large, largeUnit)
	}
	switch {
	case d >= day:
		return in(day, "d", time.Hour, "h")
	case d >= time.Hour:
		return in(time.Hour, "h", time.Minute, "m")
	case d >= time.Minute:
		return in(time.Minute, "m", time.Second, "s")
	case d >= time.Second || d == 0:
		return fmt.Sprintf("%ds", d/time.Second)
	default:
		return fmt.Sprintf("%dms", max(d.Milliseconds(), 1))
	}
}

// drainSpan knows that a drain time stops at a day.
func drainSpan(d time.Duration) string {
	if d >= day {
		return "a day or more"
	}
	return span(d)
}
