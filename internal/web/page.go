package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed page.html
	pageSource string

	pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{"legible": legible}).Parse(pageSource))
)

// A page shows all groups or one. With neither, it says that there is no report yet, that a group is not in it, or
// what is wrong with the query.
type page struct {
	Cluster string
	Shard   lag.Shard
	Query   url.Values

	Refresh, StaleAfter int // seconds

	Report    *reportView
	Overview  *overview
	Detail    *detail
	Filtering bool
	Mistake   error // in the query
	Sought    string
	Events    eventList // of the group that was sought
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
	case !p.Query.Has("group"):
		var f filter
		p.Filtering = true
		if f, p.Mistake = filterOf(p.Query, report.Report); p.Mistake == nil {
			p.Overview = newOverview(report, f, p.Query, wall)
		}
	case group != nil:
		var over string
		if over, p.Mistake = rangeOf(p.Query, "hour"); p.Mistake == nil {
			p.Detail = s.newDetail(report, group, over, p.Query)
		}
	default:
		p.Sought, p.Events = name, listEvents(eventsOf(report, name), pageRows, "api/v1/events"+link(nil, "group", name), wall)
		return http.StatusNotFound
	}
	if p.Mistake != nil {
		return http.StatusBadRequest
	}
	return http.StatusOK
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
	watched, due := report.at.Monotonic-since, window*4/3
	if watched >= due {
		return nil
	}
	limits := "Lag and time lag are right, but it cannot yet tell stuck from slow: that takes at least " + span(due) + "."
	if unlearned > 0 {
		limits += " It has yet to learn the habit of " + plural(unlearned, "group") + ". Until then, such a group pages later."
	}
	return &startView{span(watched.Truncate(time.Second)), limits}
}
