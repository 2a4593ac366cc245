// Package duration reads durations as people type them, in a config or a flag.
package duration

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var days = regexp.MustCompile(`[0-9.]+[dw]`)

// Parse is time.ParseDuration with days and weeks, and with errors that say what to write.
func Parse(text string) (time.Duration, error) {
	if number, err := strconv.ParseFloat(text, 64); err == nil && number > 0 && !math.IsInf(number, 0) {
		return 0, unitError(number)
	}
	d, err := time.ParseDuration(days.ReplaceAllStringFunc(text, func(part string) string {
		count, err := strconv.ParseFloat(part[:len(part)-1], 64)
		if err != nil {
			return part
		}
		if strings.HasSuffix(part, "w") {
			count *= 7
		}
		return strconv.FormatFloat(count*24, 'f', -1, 64) + "h"
	}))
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration: write a number and one of the units ms, s, m, h, d and w, as in 30s or 1h30m", text)
	}
	return d, nil
}

// unitError takes whole thousands for milliseconds, in which Kafka's own settings are.
func unitError(number float64) error {
	digits := strconv.FormatFloat(number, 'f', -1, 64)
	switch seconds := number / 1000; {
	case math.Mod(seconds, 3600) == 0:
		return fmt.Errorf("%s has no unit: write %.0fh if it is milliseconds", digits, seconds/3600)
	case math.Mod(seconds, 60) == 0:
		return fmt.Errorf("%s has no unit: write %.0fm (%.0fs) if it is milliseconds", digits, seconds/60, seconds)
	case math.Mod(seconds, 1) == 0:
		return fmt.Errorf("%s has no unit: write %.0fs if it is milliseconds", digits, seconds)
	default:
		return fmt.Errorf("%s has no unit: write %[1]ss if it is seconds", digits)
	}
}
