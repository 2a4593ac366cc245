package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/review"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed *.html
	templates embed.FS

	pageTemplate = template.Must(template.New("page.html").Funcs(template.FuncMap{
		"legible": legible, "fullTime": fullTime, "kind": kindInWords, "cause": causeInWords, "causeSubject": causeSubject,
		"perSecond": perSecond, "share": review.Percent, "used": usedWords, "usedWidth": percent,
		"seconds": func(s api.Seconds) string { return span(s.Duration().Round(time.Second)) },
		"link":    func(key, value string) string { return link(nil, key, value) },
	}).ParseFS(templates, "*.html"))
)

// A page shows all groups or one, all incidents or one, or a review. With none of those, it says that there is no report yet, that a group is not in it, or
// what is wrong with the query.
type page struct {
	Cluster string
	Shard   lag.Shard
	Query   url.Values

	Refresh, StaleAfter int // seconds

	Report    *reportView
	Shared    []sharedTrouble
	Overview  *overview
	Detail    *detail
	Journal   *incidentList
	Incident  *incidentView
	Review    *reviewView
	Filtering bool
	Mistake   error // in the query
	Sought    string
	Events    eventList    // of the group that was sought
	Past      incidentList // the same
}

type reportView struct {
	Age        string
	Stale, Up  bool
	Faults     []faultView
	StoreFault string
	Start      *startView
}

// A faultView stands for all faults with one reason: a lost coordinator can cause a thousand.
type faultView struct {
	lag.Fault
	More int
}

// page takes the group from the query, since a browser rewrites a path that ends in "." or "..", escaped or not.
func (s *Site) page(r *http.Request) answer {
	p := page{
		Cluster: s.cluster, Shard: s.shard, Query: r.URL.Query(),
		Refresh: int(min(max(s.interval/3, time.Second), 5*time.Second).Seconds()), StaleAfter: int((staleAfter * s.interval).Seconds()),
	}
	code := http.StatusOK
	if report := s.latest.Load(); report != nil {
		code = s.fill(&p, report)
	}
	var html bytes.Buffer
	if err := pageTemplate.Execute(&html, p); err != nil {
		return failure(err)
	}
	return answer{code, "text/html; charset=utf-8", html.Bytes()}
}

func faultViews(faults []lag.Fault) []faultView {
	var views []faultView
	places := map[lag.Reason]int{}
	for _, fault := range faults {
		if place, seen := places[fault.Reason]; seen {
			views[place].More++
			continue
		}
		places[fault.Reason] = len(views)
		views = append(views, faultView{Fault: fault})
	}
	return views
}

// fill returns the status code.
func (s *Site) fill(p *page, report *cachedReport) int {
	age, stale := s.age(report)
	p.Report = &reportView{Age: span(age.Truncate(time.Second)), Stale: stale, Up: report.Up, Faults: faultViews(report.Faults), Start: startOf(report)}
	p.Report.StoreFault = report.StoreFault
	name, wall := p.Query.Get("group"), s.clock().Wall
	switch group := report.byName()[name]; {
	case p.Query.Has("incident"):
		var incident *history.Incident
		if incident, p.Mistake = s.findIncident(p.Query.Get("incident")); p.Mistake != nil {
			return http.StatusNotFound
		}
		p.Incident = viewIncident(incident, s.cluster, p.Query, wall)
	case p.Query.Get("view") != "":
		p.Mistake = s.fillView(p, report)
	case !p.Query.Has("group"):
		var f filter
		p.Filtering = true
		if f, p.Mistake = filterOf(p.Query, report.Report); p.Mistake == nil {
			p.Overview = newOverview(report, f, p.Query, wall)
			p.Overview.TopicTroubles = topicsInTrouble(report, f, wall)
			p.Shared = append(clusterTroubles(report, func(string) bool { return true }, wall), outageTroubles(report, wall)...)
		}
	case group != nil:
		var over string
		if over, p.Mistake = rangeOf(p.Query, "hour"); p.Mistake == nil {
			p.Detail = s.newDetail(report, group, over, p.Query)
			p.Detail.TopicTroubles = topicsInTroubleOf(report, group, wall)
			p.Shared = clusterTroubles(report, func(other string) bool { return other == name }, wall)
		}
	default:
		p.Sought, p.Events = name, listEvents(eventsOf(report, name), pageRows, "api/v1/events"+link(nil, "group", name), wall)
		p.Past = latestIncidents(s.incidentsOf(name), name, wall)
		return http.StatusNotFound
	}
	if p.Mistake != nil {
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func (s *Site) fillView(p *page, report *cachedReport) error {
	view, err := choose("view", p.Query.Get("view"), texts([]string{"incidents", "report"}))
	switch view {
	case "incidents":
		var incidents []*history.Incident
		if incidents, err = s.pastIncidents(p.Query); err == nil {
			paging := pagingOf(len(incidents), p.Query)
			p.Journal = &incidentList{Rows: listIncidents(incidents[paging.from:paging.to], s.clock().Wall), Paging: paging}
		}
	case "report":
		var made api.Review
		if made, err = s.review(report, p.Query); err == nil {
			p.Review, p.Refresh = viewReview(made, report.Report, p.Query), max(p.Refresh, min(p.StaleAfter, 60))
		}
	}
	return err
}

// A startView says what the receiver cannot tell so soon after its start.
type startView struct{ Watched, Limits string }

// startOf is nil once the quickest group that stood still from the start would have an incident.
func startOf(report *cachedReport) *startView {
	since, up := report.upSince.Get()
	if !up || len(report.Groups) == 0 {
		return nil
	}
	window, unlearned := report.Groups[0].Policy.StallAfter, 0
	for g := range report.Groups {
		group := &report.Groups[g]
		if window = min(window, group.Policy.StallAfter); group.Policy.LearnWindow && !group.Habit.Period.IsKnown() {
			unlearned++
		}
	}
	watched, due := max(report.at.Monotonic-since, report.History.Or(0)), window*4/3
	if watched >= due {
		return nil
	}
	limits := "Lag and time lag are right, but it cannot yet tell stuck from slow: that takes at least " + span(due) + "."
	if unlearned > 0 {
		limits += " It has yet to learn the habit of " + plural(unlearned, "group") + ". Until then, such a group pages later."
	}
	return &startView{span(watched.Truncate(time.Second)), limits}
}
