package history

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func minute(n int) time.Time { return origin.Wall.Add(time.Duration(n) * time.Minute) }

func troubled(name string, i lag.Incident) lag.GroupReport {
	return lag.GroupReport{Name: name, Team: "pay", Incident: &i}
}

func TestAnIncidentHasItsTimelineThroughARestartAndAWrongFilter(t *testing.T) {
	h := New(interval)
	warning := lag.Incident{Kind: lag.KindUnconfirmed, Severity: lag.Warning, Since: minute(4), Began: minute(1), Summary: "Maybe."}
	page := lag.Incident{Kind: lag.KindStuck, Severity: lag.Page, Cause: lag.CauseAllHung, Since: minute(4), Began: minute(1), Paged: minute(15), Summary: "It hangs.", Action: "Look."}
	h.add(4*time.Minute, troubled("g", warning))
	early := h.Incidents()[0]
	h.add(15*time.Minute, troubled("g", page))
	h.add(16 * time.Minute)
	assert.True(t, h.Incidents()[0].Gone)

	next := New(interval)
	next.restoreFrom(t, h, origin.Add(16*time.Minute), origin.Add(17*time.Minute))
	next.add(17*time.Minute, troubled("g", page))
	next.add(20*time.Minute, troubled("g", warning))
	next.add(30*time.Minute, lag.GroupReport{Name: "g"})

	assert.Equal(t, []*Incident{{
		ID: early.ID, Of: OfGroup, Group: "g", Team: "pay", Kind: lag.KindStuck, Cause: lag.CauseAllHung, Summary: "It hangs.", Action: "Look.",
		Began: minute(1), Since: minute(4), Closed: lag.Known(minute(30)), Pages: []Page{{minute(15), lag.Known(minute(20))}},
		Steps: []Step{
			{minute(4), lag.KindUnconfirmed, lag.Warning, "", "Maybe.", ""}, {minute(15), lag.KindStuck, lag.Page, lag.CauseAllHung, "It hangs.", "Look."},
			{minute(20), lag.KindUnconfirmed, lag.Warning, "", "Maybe.", ""},
		},
	}}, next.Incidents())
	assert.Len(t, early.Steps, 1, "what was handed out never changes")
	assert.Empty(t, early.Pages)
}

func TestIncidentsAreKeptForFiveWeeksAndAReplaysForGood(t *testing.T) {
	for h, want := range map[*History]int{New(interval): 1, ForReplay(interval): 2} {
		h.add(0, troubled("old", lag.Incident{Since: minute(0)}), troubled("open", lag.Incident{Since: minute(0)}))
		for _, at := range []time.Duration{time.Hour, Kept} {
			h.add(at, troubled("open", lag.Incident{Since: minute(0)}))
		}
		assert.Len(t, h.Incidents(), 2)
		h.add(Kept+2*time.Hour, troubled("open", lag.Incident{Since: minute(0)}))
		assert.Len(t, h.Incidents(), want)
		assert.Zero(t, h.Coverage().Dropped)
	}
}

func TestAStormOfWarningsPushesNoPageOutAndIsOwnedUpTo(t *testing.T) {
	h := New(interval)
	h.add(0, troubled("paged", lag.Incident{Severity: lag.Page, Since: minute(0)}))
	for n := 1; n < 20; n++ {
		var groups []lag.GroupReport
		for g := range 500 {
			groups = append(groups, troubled(fmt.Sprint(g), lag.Incident{Severity: lag.Warning, Since: minute(n)}))
		}
		h.add(time.Duration(n)*time.Minute, groups...)
	}
	assert.Less(t, len(h.Incidents()), 5000)
	assert.Equal(t, "paged", h.Incidents()[0].Group)
	assert.WithinRange(t, h.Coverage().Dropped, minute(2), minute(18))
}

func TestAnIncidentThatKeepsChangingStaysSmall(t *testing.T) {
	h := New(interval)
	for n := range 2000 {
		h.add(time.Duration(n)*time.Minute, troubled("g", lag.Incident{Severity: lag.Severity(1 + n%2), Since: minute(0)}))
	}
	i := h.Incidents()[0]
	assert.Equal(t, []int{mostSteps, 2000 - mostSteps, mostPages}, []int{len(i.Steps), i.StepsLeftOut, len(i.Pages)})
	assert.Equal(t, []time.Time{minute(0), minute(1999)}, []time.Time{i.Steps[0].At, i.Steps[mostSteps-1].At})
}

func TestAnOutageIsOneIncidentAndSoIsTheClustersTrouble(t *testing.T) {
	h := New(interval)
	stopped := func(name string, paged int) lag.GroupReport {
		return troubled(name, lag.Incident{Severity: lag.Page, Since: minute(paged), Paged: minute(paged), Outage: minute(0), Shared: "They share a host"})
	}
	h.add(4*time.Minute, stopped("a", 4))
	h.Add(&lag.Report{ClusterID: "c", Groups: []lag.GroupReport{stopped("a", 4), stopped("b", 5)}, Incidents: []lag.ClusterIncident{
		{Kind: lag.KindTooFewReplicas, Since: minute(5)}, {Kind: lag.KindPartitionsOffline, Since: minute(5)},
	}}, origin.Add(5*time.Minute), nobody)
	h.add(9*time.Minute, stopped("b", 5))
	require.False(t, FoldOutages(h.Incidents())[0].Closed.IsKnown())
	h.add(12 * time.Minute)

	folded := FoldOutages(h.Incidents())
	require.Len(t, folded, 3)
	assert.Len(t, folded[0].Groups, 2)
	assert.Equal(t, "They share a host.", folded[0].Summary)
	assert.Equal(t, []Page{{minute(4), lag.Known(minute(12))}}, folded[0].Pages)
	assert.False(t, slices.ContainsFunc(folded[1:], func(i *Incident) bool {
		return i.Of != OfCluster || i.Pages[0] != Page{minute(5), lag.Known(minute(9))}
	}))
}
