package web

import (
	"cmp"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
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

	lag.KindSilent:      "Silent",
	lag.KindDeadLetters: "Dead letters",

	lag.KindCannotRead:        "The receiver cannot read Kafka",
	lag.KindPartitionsOffline: "Kafka has partitions with no leader",
	lag.KindTooFewReplicas:    "Kafka has too few replicas in sync",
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
	lag.CauseKafka:           "Kafka's own trouble",
	lag.CauseOneBroker:       "It reads nothing from one broker",
	lag.CauseMemberSlowed:    "One member has slowed",
	lag.CauseReplaced:        "Another group has taken its place",
	lag.CauseRewindLoop:      "It keeps going back",
	lag.CauseNotSubscribed:   "Its members read other topics",
	lag.CauseUnassigned:      "No member was given the partition",
	lag.CauseUnknown:         "Cause unknown",
}

func kindInWords(kind lag.Kind) string { return cmp.Or(kindWords[kind], string(kind)) }

func causeInWords(cause lag.Cause) string { return cmp.Or(causeWords[cause], string(cause)) }

// A verdictView is a group's severity and incident in words.
type verdictView struct {
	statusView
	Judged          bool
	Open            bool // it has an incident
	Loss            bool // that is about losing data
	Kind, Cause     string
	Link            string // to its timeline
	Lasted, Dates   string
	Summary, Action string
	Note            string // why a group with no incident may yet get one, in a few words
}

func viewVerdict(g rankedGroup, wall time.Time) verdictView {
	v := verdictView{statusView: severityViews[severityOf(g.GroupReport)], Judged: g.Severity.IsKnown()}
	switch i := g.Incident; {
	case i != nil:
		v.Open, v.Loss, v.Summary, v.Action = true, losesData(g.GroupReport), i.Summary, i.Action
		v.Kind, v.Cause = kindInWords(i.Kind), causeInWords(i.Cause)
		v.Link = incidentLink(history.ID(history.OfGroup, g.Name, i.Since))
		v.Lasted, v.Dates = lastedWords(g.GroupReport, wall), datesWords(i, wall)
	case !g.Severity.IsKnown() && g.status == lag.Unknown:
		v.Note = "It cannot be read"
	case !g.Severity.IsKnown():
		v.Note = "Not watched for long enough"
	case statusViews[g.status].tone != good && statusViews[g.status].tone != idle:
		v.Note = "Would not page"
		if after, pages := g.Outlook.PagesAfter.Get(); pages && statusViews[g.status].tone == slow {
			v.Note = "Would page " + span(after.Round(time.Second)) + " after it stopped"
		} else if pages {
			v.Note = "Pages in " + span(after.Round(time.Second)) + " if it does not commit"
		}
	default:
		v.Note = silenceNote(g.GroupReport)
	}
	return v
}

// lastedWords follow an incident's kind. Those for a loss that is yet to come tell the time that is left.
func lastedWords(g *lag.GroupReport, wall time.Time) string {
	i := g.Incident
	if i.Kind == lag.KindDataAtRisk {
		var left lag.Maybe[time.Duration]
		for t := range g.Topics {
			if expiry, known := g.Topics[t].Expiry.Get(); known {
				left = lag.Known(min(expiry.In, left.Or(expiry.In)))
			}
		}
		switch {
		case !left.IsKnown():
			return ""
		case left.Or(0) < time.Second:
			return "at any moment"
		}
		return "in " + span(left.Or(0).Truncate(time.Second))
	}
	return lastedSince(i, wall)
}

func lastedSince(i *lag.Incident, wall time.Time) string {
	lasted := span(max(wall.Sub(cmp.Or(i.Began, i.Since)), 0).Truncate(time.Second))
	if i.BeganEarlier {
		return "for at least " + lasted
	}
	return "for " + lasted
}

// datesWords name each of an incident's times.
func datesWords(i *lag.Incident, wall time.Time) string {
	dated := func(at time.Time) string {
		return clockTime(at, wall) + ", " + span(max(wall.Sub(at), 0).Truncate(time.Second)) + " ago"
	}
	words := "This trouble began at " + dated(cmp.Or(i.Began, i.Since)) + "."
	if i.BeganEarlier {
		words = "This trouble has lasted at least since the receiver began to watch, at " + clockTime(i.Began, wall) + "."
	}
	if i.Severity != lag.Page {
		return words + " The incident opened at " + dated(i.Since) + "."
	}
	return words + " It paged at " + dated(cmp.Or(i.Paged, i.Since)) + "."
}

func losesData(g *lag.GroupReport) bool {
	return g.Incident != nil && (g.Incident.Kind == lag.KindDataLost || g.Incident.Kind == lag.KindDataAtRisk)
}
