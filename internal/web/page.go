package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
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

// A page shows all groups or one. With neither, it says that there is no report yet, or that a group is not in it.
type page struct {
	Cluster string
	Shard   lag.Shard
	Refresh int // seconds

	Report   *reportView
	Overview *overview
	Detail   *detail
	Sought   string
}

type reportView struct {
	Age       string
	Stale, Up bool
	Faults    []faultView
}

// A faultView stands for all faults with one reason: a lost coordinator can cause a thousand.
type faultView struct {
	lag.Fault
	More int
}

// page takes the group from the query, since a browser rewrites a path that ends in "." or "..", escaped or not.
func (s *Site) page(r *http.Request) answer {
	p, code := page{Cluster: s.cluster, Shard: s.shard, Refresh: int(min(max(s.interval/3, time.Second), 5*time.Second).Seconds())}, http.StatusOK
	if report := s.latest.Load(); report != nil {
		age, stale := s.age(report)
		p.Report = &reportView{Age: span(age.Truncate(time.Second)), Stale: stale, Up: report.Up, Faults: faultViews(report.Faults)}
		if query := r.URL.Query(); !query.Has("group") {
			p.Overview = newOverview(report.worstFirst(), query)
		} else if group := report.byName()[query.Get("group")]; group != nil {
			p.Detail = newDetail(group, query)
		} else {
			p.Sought, code = query.Get("group"), http.StatusNotFound
		}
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
