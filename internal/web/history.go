package web

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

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

type historyBody struct {
	reportFields
	Group       string        `json:"group"`
	DelayTarget float64       `json:"delay_target_seconds"`
	Points      []pointFields `json:"points"`
}

// pointFields are as precise as the history is.
type pointFields struct {
	At          time.Time `json:"at"`
	Until       time.Time `json:"until"`
	TimeLag     *float32  `json:"time_lag_seconds"`
	Lag         *float32  `json:"lag"`
	ProduceRate *float32  `json:"produce_rate"`
	ConsumeRate *float32  `json:"consume_rate"`
}

func (s *Site) historyJSON(report *cachedReport, g *lag.GroupReport, query url.Values) answer {
	over, err := rangeOf(query, "day")
	if err != nil {
		return refuse(http.StatusBadRequest, err.Error())
	}
	body := historyBody{s.reportFields(report), g.Name, g.Policy.DelayTarget.Seconds(), []pointFields{}}
	for _, p := range s.pointsOf(g.Name, over) {
		value := func(m history.Measure) *float32 {
			if v, known := p.Values[m].Get(); known {
				return new(float32(v))
			}
			return nil
		}
		body.Points = append(body.Points, pointFields{
			p.At.Round(time.Millisecond), p.Until.Round(time.Millisecond),
			value(history.TimeLag), value(history.Lag), value(history.ProduceRate), value(history.ConsumeRate),
		})
	}
	return encode(http.StatusOK, body)
}
