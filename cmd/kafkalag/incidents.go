package main

import (
	"cmp"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// incidentText says for how long the trouble has lasted, and apart from that when it paged.
func incidentText(o output, g api.Group, report api.Report) string {
	i := g.Incident
	headline := string(i.Kind) + " for "
	if i.BeganEarlier {
		headline += "at least "
	}
	headline += brief(report.ScrapedAt.Sub(cmp.Or(i.Began, i.Since)).Truncate(time.Second))
	if i.Kind == lag.KindDataAtRisk { // a length would read as the time that is left
		if headline = string(i.Kind); retentionLeft(g) != nil {
			headline += " with " + brief(retentionLeft(g).Duration()) + " left"
		}
	}
	details := ", cause " + string(i.Cause)
	if !i.Paged.IsZero() {
		details = ", paged " + brief(report.ScrapedAt.Sub(i.Paged).Truncate(time.Second)) + " ago" + details
	}
	return o.paint(severityCell(g).style, headline) + o.paint(plain, details) + "\n" + indented(o, i.Summary, i.Action)
}

func indented(o output, sentences ...string) (text string) {
	for _, sentence := range sentences {
		if sentence != "" {
			text += o.sentence(plain, "  ", sentence)
		}
	}
	return text
}

// clusterText tells of Kafka's own incidents, each followed by an empty line.
func clusterText(o output, incidents []lag.ClusterIncident, report api.Report) (text string) {
	for _, c := range incidents {
		text += o.paint(bold, "The cluster: ") + o.paint(red, string(c.Kind)+" for "+brief(report.ScrapedAt.Sub(c.Since))) + "\n" + indented(o, c.Summary, c.Action) + "\n"
	}
	return text
}

// outagesText does the same for groups that stopped together.
func outagesText(o output, groups []api.Group) (text string) {
	for _, outage := range api.Outages(func(yield func(string, *lag.Incident) bool) {
		for i := 0; i < len(groups) && yield(groups[i].Name, groups[i].Incident); i++ {
		}
	}) {
		text += o.paint(red, "An outage has "+counted(len(outage.Groups), "group")+" of this list") + "\n" + indented(o, outage.Summary, history.OutageAction) + "\n"
	}
	return text
}
