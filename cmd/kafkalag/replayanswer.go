package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/review"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

const minutes = "2006-01-02 15:04"

func (r *replayer) print(result replay.Result) error {
	if !r.json {
		_, err := io.WriteString(r.stdout, r.text(result))
		return err
	}
	text, err := json.Marshal(struct {
		From      time.Time           `json:"from"`
		To        time.Time           `json:"to"`
		Interval  float64             `json:"interval_seconds"`
		Gaps      []history.Gap       `json:"gaps"`
		Incidents []*history.Incident `json:"incidents"`
		Review    api.Review          `json:"review"`
	}{result.From, result.To, result.Interval.Seconds(), append([]history.Gap{}, result.Gaps...), result.History.Incidents(), reviewOf(result)})
	if err == nil {
		_, err = io.WriteString(r.stdout, printableJSON(text))
	}
	return err
}

func reviewOf(result replay.Result) api.Review {
	return review.Of(result.History, result.Last, review.Question{From: result.From, To: result.To})
}

func (r *replayer) text(result replay.Result) string {
	o, pages, reviewed := r.stdout, pagesOf(result.History.Incidents()), reviewOf(result)
	sections := []string{o.sentence(bold, "", fmt.Sprintf("%s and %s in %s.", counted(len(pages), "page"), counted(reviewed.Warnings, "warning"), brief(result.To.Sub(result.From)))) +
		o.sentence(plain, "", fmt.Sprintf("The history runs %s, with a scrape every %s.", spanText(result.From, result.To), brief(result.Interval)))}
	add := func(heading, text string) { sections = append(sections, o.paint(bold, heading)+"\n"+text) }
	if len(pages) > 0 {
		add("Pages", pagesText(o, pages, result.To))
	}
	if warnings := topicWarningsText(o, result.History.Incidents(), result.To); warnings != "" {
		add("Warnings of topics", warnings)
	}
	if len(result.Last.Groups) > 0 {
		add("How soon each group would page, if it stopped where the history ends", outlookText(o, result.Last.Groups))
	}
	var notes strings.Builder
	for _, note := range r.blindSpots(result) {
		notes.WriteString(o.sentence(plain, "", note))
	}
	add("What this history cannot show", notes.String())
	sections = append(sections, reviewText(o, reviewed))
	if r.save != "" {
		sections = append(sections, o.sentence(plain, "", fmt.Sprintf("The habits of %s are in %s. Name it as the receiver's habits_file.", counted(len(result.Learned.Groups), "group"), r.save)))
	}
	return strings.Join(sections, "\n")
}

func spanText(from, to time.Time) string {
	return "from " + from.UTC().Format(minutes) + " to " + to.UTC().Format(minutes) + " UTC"
}

type pageOf struct {
	history.Page
	incident *history.Incident
}

func pagesOf(incidents []*history.Incident) (pages []pageOf) {
	for _, incident := range incidents {
		for _, page := range incident.Pages {
			pages = append(pages, pageOf{page, incident})
		}
	}
	slices.SortStableFunc(pages, func(a, b pageOf) int { return a.From.Compare(b.From) })
	return pages
}

func pagesText(o output, pages []pageOf, end time.Time) string {
	var text strings.Builder
	for _, p := range pages {
		length, who := brief(p.To.Or(end).Sub(p.From)), subjectText(p.incident.Of, p.incident.Group, p.incident.Topic)
		if !p.To.IsKnown() {
			length += " and still open"
		}
		if p.incident.Team != "" {
			who += " of team " + quoted(p.incident.Team)
		}
		if p.incident.Cause != "" {
			length += ", cause " + string(p.incident.Cause)
		}
		fmt.Fprintf(&text, "%s  %s: %s\n%s", p.From.Format("Mon "+minutes), o.paint(red, who),
			o.paint(plain, fmt.Sprintf("%s for %s", p.incident.Kind, length)), o.sentence(plain, "  ", p.incident.Summary))
	}
	return text.String()
}

func outlookText(o output, groups []lag.GroupReport) string {
	spanCell := func(span lag.Maybe[time.Duration], otherwise cell) cell {
		if !span.IsKnown() {
			return otherwise
		}
		return cell{text: brief(span.Or(0))}
	}
	text := table(o, groups, []column[lag.GroupReport]{
		{heading: "GROUP", cell: func(g lag.GroupReport) cell { return cell{text: quoted(g.Name)} }},
		{heading: "USUAL-WAIT", number: true, cell: func(g lag.GroupReport) cell { return spanCell(g.Outlook.UsualWait, unknown) }},
		{heading: "PAGES-AFTER", number: true, cell: func(g lag.GroupReport) cell {
			switch {
			case g.Severity == lag.Known(lag.Page):
				return cell{"now", red}
			case g.CommitsUnknown:
				return unknown
			default:
				return spanCell(g.Outlook.PagesAfter, cell{"never", yellow})
			}
		}},
		{heading: "LAST-ACTIVE", cell: func(g lag.GroupReport) cell {
			if at, active := g.Outlook.LastActive.Get(); active {
				return cell{text: at.UTC().Format("Mon " + minutes)}
			}
			return none
		}},
	}...)
	for _, g := range groups {
		if g.Outlook.Because != "" && g.Outlook.PagesAfter.IsKnown() { // the review tells of those that would not page
			text += o.sentence(plain, "", quoted(g.Name)+": "+verdict.Outlook(&g))
		}
	}
	return text
}

// blindSpots are the ways in which a live receiver would have known more.
func (r *replayer) blindSpots(result replay.Result) (notes []string) {
	if !r.since.IsZero() && result.From.Sub(r.since.Time) > replay.Skew+result.Interval {
		notes = append(notes, "It has nothing "+spanText(r.since.Time, result.From)+".")
	}
	if until := cmp.Or(r.until.Time, time.Now()); (r.prometheus != "" || !r.until.IsZero()) && until.Sub(result.To) > replay.Skew+result.Interval {
		notes = append(notes, "It has nothing "+spanText(result.To, until)+".")
	}
	if len(result.Gaps) > 0 {
		length := func(g history.Gap) time.Duration { return g.To.Sub(g.From) }
		var sum time.Duration
		for _, gap := range result.Gaps {
			sum += length(gap)
		}
		longest := slices.MaxFunc(result.Gaps, func(a, b history.Gap) int { return cmp.Compare(length(a), length(b)) })
		notes = append(notes, fmt.Sprintf("Nothing could page in %s, of %s in all. The longest is %s.", counted(len(result.Gaps), "gap"), brief(sum), spanText(longest.From, longest.To)))
	}
	if !result.Has.Members && !result.Has.Owners {
		notes = append(notes, "It has no members, so a consumer that is gone looks like one that hangs.")
	}
	if !result.Has.Owners {
		notes = append(notes, "It has no owners, which tell a poison record from a hung member, and a topic that a group has left from one that it neglects.")
	}
	if !result.Has.Starts {
		notes = append(notes, "It has no log starts, so records that were deleted unread are not seen.")
	}
	if r.raisedStallAfter {
		notes = append(notes, fmt.Sprintf("It cannot show a stall of under two scrapes, so a shorter stall_after was taken as %s.", brief(config.ShortestStall(result.Interval))))
	}
	return append(notes, "It has no brokers, transactions or retention settings. A transaction's marker counts as an unread record.")
}
