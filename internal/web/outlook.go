package web

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// An outlookView says where a group stands with the rule for pages, and what it was seen to do.
type outlookView struct {
	Sentence string
	Facts    []fact
	Habit    []string
}

func viewOutlook(g *lag.GroupReport, wall time.Time) outlookView {
	usual, pages, active := "not learned yet", "would not page", "not seen to commit"
	if wait, known := g.Outlook.UsualWait.Get(); known {
		usual = "up to " + span(max(wait.Round(time.Second), time.Second))
	}
	if after, known := g.Outlook.PagesAfter.Get(); g.Severity == lag.Known(lag.Page) {
		pages = "pages now"
	} else if known {
		pages = "pages in " + span(after.Round(time.Second))
	}
	if at, known := g.Outlook.LastActive.Get(); known {
		active = clockTime(at, wall)
	}
	return outlookView{verdict.Outlook(g), []fact{
		{Label: "Usual wait at this hour", Value: usual}, {Label: "With no more commits", Value: pages}, {Label: "Last progress", Value: active},
	}, habitWords(g)}
}

// habitWords says what the group was seen to do, and what it is held to.
func habitWords(g *lag.GroupReport) []string {
	words := []string{"The receiver has not yet learned how often it commits, which takes three commits or runs."}
	if period, known := g.Habit.Period.Get(); period > 0 {
		words[0] = "Its records usually wait up to " + span(period) + " for the next commit."
	} else if known {
		words[0] = "It usually commits between one scrape and the next."
	}
	if delay := g.Habit.Delay.Or(0); delay >= time.Second {
		words = append(words, "It holds each record for "+span(delay)+" before it commits it.")
	}
	if step, known := g.Habit.Step.Get(); known {
		words = append(words, "It collects "+plural(int(step), "record")+" before it commits.")
	}
	if g.Habit.Remainder > 0 {
		words = append(words, "On a quiet partition it rests up to "+plural(int(g.Habit.Remainder), "offset")+" before the end.")
	}
	if g.Policy.LearnWindow || g.Policy.LearnTarget {
		words = append(words, "A group pages when the oldest record that it owes has waited longer than is usual at that hour, by the last three weeks, and it is not catching up.")
	}
	if !g.Policy.LearnWindow {
		words = append(words, "As configured, it is stalled after "+span(g.Policy.StallAfter)+" with records unread and no commit.")
	}
	if !g.Policy.LearnTarget {
		words = append(words, "As configured, it is late while records wait over "+span(g.Policy.DelayTarget)+".")
	}
	return words
}
