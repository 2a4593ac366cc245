package web

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// clusterIncidents has empty lists, and no nulls.
func clusterIncidents(report *cachedReport) []lag.ClusterIncident {
	incidents := append([]lag.ClusterIncident{}, report.Incidents...)
	for i, c := range incidents {
		incidents[i].Brokers, incidents[i].Groups = append([]int32{}, c.Brokers...), append([]string{}, c.Groups...)
	}
	return incidents
}

// A sharedTrouble is an incident of the cluster, or an outage: one thing that explains many groups.
type sharedTrouble struct {
	Title, Since, Summary, Action, Link string
	Groups                              []string
	More                                int
}

// sharedTroubles lists those that concern any of the groups, and those of the cluster that name none.
func sharedTroubles(report *cachedReport, concerns func(group string) bool, wall time.Time) (troubles []sharedTrouble) {
	add := func(t sharedTrouble, since time.Time, groups []string) {
		const listed = 20
		if len(groups) == 0 || slices.ContainsFunc(groups, concerns) {
			t.Since = "for " + span(max(wall.Sub(since), 0).Truncate(time.Second)) + ", since " + clockTime(since, wall)
			t.Groups, t.More = groups[:min(len(groups), listed)], max(len(groups)-listed, 0)
			troubles = append(troubles, t)
		}
	}
	for _, c := range report.Incidents {
		add(sharedTrouble{Title: kindInWords(c.Kind), Summary: c.Summary, Action: c.Action, Link: incidentLink(history.ID(history.OfCluster, string(c.Kind), c.Since))}, c.Since, c.Groups)
	}
	for _, o := range api.Outages(func(yield func(string, *lag.Incident) bool) {
		for i := 0; i < len(report.Groups) && yield(report.Groups[i].Name, report.Groups[i].Incident); i++ {
		}
	}) {
		add(sharedTrouble{
			Title: "An outage of " + plural(len(o.Groups), "group"), Summary: o.Summary, Action: history.OutageAction, Link: incidentLink(history.ID(history.OfOutage, "", o.Start)),
		}, o.Start, o.Groups)
	}
	return troubles
}

func incidentLink(id string) string { return link(nil, "incident", id) }
