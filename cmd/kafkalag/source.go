package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/spelling"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/web"
)

// A source answers the JSON API's requests: a receiver over the network, or a cluster of our own in this process.
type source struct {
	receiver *receiver // nil for a cluster
	cluster  *cluster  // nil for a receiver
}

func (s *source) close() {
	if s.cluster != nil {
		s.cluster.client.Close()
	} else {
		s.receiver.client.CloseIdleConnections()
	}
}

// A refusal is an error that the API itself gave.
type refusal struct {
	status int
	body   api.ErrorBody
}

func (r refusal) Error() string { return r.body.Error }

// get asks a receiver for a path, or our own cluster's site for the same.
func get[Body api.GroupsBody | api.GroupBody | api.EventsBody | api.ReviewBody | api.TopicsBody](ctx context.Context, s *source, path string, own func(*web.Site) (int, []byte)) (body Body, text []byte, err error) {
	var status int
	if s.cluster != nil {
		status, text = own(s.cluster.site)
	} else if status, text, err = s.receiver.get(ctx, path); err != nil {
		return body, nil, err
	}
	if refused := (refusal{status: status}); status != http.StatusOK && json.Unmarshal(text, &refused.body) == nil && refused.body.Error != "" {
		return body, nil, refused
	}
	var report api.Report
	switch {
	case status == http.StatusOK && json.Unmarshal(text, &report) == nil && !report.ScrapedAt.IsZero() && json.Unmarshal(text, &body) == nil:
		return body, text, nil
	case s.cluster != nil:
		return body, nil, errors.New(string(text))
	default:
		return body, nil, fmt.Errorf("%s answered %d %s, not as a kafka_lag receiver does: check that --url is its http.endpoint", s.receiver, status, http.StatusText(status))
	}
}

func withQuery(path string, query url.Values) string {
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// refresh takes a new look at Kafka. A receiver does that by itself.
func (s *source) refresh(ctx context.Context) {
	if s.cluster != nil {
		s.cluster.scrape(ctx)
	}
}

// groups fails if Kafka could not be read at all.
func (s *source) groups(ctx context.Context, filters url.Values) (api.GroupsBody, []byte, error) {
	body, text, err := get[api.GroupsBody](ctx, s, withQuery(api.GroupsPath, filters), func(site *web.Site) (int, []byte) { return site.Groups(filters) })
	if err == nil && !body.Up {
		err = s.cannotRead("Kafka", body.Errors)
	}
	return body, text, err
}

var errNoGroup = errors.New("there is no group")

// group fails if nothing could be read of the group. Its faults say why anything is unknown.
func (s *source) group(ctx context.Context, name string) (body api.GroupBody, text []byte, faults []api.Fault, err error) {
	body, text, err = get[api.GroupBody](ctx, s, api.GroupPath(name), func(site *web.Site) (int, []byte) { return site.Group(name) })
	refused, _ := errors.AsType[refusal](err)
	absent := refused.status == http.StatusNotFound && refused.body.Shard == nil || body.Status == lag.GroupMissing && s.cluster != nil
	if !absent && (err != nil || body.Up && isComplete(body.Group)) {
		return body, text, nil, err
	}
	all, _, err := s.groups(ctx, nil)
	if absent {
		body.Name = name
	}
	faults = slices.DeleteFunc(all.Errors, func(f api.Fault) bool { return concernsAnother(f, body.Group) })
	switch {
	case err != nil:
	case absent:
		err = s.noGroup(ctx, name, faults)
	case body.Status == lag.Unknown && len(body.Topics) == 0:
		err = s.cannotRead(fmt.Sprintf("the group %q", name), faults)
	}
	return body, text, faults, err
}

// An unreadable is an error that faults explain.
type unreadable struct {
	what   string
	faults []api.Fault
}

func (s *source) cannotRead(what string, faults []api.Fault) error {
	if s.cluster == nil {
		return unreadable{"the receiver cannot read " + what, faults}
	}
	return unreadable{"cannot read " + what, faults}
}

func (u unreadable) Error() string {
	if len(u.faults) == 0 {
		return u.what
	}
	return u.what + ": " + u.faults[0].String()
}

func (s *source) noGroup(ctx context.Context, name string, faults []api.Fault) error {
	where, advice := "", cmp.Or(didYouMean(name, s.names(ctx)), "kafkalag list shows those that there are")
	if s.cluster == nil {
		where = " in the receiver's last report"
	}
	if len(faults) > 0 {
		where += ", which is incomplete (" + faults[0].Message + ")"
	}
	return fmt.Errorf("%w %q%s: %s", errNoGroup, name, where, advice)
}

// didYouMean is empty if no name is near.
func didYouMean(name string, names []string) string {
	nearest := spelling.Nearest(name, names)
	if len(nearest) == 0 {
		return ""
	}
	for i := range nearest {
		nearest[i] = strconv.Quote(nearest[i])
	}
	return "did you mean " + strings.Join(nearest[:min(len(nearest), 3)], " or ") + "?"
}

// names returns the groups that it can, and no error, since they serve only as hints.
func (s *source) names(ctx context.Context) (names []string) {
	if s.cluster != nil {
		return s.cluster.names(ctx)
	}
	body, _, _ := s.groups(ctx, nil)
	for _, g := range body.Groups {
		names = append(names, g.TrueName())
	}
	return names
}
