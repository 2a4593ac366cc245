package web

import (
	"fmt"
	"iter"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/duration"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/review"
)

// sinceOf reads a duration back from now, or a time.
func sinceOf(query url.Values, now time.Time, usual time.Duration) (time.Time, error) {
	text := query.Get("since")
	if text == "" {
		return now.Add(-usual), nil
	}
	if back, err := duration.Parse(text); err == nil && back > 0 {
		return now.Add(-back), nil
	}
	// The plus of a time zone that was not escaped arrives as a space.
	since, err := time.Parse(time.RFC3339, strings.ToUpper(strings.ReplaceAll(text, " ", "+")))
	if err != nil {
		return since, fmt.Errorf("since %q is no time: write it like 7d or 2026-03-01T03:12:00Z", text)
	}
	return since, nil
}

// teamsOf visits the team of each group and topic.
func teamsOf(report *lag.Report) iter.Seq[string] {
	teams := ofGroups(report, func(g *lag.GroupReport) iter.Seq[string] { return texts([]string{g.Team}) })
	return withTopics(teams, report, func(t *lag.TopicReport) string { return t.Team })
}

func (s *Site) review(report *cachedReport, query url.Values) (r api.Review, err error) {
	q := review.Question{To: s.clock().Wall, PageRows: pageRows}
	q.Page, _ = strconv.Atoi(query.Get("page"))
	if q.From, err = sinceOf(query, q.To, week); err != nil {
		return r, err
	}
	if q.From.After(q.To) {
		return r, fmt.Errorf("since %q lies in the future: it is %s", query.Get("since"), q.To.UTC().Format(time.RFC3339))
	}
	if q.Team, err = choose("team", query.Get("team"), teamsOf(report.Report)); err != nil {
		return r, err
	}
	return review.Of(s.history, report.Report, q), nil
}

func (s *Site) reviewJSON(r *http.Request) answer {
	report := s.latest.Load()
	if report == nil {
		return tooEarly()
	}
	made, err := s.review(report, r.URL.Query())
	if err != nil {
		return refuse(http.StatusBadRequest, err.Error())
	}
	return encode(http.StatusOK, api.ReviewBody{Report: s.reportFields(report), Review: made})
}

// A reviewView is a review, with the links to others.
type reviewView struct {
	api.Review
	Ranges, Teams []choice
	Links         paging
	JSON          string
}

func viewReview(r api.Review, report *lag.Report, query url.Values) *reviewView {
	v := &reviewView{Review: r, JSON: "." + api.ReviewPath + link(query, "view", "")}
	v.Links = pagingOf(max(r.ByCause.Total, r.Targets.Total, r.Headroom.Total, r.WouldNotPage.Total, r.Unused.Total), query)
	for _, c := range [][2]string{{"Last day", "1d"}, {"Last week", ""}, {"Five weeks", "5w"}} {
		v.Ranges = append(v.Ranges, choice{statusView: statusView{Label: c[0]}, Link: link(query, "since", c[1]), Chosen: query.Get("since") == c[1]})
	}
	teams := slices.Compact(slices.Sorted(teamsOf(report)))
	if teams = slices.DeleteFunc(teams, func(team string) bool { return team == "" }); len(teams) > 0 {
		v.Teams = []choice{{statusView: statusView{Label: "All teams"}, Link: link(query, "team", ""), Chosen: r.Team == ""}}
	}
	for _, team := range teams {
		v.Teams = append(v.Teams, choice{statusView: statusView{Label: legible(team)}, Link: link(query, "team", team), Chosen: r.Team == team})
	}
	return v
}

func causeSubject(c api.CauseRow) string {
	return subjectWords(&history.Incident{Of: c.Of, Group: c.Group, Topic: c.Topic}, legible)
}

func usedWords(share float64) string { return digits(int64(math.Round(100*share))) + "%" }
