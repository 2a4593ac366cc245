package main

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const groupsPath = "/api/v1/groups"

// groupPath escapes dots too, so that the names . and .. are no steps in the path.
func groupPath(name string) string {
	return groupsPath + "/" + strings.ReplaceAll(url.PathEscape(name), ".", "%2E")
}

// What the command reads of the API's bodies, which docs/inspecting.md describes. A nil pointer is an unknown value.
type (
	groupsBody struct {
		reportFields
		Errors []fault `json:"errors"`
		Groups []group `json:"groups"`
	}
	groupBody struct {
		reportFields
		group
	}
	reportFields struct {
		Up        bool      `json:"up"`
		ScrapedAt time.Time `json:"scraped_at"`
		Age       seconds   `json:"age_seconds"`
		Duration  *seconds  `json:"duration_seconds"`
		Stale     bool      `json:"stale"`
		Shard     struct {
			Index int `json:"index"`
			Count int `json:"count"`
		} `json:"shard"`
	}
	fault struct {
		Reason  string `json:"reason"`
		Message string `json:"message"`
		Remedy  string `json:"remedy"`
	}
	totals struct {
		Name     string             `json:"name"`
		Status   lag.Status         `json:"status"`
		Statuses map[lag.Status]int `json:"statuses"`
		Lag      *int64             `json:"lag_sum"`
		Lost     *int64             `json:"lost_sum"`
		TimeLag  *seconds           `json:"time_lag_max_seconds"`
		CatchUp  *seconds           `json:"catch_up_time_seconds"`
	}
	group struct {
		totals
		Path         string     `json:"path"`
		State        lag.State  `json:"state"`
		Protocol     string     `json:"protocol"`
		Members      *int64     `json:"members"`
		DelayTarget  seconds    `json:"delay_target_seconds"`
		Severity     *int       `json:"severity"`
		Team         string     `json:"team"`
		CommitPeriod *seconds   `json:"commit_period_seconds"`
		Incident     *incident  `json:"incident"`
		Worst        *partition `json:"worst_partition"`
		Topics       []topic    `json:"topics"`
	}
	incident struct {
		Kind    string    `json:"kind"`
		Cause   string    `json:"cause"`
		Since   time.Time `json:"since"`
		Summary string    `json:"summary"`
		Action  string    `json:"action"`
	}
	topic struct {
		totals
		RetentionLeft *seconds    `json:"retention_headroom_seconds"`
		Partitions    []partition `json:"partitions"`
	}
	partition struct {
		Topic     string     `json:"topic"`
		Index     int        `json:"partition"`
		Status    lag.Status `json:"status"`
		Lag       *int64     `json:"lag"`
		Lost      *int64     `json:"lost"`
		Commit    *int64     `json:"offset"`
		Start     *int64     `json:"start_offset"`
		End       *int64     `json:"end_offset"`
		TimeLag   *seconds   `json:"time_lag_seconds"`
		Owner     *owner     `json:"owner"`
		LastOwner *owner     `json:"last_owner"`
		Unowned   bool       `json:"unowned"`
	}
	owner struct {
		ClientID   string `json:"client_id"`
		ClientHost string `json:"client_host"`
	}
	seconds float64
)

func (s seconds) duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

func (f fault) String() string { return strings.TrimSuffix(f.Message+"; "+f.Remedy, "; ") }

// concernsAnother reports whether a fault is about a group or topic that has nothing to do with g.
func (f fault) concernsAnother(g group) bool {
	names := func(kind, name string) bool { return strings.Contains(f.Message, fmt.Sprintf("%s %q", kind, name)) }
	return strings.Contains(f.Message, `group "`) && !names("group", g.trueName()) ||
		strings.Contains(f.Message, `topic "`) && !slices.ContainsFunc(g.Topics, func(t topic) bool { return names("topic", t.Name) })
}

// trueName has the bytes of a name that is not UTF-8, which only the path keeps.
func (g group) trueName() string {
	if name, err := url.PathUnescape(strings.TrimPrefix(g.Path, groupsPath+"/")); err == nil && g.Path != "" {
		return name
	}
	return g.Name
}

func (g group) complete() bool { return g.State != lag.UnknownState && g.Statuses[lag.Unknown] == 0 }

// partitions returns those of all topics.
func (g group) partitions() (all []partition) {
	for _, t := range g.Topics {
		for _, p := range t.Partitions {
			p.Topic = t.Name
			all = append(all, p)
		}
	}
	return all
}
