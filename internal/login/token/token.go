// Package token supplies the tokens of OAUTHBEARER logins. No error repeats what a token endpoint worded itself, which
// may hold the client secret.
package token

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/smallfile"
)

// A Source is asked at each login and each renewal.
type Source = func(context.Context) (string, error)

// FromOAuth takes its tokens from an OAuth client.
func FromOAuth(next func(context.Context) (*oauth2.Token, error)) Source {
	return func(ctx context.Context) (string, error) {
		token, err := next(ctx)
		if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused && refusal.Response != nil {
			return "", refusalError(refusal)
		}
		if err != nil {
			return "", err
		}
		if token == nil || token.AccessToken == "" {
			return "", errors.New("the extension gave an empty token")
		}
		return token.AccessToken, nil
	}
}

// refusalCodes are those of RFC 6749.
var refusalCodes = []string{"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope"}

func refusalError(refusal *oauth2.RetrieveError) error {
	if slices.Contains(refusalCodes, refusal.ErrorCode) {
		return fmt.Errorf("the token endpoint answered %d %s", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	return fmt.Errorf("the token endpoint answered %d", refusal.Response.StatusCode)
}

// FromEndpoint asks a token endpoint with a client's id and secret. A token serves until a minute before it expires.
func FromEndpoint(client *clientcredentials.Config, secured func(context.Context) (*tls.Config, error)) Source {
	var last atomic.Pointer[oauth2.Token]
	return FromOAuth(func(ctx context.Context) (*oauth2.Token, error) {
		if token := last.Load(); token != nil && time.Until(token.Expiry) > time.Minute {
			return token, nil
		}
		config, err := secured(ctx) // anew for each token, which picks up a replaced store
		if err != nil {
			return nil, err
		}
		transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableKeepAlives: true}
		token, err := client.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: transport}))
		last.Store(token)
		return token, err
	})
}

// FromFile reads a token that another program keeps fresh.
func FromFile(path string) Source {
	return func(context.Context) (string, error) {
		token, err := smallfile.Read(path)
		return strings.TrimSpace(string(token)), err
	}
}

// Unsecured makes the unsigned tokens that Kafka's default handler takes, on clusters for development.
func Unsecured(subject string) Source {
	return func(context.Context) (string, error) {
		now := time.Now()
		claims, err := json.Marshal(struct {
			Subject  string `json:"sub"`
			IssuedAt int64  `json:"iat"`
			Expires  int64  `json:"exp"`
		}{subject, now.Unix(), now.Add(time.Hour).Unix()})
		encode := base64.RawURLEncoding.EncodeToString
		return encode([]byte(`{"alg":"none"}`)) + "." + encode(claims) + ".", err
	}
}
