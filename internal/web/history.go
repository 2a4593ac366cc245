package web

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

var (
	rangeNames = []string{"hour", "day", "week"}
	ranges     = map[string]time.Duration{"hour": time.Hour, "day": day, "week": week}
)

func rangeOf(query url.Values, usual string) (string, error) {
	return choose("range", cmp.Or(query.Get("range"), usual), texts(rangeNames))
}

func (s *Site) pointsOf(group, over string) []history.Point {
	return s.history.Points(group, s.clock(), ranges[over])
}

func (s *Site) historyJSON(report *cachedReport, g *lag.GroupReport, query url.Values) answer {
	over, err := rangeOf(query, "day")
	if err != nil {
		return refuse(http.StatusBadRequest, err.Error())
	}
	body := api.HistoryBody{Report: s.reportFields(report), Group: g.Name, DelayTarget: api.SecondsOf(g.Policy.DelayTarget), Points: []api.Point{}}
	for _, p := range s.pointsOf(g.Name, over) {
		value := func(m history.Measure) *float64 { return orNull(p.Values[m]) }
		body.Points = append(body.Points, api.Point{
			At: p.At.Round(time.Millisecond), Until: p.Until.Round(time.Millisecond),
			TimeLag: value(history.TimeLag), Lag: value(history.Lag), UsualWait: value(history.UsualWait), PagesAt: value(history.PagesAt),
			ProduceRate: value(history.ProduceRate), ConsumeRate: value(history.ConsumeRate),
		})
	}
	return encode(http.StatusOK, body)
}
