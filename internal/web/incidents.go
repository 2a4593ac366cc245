package web

import (
	"cmp"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

var severityViews = map[string]statusView{
	"page":    {bad, "Page", "Someone must act now."},
	"warning": {slow, "Warning", "Look at it by day."},
	unknown:   {unclear, "Not judged", "It cannot be read, or has not been watched for long enough."},
	"fine":    {idle, "No incident", "Nobody needs to act."},
}

var kindWords = map[lag.Kind]string{
	lag.KindDataLost:      "Has lost data",
	lag.KindStuck:         "Stuck",
	lag.KindBlocked:       "Blocked",
	lag.KindDataAtRisk:    "About to lose data",
	lag.KindLate:          "Late",
	lag.KindAbandoned:     "Abandoned",
	lag.KindMissing:       "Missing",
	lag.KindAhead:         "Ahead of the log",
	lag.KindFallingBehind: "Falling behind",
	lag.KindHotPartition:  "Hot partition",
	lag.KindUnconfirmed:   "May be in trouble",
}

var causeWords = map[lag.Cause]string{
	lag.CauseMembersGone:     "Its members are gone",
	lag.CauseRebalanceLoop:   "It keeps rebalancing",
	lag.CausePoisonRecord:    "A poison record",
	lag.CauseMemberHung:      "One member hangs",
	lag.CauseAllHung:         "All members hang",
	lag.CauseOpenTransaction: "A producer's open transaction",
	lag.CauseTrafficSurge:    "A surge of traffic",
	lag.CauseConsumerSlowed:  "The consumer has slowed",
	lag.CauseHotPartition:    "One partition gets most of the traffic",
	lag.CauseUnknown:         "Cause unknown",
}

// A verdictView is a group's severity and incident in words.
type verdictView struct {
	statusView
	Judged          bool
	Open            bool // it has an incident
	Loss            bool // that is about losing data
	Kind, Cause     string
	Age, Since      string
	Summary, Action string
	Note            string // why a group with no incident may yet get one, in a few words
}

func viewVerdict(g rankedGroup, wall time.Time) verdictView {
	v := verdictView{statusView: severityViews[severityOf(g.GroupReport)], Judged: g.Severity.IsKnown()}
	switch i := g.Incident; {
	case i != nil:
		v.Open, v.Loss, v.Summary, v.Action = true, losesData(g.GroupReport), i.Summary, i.Action
		v.Kind, v.Cause = cmp.Or(kindWords[i.Kind], string(i.Kind)), cmp.Or(causeWords[i.Cause], string(i.Cause))
		v.Age, v.Since = span(max(wall.Sub(i.Since), 0).Truncate(time.Second)), clockTime(i.Since, wall)
	case !g.Severity.IsKnown() && g.status == lag.Unknown:
		v.Note = "It cannot be read"
	case !g.Severity.IsKnown():
		v.Note = "Not watched for long enough"
	case statusViews[g.status].tone != good && statusViews[g.status].tone != idle:
		v.Note = "Would not page"
		if after, pages := g.Outlook.PagesAfter.Get(); pages {
			v.Note = "Pages in " + span(after.Round(time.Second)) + " if it does not commit"
		}
	}
	return v
}

func losesData(g *lag.GroupReport) bool {
	return g.Incident != nil && (g.Incident.Kind == lag.KindDataLost || g.Incident.Kind == lag.KindDataAtRisk)
}
