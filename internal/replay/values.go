package replay

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The largest numbers that a recording may have. More is a mistake, such as two columns that were swapped.
const (
	MaxPartitions = 1_000_000 // in a whole cluster
	MaxOffset     = 1e17
)

// parseCount takes nothing, a dash and -1 for no value, as Kafka's tools write it. It takes 7.0, but not 7.000, which
// is seven thousand in half of the world.
func parseCount(text []byte, most int64) (count lag.Maybe[int64], ok bool) {
	var n int64
	for i, char := range text {
		if char < '0' || char > '9' {
			switch string(text[i:]) {
			case ".0", ".00", ",0", ",00":
				return lag.Known(n), i > 0
			case "-", "-1", "-1.0":
				return count, i == 0
			}
			return parseExponent(string(text), most)
		}
		if n = n*10 + int64(char-'0'); n > most {
			return count, false
		}
	}
	return lag.KnownIf(n, len(text) > 0), true
}

var scientific = regexp.MustCompile(`^(\d)(?:\.(\d+))?[eE]\+?(\d\d?)$`)

// parseExponent takes 1.234e+03, but not 1.23e+03, from which a spreadsheet may have rounded a digit away.
func parseExponent(text string, most int64) (count lag.Maybe[int64], ok bool) {
	parts := scientific.FindStringSubmatch(text)
	if parts == nil {
		return count, false
	}
	places, _ := strconv.Atoi(parts[3])
	if places > len(parts[2]) || strings.Trim(parts[2][places:], "0") != "" {
		return count, false
	}
	return parseCount([]byte(parts[1]+parts[2][:places]), most)
}

var (
	zoneless = regexp.MustCompile(`^[\d/.-]{8,10},?([T ]+[\d:.,]+( ?[AP]M)?)?$`)
	// What RFC 3339 allows, and what databases make of it.
	timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00"}
	timeSpelled = strings.NewReplacer(" UTC", "Z", " +", "+", " -", "-", " ", "T")
)

// ParseTime reads RFC 3339 or Unix seconds, and returns UTC.
func ParseTime(text string) (time.Time, error) {
	const (
		advice    = "write it as 2026-03-01T02:00:00Z, or in Unix seconds"
		latest    = 1 << 33 // the year 2242
		sheetDays = 100_000 // a spreadsheet counts days from 1900, with the hours as a fraction
	)
	upper := strings.ToUpper(text)
	seconds, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	switch {
	case err != nil:
	case strings.Contains(upper, "E"):
		return time.Time{}, fmt.Errorf("%.40q may have lost digits: %s", text, advice)
	case !(seconds >= 0 && seconds < latest), seconds < sheetDays && seconds != math.Trunc(seconds):
		return time.Time{}, fmt.Errorf("%.40q does not count seconds from 1970: %s", text, advice)
	default:
		return time.UnixMilli(int64(math.Round(seconds * 1000))).UTC(), nil
	}
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, timeSpelled.Replace(upper)); err == nil && at.Unix() >= 0 && at.Unix() < latest {
			return at.UTC(), nil
		}
	}
	if zoneless.MatchString(upper) {
		return time.Time{}, fmt.Errorf("%.40q has no zone: %s", text, advice)
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time: %s", text, advice)
}
