package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

type body interface {
	api.GroupsBody | api.GroupBody | api.ScaleBody | api.HistoryBody | api.EventsBody | api.ErrorBody |
		api.IncidentsBody | api.IncidentBody | api.ReviewBody | api.TopicsBody
}

func encode[T body](code int, body T) answer {
	text, err := json.Marshal(body)
	if err != nil {
		return failure(err)
	}
	return answer{code, "application/json", append(text, '\n')}
}

func refuse(code int, why string) answer { return encode(code, api.ErrorBody{Error: why}) }

func tooEarly() answer {
	return refuse(http.StatusServiceUnavailable, "the first scrape has not ended yet")
}

// Groups is the API's list of groups, for a caller in this process.
func (s *Site) Groups(filters url.Values) (status int, body []byte) {
	a := s.listGroups(filters)
	return a.code, a.body
}

// Group is the API's answer about one group, for a caller in this process.
func (s *Site) Group(name string) (status int, body []byte) {
	a := s.about(name, s.groupJSON)
	return a.code, a.body
}

func (s *Site) groupsJSON(r *http.Request) answer { return s.listGroups(r.URL.Query()) }

func (s *Site) listGroups(query url.Values) answer {
	report := s.latest.Load()
	if report == nil {
		return tooEarly()
	}
	f, err := filterOf(query, report.Report)
	if err != nil {
		return refuse(http.StatusBadRequest, err.Error())
	}
	named := f.byNames(report.worstFirst())
	body := api.GroupsBody{Report: s.reportFields(report), Incidents: clusterIncidents(report), Errors: faultsFields(report.Faults), Groups: make([]api.Group, 0, len(named))}
	for _, group := range named {
		if f.hasStatus(group) && f.hasSeverity(group) {
			body.Groups = append(body.Groups, groupFieldsOf(group))
		}
	}
	return encode(http.StatusOK, body)
}

// serveGroup tells its routes apart itself, since the mux matches no single segment to the names "" and "/".
func (s *Site) serveGroup(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	if group, cut := strings.CutSuffix(name, "/scale"); cut && strings.HasSuffix(r.URL.EscapedPath(), "/scale") {
		s.about(group, s.scaleJSON).send(w) // it costs little, and an autoscaler must not queue behind pages
		return
	}
	makeAnswer := s.groupJSON
	if group, cut := strings.CutSuffix(name, "/history"); cut && strings.HasSuffix(r.URL.EscapedPath(), "/history") {
		name, makeAnswer = group, func(report *cachedReport, g *lag.GroupReport) answer { return s.historyJSON(report, g, r.URL.Query()) }
	}
	s.renderLimit.handler(func(*http.Request) answer { return s.about(name, makeAnswer) })(w, r)
}

func (s *Site) about(name string, makeAnswer func(*cachedReport, *lag.GroupReport) answer) answer {
	if index := s.shard.IndexOf(name); index != s.shard.Index {
		why := fmt.Sprintf("group %q belongs to shard %d of %d, and this is shard %d", name, index, s.shard.Count, s.shard.Index)
		return encode(http.StatusNotFound, api.ErrorBody{Error: why, Shard: &index})
	}
	report := s.latest.Load()
	if report == nil {
		return tooEarly()
	}
	group := report.byName()[name]
	if group == nil {
		return refuse(http.StatusNotFound, fmt.Sprintf("the last report has no group %q", name))
	}
	return makeAnswer(report, group)
}

func (s *Site) groupJSON(report *cachedReport, g *lag.GroupReport) answer {
	body := api.GroupBody{Report: s.reportFields(report), Incidents: clusterIncidents(report), Group: groupFieldsOf(rankedGroup{g, summarizeGroup(g)})}
	for t := range g.Topics {
		body.Topics[t].Partitions = partitionsFields(g.Topics[t].Partitions.Slice())
		report.setOffsets(&body.Topics[t])
	}
	return encode(http.StatusOK, body)
}

// scaleJSON refuses unless the count can be acted on, since an autoscaler holds when it gets an error.
func (s *Site) scaleJSON(report *cachedReport, g *lag.GroupReport) answer {
	age, stale := s.age(report)
	replicas, known := g.DesiredReplicas.Get()
	switch {
	case stale:
		return refuse(http.StatusServiceUnavailable, fmt.Sprintf("the last report is %s old, which is over %d collection intervals", age.Round(time.Millisecond), staleAfter))
	case known:
		return encode(http.StatusOK, api.ScaleBody{
			Group: g.Name, DesiredReplicas: replicas, ScalingLimit: orNull(g.ScalingLimit), Members: orNull(g.Members), Age: api.SecondsOf(age),
		})
	case g.Policy.Scaling.IsKnown():
		return refuse(http.StatusServiceUnavailable, fmt.Sprintf("too little is known of group %q to give a replica count: see the errors at /api/v1/groups", g.Name))
	default:
		return refuse(http.StatusServiceUnavailable, fmt.Sprintf("group %q has no replica count: give it an entry under groups, with a scaling block", g.Name))
	}
}
