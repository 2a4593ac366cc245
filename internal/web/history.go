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

var ranges = map[string]time.Duration{"hour": time.Hour, "day": day}

func rangeOf(query url.Values, usual string) (string, error) {
	return choose("range", cmp.Or(query.Get("range"), usual), texts([]string{"hour", "day"}))
}

// KeepHistory makes the site remember a day of each group, for its graphs. Call it before the first report.
func (s *Site) KeepHistory() { s.history = history.New(s.interval) }

func (s *Site) pointsOf(group, over string) []history.Point {
	s.historyMu.Lock()
	defer s.historyMu.Unlock()
	if s.history == nil {
		return nil
	}
	return s.history.Of(group, s.clock(), ranges[over])
}

func (s *Site) historyJSON(report *cachedReport, g *lag.GroupReport, query url.Values) answer {
	over, err := rangeOf(query, "day")
	if err != nil {
		return refuse(http.StatusBadRequest, err.Error())
	}
	body := api.HistoryBody{Report: s.reportFields(report), Group: g.Name, DelayTarget: api.SecondsOf(g.Policy.DelayTarget), Points: []api.Point{}}
	for _, p := range s.pointsOf(g.Name, over) {
		value := func(m history.Measure) *float32 {
			if v, known := p.Values[m].Get(); known {
				return new(float32(v))
			}
			return nil
		}
		body.Points = append(body.Points, api.Point{
			At: p.At.Round(time.Millisecond), Until: p.Until.Round(time.Millisecond),
			TimeLag: value(history.TimeLag), Lag: value(history.Lag), ProduceRate: value(history.ProduceRate), ConsumeRate: value(history.ConsumeRate),
		})
	}
	return encode(http.StatusOK, body)
}
