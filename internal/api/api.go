// Package api is the JSON that the server writes and the command reads, which docs/inspecting.md describes.
// A nil pointer is an unknown value.
package api

import (
	"net/url"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The routes.
const (
	Root          = "/api/v1/"
	GroupsPath    = Root + "groups"
	EventsPath    = Root + "events"
	IncidentsPath = Root + "incidents"
	ReviewPath    = Root + "report"
)

// GroupPath is where one group is. It escapes dots too, where a client would take them for a step in the path.
func GroupPath(name string) string {
	escaped := url.PathEscape(name)
	if name == "." || name == ".." {
		escaped = strings.Repeat("%2E", len(name))
	}
	return GroupsPath + "/" + escaped
}

// TrueName has the bytes of a name that is not UTF-8, which only the path keeps.
func (g Group) TrueName() string {
	if name, err := url.PathUnescape(strings.TrimPrefix(g.Path, GroupsPath+"/")); err == nil && g.Path != "" {
		return name
	}
	return g.Name
}

// The bodies of the answers.
type (
	// GroupsBody has every group, without its partitions.
	GroupsBody struct {
		Report
		Incidents []lag.ClusterIncident `json:"incidents"`
		Errors    []Fault               `json:"errors"`
		Groups    []Group               `json:"groups"`
	}
	// GroupBody has one group, with its partitions.
	GroupBody struct {
		Report
		Incidents []lag.ClusterIncident `json:"incidents"`
		Group
	}
	// ScaleBody has a group's replica count.
	ScaleBody struct {
		Group           string            `json:"group"`
		DesiredReplicas int64             `json:"desired_replicas"`
		ScalingLimit    *lag.ScalingLimit `json:"scaling_limit"`
		Members         *int64            `json:"members"`
		Age             Seconds           `json:"age_seconds"`
	}
	// HistoryBody has the points of a group's graphs.
	HistoryBody struct {
		Report
		Group       string  `json:"group"`
		DelayTarget Seconds `json:"delay_target_seconds"`
		Points      []Point `json:"points"`
	}
	// EventsBody has recent events, newest first.
	EventsBody struct {
		Report
		Events []lag.Event `json:"events"`
	}
	// IncidentsBody has past and open incidents, newest first.
	IncidentsBody struct {
		Report
		Incidents []*history.Incident `json:"incidents"`
		Paging
	}
	// IncidentBody has one of those.
	IncidentBody struct {
		Report
		*history.Incident
		Markdown string `json:"markdown"`
	}
	// ReviewBody has a review.
	ReviewBody struct {
		Report
		Review
	}
	// ErrorBody says why a request is refused.
	ErrorBody struct {
		Error string `json:"error"`
		Shard *int   `json:"shard,omitempty"` // the one that has the group, if another does
	}
)
