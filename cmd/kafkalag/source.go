package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/spelling"
)

const tokenVariable = "KAFKALAG_TOKEN"

// A source answers the JSON API's requests: a receiver over the network, or a cluster of our own in this process.
type source struct {
	client  *http.Client
	base    *url.URL
	cluster *cluster // nil for a receiver
}

func receiverSource(address string, timeout time.Duration) (*source, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	// The address is not quoted. A password with a / or # in it passes for a port, a path or a fragment.
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.User == nil && strings.Contains(address, "@") {
		return nil, errors.New("--url is not a receiver's address: write one such as http://localhost:9099, with a password in it percent-encoded")
	}
	base.Path, _, _ = strings.Cut(base.Path, groupsPath)
	base.Path, base.RawPath, base.RawQuery, base.Fragment = strings.TrimSuffix(base.Path, "/"), "", "", ""
	return &source{client: &http.Client{Timeout: timeout}, base: base}, nil
}

func (s *source) close() {
	s.client.CloseIdleConnections()
	if s.cluster != nil {
		s.cluster.client.Close()
	}
}

// address is the receiver's, without its login.
func (s *source) address() string { return s.base.Scheme + "://" + s.base.Host + s.base.Path }

// A refusal is an error that the API itself gave.
type refusal struct {
	status  int
	Message string `json:"error"`
	Shard   *int   `json:"shard"`
}

func (r refusal) Error() string { return r.Message }

func get[Body groupsBody | groupBody](ctx context.Context, s *source, path string) (body Body, text []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base.String()+path, nil)
	if err != nil {
		return body, nil, errors.Unwrap(err)
	}
	if token := strings.TrimSpace(os.Getenv(tokenVariable)); token != "" && s.base.User == nil {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return body, nil, fmt.Errorf("cannot reach the receiver at %s: %w", s.address(), errors.Unwrap(err))
	}
	defer response.Body.Close()
	if text, err = io.ReadAll(response.Body); err != nil {
		return body, nil, fmt.Errorf("the receiver at %s broke off: %w", s.address(), err)
	}

	var report reportFields
	switch refused := (refusal{status: response.StatusCode}); {
	case response.StatusCode == http.StatusUnauthorized:
		return body, nil, fmt.Errorf("the receiver at %s wants a login, or refused ours: set %s, or write https://USER:PASSWORD@HOST", s.address(), tokenVariable)
	case response.StatusCode != http.StatusOK && json.Unmarshal(text, &refused) == nil && refused.Message != "":
		return body, nil, refused
	case response.StatusCode != http.StatusOK || json.Unmarshal(text, &report) != nil || report.ScrapedAt.IsZero() || json.Unmarshal(text, &body) != nil:
		return body, nil, fmt.Errorf("%s answered %s, not as a kafka_lag receiver does: check that --url is its http.endpoint", s.address(), response.Status)
	}
	return body, text, nil
}

// refresh takes a new look at Kafka. A receiver does that by itself.
func (s *source) refresh(ctx context.Context) {
	if s.cluster != nil {
		s.cluster.scrape(ctx)
	}
}

// groups fails if Kafka could not be read at all.
func (s *source) groups(ctx context.Context) (groupsBody, []byte, error) {
	body, text, err := get[groupsBody](ctx, s, groupsPath)
	if err == nil && !body.Up {
		err = s.cannotRead("Kafka", body.Errors)
	}
	return body, text, err
}

var errNoGroup = errors.New("there is no group")

// group fails if nothing could be read of the group. Its faults say why anything is unknown.
func (s *source) group(ctx context.Context, name string) (body groupBody, text []byte, faults []fault, err error) {
	body, text, err = get[groupBody](ctx, s, groupPath(name))
	refused, _ := errors.AsType[refusal](err)
	absent := refused.status == http.StatusNotFound && refused.Shard == nil || body.Status == "missing" && s.cluster != nil
	if !absent && (err != nil || body.Up && body.complete()) {
		return body, text, nil, err
	}
	all, _, err := s.groups(ctx)
	faults = slices.DeleteFunc(all.Errors, func(f fault) bool { return f.concernsAnother(body.group) })
	switch {
	case err != nil:
	case absent:
		err = s.noGroup(ctx, name, faults)
	case body.Status == "unknown" && len(body.Topics) == 0:
		err = s.cannotRead(fmt.Sprintf("the group %q", name), faults)
	}
	return body, text, faults, err
}

// An unreadable is an error that faults explain.
type unreadable struct {
	what   string
	faults []fault
}

func (s *source) cannotRead(what string, faults []fault) error {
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

func (s *source) noGroup(ctx context.Context, name string, faults []fault) error {
	where, advice := "", "kafkalag list shows those that there are"
	if s.cluster == nil {
		where = " in the receiver's last report"
	}
	if nearest := spelling.Nearest(name, s.names(ctx)); len(nearest) > 0 {
		for i := range nearest {
			nearest[i] = fmt.Sprintf("%q", nearest[i])
		}
		advice = "did you mean " + strings.Join(nearest[:min(len(nearest), 3)], " or ") + "?"
	}
	if len(faults) > 0 {
		where += ", which is incomplete (" + faults[0].Message + ")"
	}
	return fmt.Errorf("%w %q%s: %s", errNoGroup, name, where, advice)
}

// names returns the groups that it can, and no error, since they serve only as hints.
func (s *source) names(ctx context.Context) (names []string) {
	if s.cluster != nil {
		return s.cluster.names(ctx)
	}
	body, _, _ := s.groups(ctx)
	for _, g := range body.Groups {
		names = append(names, g.trueName())
	}
	return names
}
