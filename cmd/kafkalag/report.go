package main

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/review"
)

func (o *options) reportCommand() *cobra.Command {
	return o.ofReceiver(&cobra.Command{
		Use:   "report",
		Short: "Review the last week: its pages, who is near the limit, and what can be deleted",
		Example: `  kafkalag report --url http://localhost:9099
  kafkalag report --url http://localhost:9099 --team payments --since 4w`,
	}, func(ctx context.Context, s *source, query url.Values) error {
		if page, err := strconv.Atoi(query.Get("page")); query.Has("page") && (err != nil || page < 1) {
			return fmt.Errorf("--page is %q: write a number from 1", query.Get("page"))
		}
		body, text, err := get[api.ReviewBody](ctx, s, withQuery(api.ReviewPath, query), nil)
		if err == nil {
			o.print(s, view{report: body.Report, json: text, text: func(to output) string { return reviewText(to, body.Review) }}, verdicts{})
		}
		return err
	},
		filter{"since", "since", "start this long ago, or at this `time` (default 7d)"}, teamFilter,
		filter{"page", "page", "show this `number` of the pages, each with 100 rows of every list"})
}

func reviewText(o output, r api.Review) string {
	whose, within := "", "unknown"
	if r.Team != "" {
		whose = " of team " + quoted(r.Team)
	}
	if r.WithinTarget != nil {
		within = review.Percent(*r.WithinTarget)
	}
	text := o.sentence(bold, "", "Review"+whose+", "+spanText(r.From, r.To)) +
		o.sentence(plain, "", fmt.Sprintf("%s, %s and %s. Time within target: %s.", counted(r.Groups, "group"), counted(r.Pages, "page"), counted(r.Warnings, "warning"), within))
	for _, note := range r.Notes {
		text += o.sentence(yellow, "", note)
	}
	days := ", from " + r.DaysFrom.Format(time.DateOnly)
	text += section(o, "Pages and warnings", r.ByCause, causesText) +
		section(o, "Headroom, in records a second"+days, r.Headroom, headroomText) +
		section(o, "Time within target"+days+", without off_hours and abandoned groups", r.Targets, targetsText) +
		section(o, "Would not page if they died now", r.WouldNotPage, excusesText) +
		section(o, "No work for a week", r.Unused, unusedText)
	if r.Page < r.LastPage {
		text += "\n" + o.sentence(yellow, "", fmt.Sprintf("This is page %d of %d. Add --page %d for the next.", r.Page, r.LastPage, r.Page+1))
	}
	return text
}

func section[R api.Row](o output, heading string, list api.Rows[R], text func(output, []R) string) string {
	if len(list.Rows) < list.Total {
		heading += fmt.Sprintf(" (%d of %d)", len(list.Rows), list.Total)
	}
	switch heading = "\n" + o.sentence(bold, "", heading); {
	case list.Total == 0:
		return heading + "None.\n"
	case len(list.Rows) == 0:
		return heading
	}
	return heading + text(o, list.Rows)
}

func subjectText(of history.Subject, group, topic string) string {
	switch of {
	case history.OfGroup:
		return quoted(group)
	case history.OfTopic:
		return "topic " + quoted(topic)
	default:
		return "the cluster"
	}
}

func causesText(o output, rows []api.CauseRow) string {
	unlessNone := func(n int, c cell) cell {
		if n == 0 {
			return none
		}
		return c
	}
	return table(o, rows, []column[api.CauseRow]{
		{heading: "OF", cell: func(c api.CauseRow) cell { return cell{text: subjectText(c.Of, c.Group, c.Topic)} }},
		{heading: "KIND", cell: func(c api.CauseRow) cell { return cell{text: string(c.Kind)} }},
		{heading: "CAUSE", cell: func(c api.CauseRow) cell { return unlessNone(len(c.Cause), cell{text: string(c.Cause)}) }},
		{heading: "PAGES", number: true, cell: func(c api.CauseRow) cell { return unlessNone(c.Pages, cell{strconv.Itoa(c.Pages), red}) }},
		{heading: "FOR", number: true, cell: func(c api.CauseRow) cell { return unlessNone(c.Pages, timeCell(&c.Paged, none)) }},
		{heading: "WARNINGS", number: true, cell: func(c api.CauseRow) cell { return unlessNone(c.Warnings, cell{strconv.Itoa(c.Warnings), yellow}) }},
		{heading: "FOR", number: true, cell: func(c api.CauseRow) cell { return unlessNone(c.Warnings, timeCell(&c.Warned, none)) }},
		{heading: "LAST", cell: func(c api.CauseRow) cell { return cell{text: c.Last.UTC().Format("Mon " + minutes)} }},
	}...)
}

func headroomText(o output, rows []api.HeadroomRow) string {
	number := func(n *float64, words func(float64) string) cell {
		if n == nil {
			return cell{"unknown", faint}
		}
		return cell{text: words(*n)}
	}
	rate := func(n float64) string {
		if n < 10 {
			return strconv.FormatFloat(n, 'g', 2, 64)
		}
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	return table(o, rows, []column[api.HeadroomRow]{
		{heading: "GROUP", cell: func(h api.HeadroomRow) cell { return cell{text: quoted(h.Group)} }},
		{heading: "PEAK-TRAFFIC", number: true, cell: func(h api.HeadroomRow) cell { return number(h.Peak, rate) }},
		{heading: "SEEN-TO-MANAGE", number: true, cell: func(h api.HeadroomRow) cell { return number(h.Capacity, rate) }},
		{heading: "USED", number: true, cell: func(h api.HeadroomRow) cell {
			return number(h.Used, func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) })
		}},
	}...)
}

func targetsText(o output, rows []api.TargetRow) string {
	return table(o, rows, []column[api.TargetRow]{
		{heading: "GROUP", cell: func(t api.TargetRow) cell { return cell{text: quoted(t.Group)} }},
		{heading: "WITHIN", number: true, cell: func(t api.TargetRow) cell { return cell{text: review.Percent(t.WithinTarget)} }},
		{heading: "LATE", number: true, cell: func(t api.TargetRow) cell { return timeCell(&t.Late, none) }},
		{heading: "WATCHED", number: true, cell: func(t api.TargetRow) cell { return timeCell(&t.Watched, none) }},
	}...)
}

func excusesText(o output, rows []api.ExcuseRow) string {
	return table(o, rows, []column[api.ExcuseRow]{
		{heading: "GROUP", cell: func(e api.ExcuseRow) cell { return cell{text: quoted(e.Group)} }},
		{heading: "BECAUSE", cell: func(e api.ExcuseRow) cell { return cell{text: e.Because} }},
	}...)
}

// unusedText has each command alone on a line, and no name outside it, to be pasted.
func unusedText(o output, rows []api.UnusedRow) string {
	var text strings.Builder
	text.WriteString(o.sentence(plain, "# ", "Deleting a group deletes its offsets. Ask its owners first whether it runs only now and then."))
	for _, u := range rows {
		since := "since"
		if u.LastActive == nil {
			since = "at least since"
		}
		text.WriteString(o.paint(plain, fmt.Sprintf("# No sign of life %s %s.", since, u.IdleSince.UTC().Format(time.DateOnly))) + "\n")
		if u.Command == "" {
			text.WriteString("# No command line can carry this group's name. --json has it.\n")
		} else {
			text.WriteString(o.paint(plain, u.Command) + "\n")
		}
	}
	return text.String()
}
