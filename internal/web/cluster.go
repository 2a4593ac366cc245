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
	statusView
	Title, Since, Summary, Action, Link string
	Groups                              []string
	More                                int
}

func sharedTroubleOf(t sharedTrouble, since time.Time, groups []string, wall time.Time) sharedTrouble {
	const listed = 20
	t.Since = "for " + span(max(wall.Sub(since), 0).Truncate(time.Second)) + ", since " + clockTime(since, wall)
	t.Groups, t.More = groups[:min(len(groups), listed)], max(len(groups)-listed, 0)
	return t
}

// clusterTroubles lists the cluster's incidents that hold up any of the groups, and those that name none.
func clusterTroubles(report *cachedReport, concerns func(group string) bool, wall time.Time) (troubles []sharedTrouble) {
	for _, c := range report.Incidents {
		if len(c.Groups) == 0 || slices.ContainsFunc(c.Groups, concerns) {
			troubles = append(troubles, sharedTroubleOf(sharedTrouble{
				statusView: severityViews["page"], Title: kindInWords(c.Kind), Summary: c.Summary, Action: c.Action,
				Link: incidentLink(history.ID(history.OfCluster, string(c.Kind), c.Since)),
			}, c.Since, c.Groups, wall))
		}
	}
	return troubles
}

func outageTroubles(report *cachedReport, wall time.Time) (troubles []sharedTrouble) {
	for _, o := range api.Outages(func(yield func(string, *lag.Incident) bool) {
		for i := 0; i < len(report.Groups) && yield(report.Groups[i].Name, report.Groups[i].Incident); i++ {
		}
	}) {
		severity := severityViews["warning"]
		if o.Pages {
			severity = severityViews["page"]
		}
		troubles = append(troubles, sharedTroubleOf(sharedTrouble{
			statusView: severity, Title: "An outage of " + plural(len(o.Groups), "group"), Summary: o.Summary, Action: history.OutageAction,
			Link: incidentLink(history.ID(history.OfOutage, "", o.Start)),
		}, o.Start, o.Groups, wall))
	}
	return troubles
}

func incidentLink(id string) string { return link(nil, "incident", id) }
