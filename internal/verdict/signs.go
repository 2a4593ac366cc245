package verdict

import (
	"regexp"
	"time"
)

var (
	console = regexp.MustCompile(`^(console-consumer-\d+|console-share-consumer(-\d+)?)$`)
	helper  = regexp.MustCompile(`^(cg-control-|spark-kafka-source-|kafka-supervisor-)|_offset_consumer_|-(schemahistory|dbhistory)$`)
	uuid    = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// signs tell the groups that never page unless an entry fits them. The table in docs/incidents.md follows this one.
var signs = []struct {
	fits func(*judge) bool
	why  string
}{
	{
		func(j *judge) bool { return console.MatchString(j.Name) },
		"it is a console consumer",
	},
	{
		func(j *judge) bool { return helper.MatchString(j.Name) },
		"it is a framework's helper group, which does not commit",
	},
	{
		func(j *judge) bool { return j.worked() < time.Hour && uuid.MatchString(j.Name) },
		"it has a UUID in its name, and has worked for under an hour",
	},
	{
		func(j *judge) bool {
			left := j.Members.Or(1) == 0 && j.Watched-j.LastAlive.Or(0) >= j.Entry.Policy.StallAfter/3
			return j.Appeared && left && j.worked() < time.Hour && !j.Habit.IsPeriodic() && !j.wasPaged
		},
		"it appeared while we watched, and left within an hour",
	},
	{
		func(j *judge) bool {
			last, ever := j.LastAlive.Get()
			return j.Members.Or(1) == 0 && (!ever || j.Watched-last > max(24*time.Hour, 3*j.Habit.Period.Or(j.Suspected())))
		},
		"it has no members, and has not been seen working for a day or three of its periods",
	},
}

// sign returns why the group does not page, or "" if it may.
func (j *judge) sign() string {
	if j.Expected {
		return ""
	}
	for _, sign := range signs {
		if sign.fits(j) {
			return sign.why
		}
	}
	return ""
}

func (j *judge) worked() time.Duration { return j.LastAlive.Or(0) - j.FirstAlive.Or(0) }
