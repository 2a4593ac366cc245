package prometheus

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
)

// ErrLogin is for a server that answers 401 or 403.
var ErrLogin = errors.New("it wants a login or a tenant, or refused ours")

// A server answers whole, or with an error.
type server struct{ api v1.API }

func newServer(address string, header http.Header) (server, error) {
	const timeout = 3 * time.Minute // Prometheus gives up after two, and says why
	plain, err := api.NewClient(api.Config{Address: address, Client: &http.Client{Timeout: timeout}})
	return server{v1.NewAPI(client{plain, header})}, err
}

// A client adds the headers to a request, not in the transport, which would take a login along to a redirect's host.
type client struct {
	api.Client
	header http.Header
}

func (c client) Do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	maps.Copy(request.Header, c.header)
	// VictoriaMetrics would else leave out a storage node that is down, with no warning.
	request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&deny_partial_response=1", "&")
	response, body, err := c.Client.Do(ctx, request)
	if failed, is := errors.AsType[*url.Error](err); is {
		err = fmt.Errorf("cannot reach it: %w", failed.Err)
	} else if err == nil && (response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden) {
		err = ErrLogin
	}
	return response, body, err
}

func (s server) series(ctx context.Context, selectors []string, from, to time.Time) ([]model.LabelSet, error) {
	all, warnings, _, err := s.api.Series(ctx, selectors, from, to)
	return all, whole(warnings, err)
}

// samples returns what was scraped in the time up to a moment.
func (s server) samples(ctx context.Context, selector string, span time.Duration, to time.Time) (model.Matrix, error) {
	value, warnings, _, err := s.api.Query(ctx, fmt.Sprintf("%s[%s]", selector, model.Duration(span)), to)
	return matrixOf(value, whole(warnings, err))
}

func (s server) steps(ctx context.Context, query string, r v1.Range) (model.Matrix, error) {
	value, warnings, _, err := s.api.QueryRange(ctx, query, r)
	return matrixOf(value, whole(warnings, err))
}

func matrixOf(value model.Value, err error) (model.Matrix, error) {
	matrix, is := value.(model.Matrix)
	if err == nil && !is {
		err = errors.New("it answered a query with something other than series")
	}
	return matrix, err
}

// whole takes a warning for an error, since that is how Thanos and remote reads tell that a store did not answer.
func whole(warnings v1.Warnings, err error) error {
	refusal, refused := errors.AsType[*v1.Error](err)
	switch {
	case refused && refusal.Type == v1.ErrBadResponse:
		return errors.New("its answer is cut short, or is not from Prometheus' API")
	case refused && strings.HasPrefix(strings.TrimSpace(refusal.Detail), "<"): // a proxy's page
		return fmt.Errorf("it refused a query: %s", refusal.Msg)
	case refused:
		return fmt.Errorf("it refused a query: %.300s", strings.Join(strings.Fields(refusal.Msg+strings.TrimSuffix(": "+refusal.Detail, ": ")), " "))
	case err == nil && len(warnings) > 0:
		return fmt.Errorf("its answer may be partial: %.300s", warnings[0])
	}
	return err
}
