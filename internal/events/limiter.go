// Package events bounds what the verdicts have to tell: [Limiter] what goes out in a scrape, and [Recent] what is kept.
// It does no I/O and reads no clock.
package events

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The Events section of docs/incidents.md follows these.
const (
	repeatAfter = 5 * time.Minute // between two records of the same thing about one group
	perScrape   = 50              // records of one name
	longestText = 2048            // bytes of a sentence, which may quote names of 32,767
)

// A Limiter passes on every step of an incident that could page or end a page, and bounds all other events.
// What it holds back is counted in a later record. The zero Limiter is ready.
type Limiter struct {
	repeats   map[subject]*repeat
	incidents map[lag.Subject]grade // last told of each that is open
}

type grade struct {
	kind     lag.Kind
	severity lag.Severity
}

// A subject is what makes one event the repeat of another.
type subject struct {
	name         lag.EventName
	group, topic string
}

type repeat struct {
	toldAt time.Duration
	held   lag.Event // the latest, with the sums of all since then; its Count is 0 if there was none
}

// Pass takes the events of one scrape, and returns those to tell now.
func (l *Limiter) Pass(events []lag.Event, now lag.Moment) []lag.Event {
	if l.repeats == nil {
		l.repeats, l.incidents = map[subject]*repeat{}, map[lag.Subject]grade{}
	}
	var incidents, others []lag.Event
	for _, e := range events {
		e.Count = 1
		switch key := (subject{e.Name, e.Group, e.Topic}); {
		case l.isStep(e):
			delete(l.repeats, subject{name: lag.IncidentChanged, group: e.Group})
			incidents = append(incidents, e)
		case l.repeats[key] == nil:
			l.repeats[key], others = &repeat{toldAt: now.Monotonic}, append(others, e)
		default:
			r := l.repeats[key]
			e.Count, e.Records = r.held.Count+1, r.held.Records+e.Records
			r.held = e
		}
	}
	told := slices.Concat(capped(append(l.due(now.Monotonic), others...), now.Wall), incidents)
	for i := range told {
		told[i] = shortened(told[i])
	}
	return told
}

// isStep reports whether an incident opens, closes, or gets another kind or severity.
func (l *Limiter) isStep(e lag.Event) bool {
	if e.Incident == nil {
		return false
	}
	was, is := l.incidents[e.Subject()], grade{e.Incident.Kind, e.Incident.Severity}
	if l.incidents[e.Subject()] = is; e.Name == lag.IncidentClosed {
		delete(l.incidents, e.Subject())
	}
	return e.Name != lag.IncidentChanged || was != is
}

// due returns the repeats that have been held long enough, and forgets the subjects that had none.
func (l *Limiter) due(now time.Duration) (due []lag.Event) {
	maps.DeleteFunc(l.repeats, func(_ subject, r *repeat) bool {
		if now-r.toldAt < repeatAfter {
			return false
		}
		e := r.held
		if e.Count > 1 {
			e.Summary = fmt.Sprintf("%s (the last of %d times in %d minutes", strings.TrimSuffix(e.Summary, "."), e.Count, (now-r.toldAt)/time.Minute)
			if e.Records > 0 {
				e.Summary += fmt.Sprintf(", with %d records in all", e.Records)
			}
			e.Summary += ")."
		}
		if e.Count > 0 {
			due = append(due, e)
		}
		*r = repeat{toldAt: now}
		return e.Count == 0
	})
	slices.SortFunc(due, func(a, b lag.Event) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Name, b.Name))
	})
	return due
}

// capped keeps the largest events of each name, and puts one with no group in place of the rest.
func capped(events []lag.Event, wall time.Time) (kept []lag.Event) {
	byName := map[lag.EventName][]lag.Event{}
	for _, e := range events {
		byName[e.Name] = append(byName[e.Name], e)
	}
	for _, name := range lag.EventNames {
		named := byName[name]
		if len(named) > perScrape {
			slices.SortStableFunc(named, func(a, b lag.Event) int {
				return cmp.Or(cmp.Compare(b.Records, a.Records), cmp.Compare(b.Count, a.Count))
			})
			named = append(named[:perScrape:perScrape], sumOf(named[perScrape:], wall))
		}
		kept = append(kept, named...)
	}
	return kept
}

var manyGroups = map[lag.EventName]string{
	lag.IncidentChanged: "had the cause of an incident change: see the metric incident for which",
	lag.Rebalanced:      "had their members change: look for a restart of brokers or nodes, or for a wide deploy",
	lag.OffsetsReset:    "had offsets set back, and will read records again",
	lag.RecordsLost:     "lost records: see the metric lost for which",
	lag.Gone:            "left records unread when they or their commits were deleted",
}

func sumOf(events []lag.Event, wall time.Time) lag.Event {
	sum, groups := lag.Event{Name: events[0].Name, At: wall}, map[string]bool{}
	for _, e := range events {
		sum.Count, sum.Records, groups[e.Group] = sum.Count+e.Count, sum.Records+e.Records, true
	}
	sum.Groups = int64(len(groups))
	sum.Summary = fmt.Sprintf("Too many to list, %d more of the groups %s.", sum.Groups, manyGroups[sum.Name])
	return sum
}

func shortened(e lag.Event) lag.Event {
	e.Summary = cut(e.Summary)
	if e.Incident != nil && len(e.Incident.Summary) > longestText {
		incident := *e.Incident
		incident.Summary, e.Incident = cut(incident.Summary), &incident
	}
	return e
}

func cut(sentence string) string {
	if len(sentence) <= longestText {
		return sentence
	}
	return strings.ToValidUTF8(sentence[:longestText-len("...")], "") + "..."
}
