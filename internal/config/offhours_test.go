package config

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func offHoursOf(t *testing.T, list string) (func(time.Time) bool, error) {
	keys, err := load(t.Context(), []byte("receivers: {kafka_lag: {groups: [{name: invoicer, off_hours: "+list+"}]}}"), "")
	if err != nil {
		return nil, err
	}
	settings, err := EngineSettings(keys, DefaultInterval)
	return settings.Selection.Entries[0].OffHours, err
}

func TestOffHoursFollowTheCalendarOfTheirZone(t *testing.T) {
	for list, times := range map[string]struct{ in, out string }{
		`[{weekdays: [saturday, Sunday], location: Europe/Berlin}]`:                    {"2026-03-06T23:00:00Z", "2026-03-08T23:00:00Z"},
		`[{times: [{start_time: 02:00, end_time: "03:00"}], location: Europe/Berlin}]`: {"2026-07-01T00:30:00Z", "2026-01-01T00:30:00Z"},
		`[{times: [{start_time: "22:00", end_time: "24:00"}]}]`:                        {"2026-03-03T07:00:00+09:00", "2026-03-02T22:00:00+09:00"},
		`[{years: [2027], months: [3], days_of_month: [-1, "1:2"]}]`:                   {"2027-03-31T12:00:00Z", "2028-03-31T12:00:00Z"},
		`[{years: 2020}, {weekdays: "saturday, sunday"}]`:                              {"2026-03-08T12:00:00Z", "2026-03-09T12:00:00Z"},
	} {
		off, err := offHoursOf(t, list)
		require.NoError(t, err, list)
		for text, want := range map[string]bool{times.in: true, times.out: false} {
			at, err := time.Parse(time.RFC3339, text)
			require.NoError(t, err)
			assert.Equal(t, want, off(at), "%s at %s", list, text)
		}
	}
}

func TestBadOffHoursSayWhatToWrite(t *testing.T) {
	for list, want := range map[string]string{
		`[{weekdays: [sat]}]`:                                   `groups[0].off_hours[0].weekdays: "sat" is not valid: write a day in full`,
		`[{weekdays: ["saturday:sunday"]}]`:                     "a weekend is [saturday, sunday]",
		`[{times: [{start_time: "22:00", end_time: "06:00"}]}]`: "a night is two ranges",
		`[{times: [{start_time: "22:00"}]}]`:                    "a later end_time",
		`[{days_of_month: [32]}]`:                               "from 1 to 31",
		`[{months: [13]}]`:                                      "write 1 to 12",
		`[{years: [27]}]`:                                       "all four digits",
		`[{weekdays: [sunday], location: Berlin}]`:              "such as Europe/Berlin",
		`[{location: UTC}]`:                                     "it fits every time",
		`[{weekdays: [], months: [1]}]`:                         "weekdays has no value",
		`[{weekday: [sunday]}]`:                                 "write groups[0].off_hours[0].weekdays",
		`[{times: ["22:00-24:00"]}]`:                            "start_time",
		`{weekdays: [sunday]}`:                                  "off_hours is a list",
		`weekends`:                                              "off_hours is a list",
	} {
		_, err := offHoursOf(t, list)
		assert.ErrorContains(t, err, want, list)
	}
}
