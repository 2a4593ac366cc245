package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the image has no zones

	"github.com/prometheus/alertmanager/timeinterval"
	"go.opentelemetry.io/collector/confmap"
)

// OffHoursConfig is one of an entry's off_hours, in the form of Alertmanager's time_intervals. A time is in it if it
// fits every key that is written.
type OffHoursConfig struct {
	Times       []TimeRangeConfig `mapstructure:"times,omitempty"`
	Weekdays    []string          `mapstructure:"weekdays,omitempty"`
	DaysOfMonth []string          `mapstructure:"days_of_month,omitempty"`
	Months      []string          `mapstructure:"months,omitempty"`
	Years       []string          `mapstructure:"years,omitempty"`
	Location    string            `mapstructure:"location,omitempty"`

	_ struct{}
}

// TimeRangeConfig is a part of one day.
type TimeRangeConfig struct {
	StartTime string `mapstructure:"start_time" json:"start_time"`
	EndTime   string `mapstructure:"end_time"   json:"end_time"`

	_ struct{}
}

// Unmarshal takes days, months and years as numbers too. It refuses a key with no value, which would fit every time.
func (c *OffHoursConfig) Unmarshal(conf *confmap.Conf) error {
	keys := conf.ToStringMap()
	for key, value := range keys {
		list, isList := value.([]any)
		switch {
		case value == nil, value == "", isList && len(list) == 0:
			return fmt.Errorf("%s has no value: write one, or delete the key", key)
		case key == "times" && !isListOfBlocks(value):
			return errors.New(`times is a list of blocks: write one such as [{start_time: "02:00", end_time: "04:30"}]`)
		case key == "times" || key == "location":
		case isList:
			for i := range list {
				list[i] = fmt.Sprint(list[i])
			}
		default:
			keys[key] = fmt.Sprint(value)
		}
	}
	type plain OffHoursConfig
	return confmap.NewFromStringMap(keys).Unmarshal((*plain)(c))
}

func isListOfBlocks(value any) bool {
	list, isList := value.([]any)
	return isList && !slices.ContainsFunc(list, func(item any) bool {
		_, isBlock := item.(map[string]any)
		return !isBlock
	})
}

// offHours returns nil if there are none.
func offHours(all []OffHoursConfig, key string, m *Mistakes) func(time.Time) bool {
	var intervals []timeinterval.TimeInterval
	for i, c := range all {
		intervals = append(intervals, c.checked(fmt.Sprintf("%s[%d]", key, i), m))
	}
	if intervals == nil {
		return nil
	}
	return func(at time.Time) bool {
		return slices.ContainsFunc(intervals, func(interval timeinterval.TimeInterval) bool { return interval.ContainsTime(at.UTC()) })
	}
}

func (c OffHoursConfig) checked(key string, m *Mistakes) timeinterval.TimeInterval {
	if len(c.Times)+len(c.Weekdays)+len(c.DaysOfMonth)+len(c.Months)+len(c.Years) == 0 {
		m.Add(key, "it fits every time: write times, weekdays, days_of_month, months or years, or page: false for a group that never pages")
	}
	interval := timeinterval.TimeInterval{
		Times: ranges[timeinterval.TimeRange](c.Times, key+".times", m,
			`write a start_time and a later end_time, from "00:00" to "24:00"; a night is two ranges, one on each side of midnight`),
		Weekdays: ranges[timeinterval.WeekdayRange](trimmed(c.Weekdays), key+".weekdays", m,
			`write a day in full or a range, such as "monday:friday"; a week starts on sunday, so a weekend is [saturday, sunday]`),
		DaysOfMonth: ranges[timeinterval.DayOfMonthRange](trimmed(c.DaysOfMonth), key+".days_of_month", m,
			`write a day from 1 to 31, -1 for the last, or a range such as "1:5"`),
		Months: ranges[timeinterval.MonthRange](trimmed(c.Months), key+".months", m,
			`write a month in full or as a number, or a range within a year, such as "june:august"`),
		Years: ranges[timeinterval.YearRange](trimmed(c.Years), key+".years", m, `write a year or a range, such as "2027:2028"`),
	}
	if slices.ContainsFunc(interval.Months, func(r timeinterval.MonthRange) bool { return r.Begin < 1 || r.End > 12 }) {
		m.Add(key+".months", fmt.Sprintf("%q has a month that no year has: write 1 to 12", c.Months))
	}
	if slices.ContainsFunc(interval.Years, func(r timeinterval.YearRange) bool { return r.Begin < 1970 }) {
		m.Add(key+".years", fmt.Sprintf("%q is long past: write all four digits", c.Years))
	}
	zone, err := time.LoadLocation(strings.TrimSpace(c.Location))
	if interval.Location = (&timeinterval.Location{Location: zone}); err != nil {
		m.Add(key+".location", fmt.Sprintf("%q is not a time zone: write one such as Europe/Berlin, or leave it out for UTC", c.Location))
	}
	return interval
}

func trimmed(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, strings.TrimSpace(text))
	}
	return all
}

// ranges has Alertmanager's parsers read the values, which they take only as YAML or JSON.
func ranges[Range any, Value string | TimeRangeConfig](values []Value, key string, m *Mistakes, advice string) (all []Range) {
	for _, value := range values {
		var parsed Range
		text, err := json.Marshal(value)
		if err == nil {
			err = json.Unmarshal(text, &parsed)
		}
		if err != nil {
			m.Add(key, fmt.Sprintf("%s is not valid: %s", text, advice))
			continue
		}
		all = append(all, parsed)
	}
	return all
}
