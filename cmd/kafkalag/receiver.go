package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
)

const tokenVariable = "KAFKALAG_TOKEN"

// largestAnswer, once unpacked, has room for a list of tens of thousands of groups.
const largestAnswer = 128 << 20

// A receiver is a running one, which is asked over the network.
type receiver struct {
	client *http.Client
	base   *url.URL
}

// webAddress gives no reason, which would quote the address. A password with a / or # in it passes for a port, a path
// or a fragment.
func webAddress(address string) (base *url.URL, ok bool) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	return base, err == nil && base.Host != "" && (base.Scheme == "http" || base.Scheme == "https") && (base.User != nil || !strings.Contains(address, "@"))
}

func receiverSource(address string, timeout time.Duration) (*source, error) {
	base, ok := webAddress(address)
	if !ok {
		return nil, errors.New("--url is not a receiver's address: write one such as http://localhost:9099, with a password in it percent-encoded")
	}
	base.Path, _, _ = strings.Cut(base.Path, api.Root)
	base.Path, base.RawPath, base.RawQuery, base.Fragment = strings.TrimSuffix(base.Path, "/"), "", "", ""
	return &source{receiver: &receiver{&http.Client{Timeout: timeout}, base}}, nil
}

// String is the receiver's address, without its login.
func (r *receiver) String() string { return r.base.Scheme + "://" + r.base.Host + r.base.Path }

func (r *receiver) get(ctx context.Context, path string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.base.String()+path, nil)
	if err != nil {
		return 0, nil, errors.Unwrap(err)
	}
	if token := strings.TrimSpace(os.Getenv(tokenVariable)); token != "" && r.base.User == nil {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return 0, nil, fmt.Errorf("cannot reach the receiver at %s: %w", r, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized {
		return 0, nil, fmt.Errorf("the receiver at %s wants a login, or refused ours: set %s, or write https://USER:PASSWORD@HOST", r, tokenVariable)
	}
	if body, err = io.ReadAll(io.LimitReader(response.Body, largestAnswer+1)); err != nil {
		return 0, nil, fmt.Errorf("the receiver at %s broke off: %w", r, err)
	}
	if len(body) > largestAnswer {
		return 0, nil, fmt.Errorf("the answer from %s is over %d MiB, which is the limit: check that --url is a receiver's http.endpoint", r, largestAnswer>>20)
	}
	return response.StatusCode, body, nil
}
