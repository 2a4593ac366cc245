package events

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const interval = 15 * time.Second

func at(scrape int) lag.Moment {
	return lag.Moment{Wall: time.Date(2026, 3, 1, 3, 0, 0, 0, time.UTC)}.Add(time.Duration(scrape) * interval)
}

func step(name lag.EventName, group string, severity lag.Severity, cause lag.Cause) lag.Event {
	return lag.Event{Name: name, Group: group, Incident: &lag.Incident{Kind: lag.KindStuck, Severity: severity, Cause: cause}}
}

func TestAStormOver5000GroupsIsBoundedAndWhollyCounted(t *testing.T) {
	const groups, storm = 5000, 60
	var (
		l       Limiter
		recent  []lag.Event
		records = map[lag.EventName]int{}
		counts  = map[lag.EventName]int64{}
	)
	for scrape := range storm + 50 {
		var raw []lag.Event
		for g := range groups {
			name := fmt.Sprint("g", g)
			switch {
			case scrape == 10:
				raw = append(raw, step(lag.IncidentOpened, name, lag.Page, lag.CauseUnknown))
			case scrape == 50:
				raw = append(raw, step(lag.IncidentClosed, name, lag.Page, lag.CauseUnknown))
			case scrape > 10 && scrape < 50:
				raw = append(raw, step(lag.IncidentChanged, name, lag.Page, lag.Cause(fmt.Sprint(scrape))))
			}
			if scrape < storm {
				raw = append(raw, lag.Event{Name: lag.Rebalanced, Group: name})
			}
		}
		for i := range raw {
			raw[i].At = at(scrape).Wall
		}
		told := l.Pass(raw, at(scrape))
		for _, e := range told {
			records[e.Name]++
			counts[e.Name] += e.Count
		}
		recent = Recent(recent, told, at(scrape).Wall)
	}
	assert.Equal(t, map[lag.EventName]int{
		lag.IncidentOpened: groups, lag.IncidentClosed: groups, lag.IncidentChanged: 2 * (perScrape + 1), lag.Rebalanced: 4 * (perScrape + 1),
	}, records)
	assert.EqualValues(t, groups*storm, counts[lag.Rebalanced])
	assert.Equal(t, keptEvents+records[lag.Rebalanced]+2, len(recent), "and the two that stand for further changes")
	assert.Empty(t, l.repeats)
	assert.Empty(t, l.incidents)
}

func TestRepeatsAreSummedAndAPageIsNeverHeld(t *testing.T) {
	var l Limiter
	lost := []lag.Event{{Name: lag.RecordsLost, Group: "g", Topic: "orders", Records: 7, Summary: "It lost 7."}}
	require.Len(t, l.Pass(lost, at(0)), 1)
	for scrape := 1; scrape < 20; scrape++ {
		require.Empty(t, l.Pass(lost, at(scrape)))
	}
	told := l.Pass(nil, at(20))
	require.Len(t, told, 1)
	assert.Equal(t, "It lost 7 (the last of 19 times in 5 minutes, with 133 records in all).", told[0].Summary)

	assert.Len(t, l.Pass([]lag.Event{
		step(lag.IncidentOpened, "g", lag.Warning, lag.CauseUnknown), step(lag.IncidentChanged, "g", lag.Warning, lag.CauseAllHung),
		step(lag.IncidentChanged, "g", lag.Warning, lag.CauseMemberHung), step(lag.IncidentChanged, "g", lag.Page, lag.CauseMemberHung),
	}, at(21)), 3)
	assert.Empty(t, l.Pass(nil, at(99)), "a change that was held is outdated by the next step")
}

func TestLongNamesAndPassingGroupsTakeBoundedRoom(t *testing.T) {
	var (
		l      Limiter
		recent []lag.Event
	)
	for scrape := range 200 {
		name := fmt.Sprint(scrape, strings.Repeat("я", 16000))
		told := l.Pass([]lag.Event{{Name: lag.Gone, At: at(scrape).Wall, Group: name, Summary: name}}, at(scrape))
		require.LessOrEqual(t, len(told[0].Summary), longestText)
		require.True(t, utf8.ValidString(told[0].Summary))
		recent = Recent(recent, told, at(scrape).Wall)
	}
	assert.Len(t, recent, keptBytes/(32003+longestText))
	assert.Len(t, l.repeats, int(repeatAfter/interval))
	assert.Empty(t, Recent(recent, nil, at(200).Wall.Add(keptFor)))
}
