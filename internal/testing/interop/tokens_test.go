package interop

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"go.opentelemetry.io/collector/component"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const byToken = "auth: {sasl: {mechanism: OAUTHBEARER, oauthbearer_token_source: oauth2client}}"

var oauth2client = component.MustNewID("oauth2client")

type idleExtension struct {
	component.StartFunc
	component.ShutdownFunc
}

// A tokenExtension has the method that contrib's oauth2client has.
type tokenExtension struct {
	idleExtension
	next func(context.Context) (*oauth2.Token, error)
}

func (e tokenExtension) Token(ctx context.Context) (*oauth2.Token, error) { return e.next(ctx) }

func tokensBy(next func(context.Context) (*oauth2.Token, error)) extensions {
	return extensions{oauth2client: tokenExtension{next: next}}
}

// tokensFrom returns an extension that asks an endpoint on loopback for each token.
func tokensFrom(t *testing.T, endpoint http.HandlerFunc) extensions {
	server := httptest.NewServer(endpoint)
	t.Cleanup(server.Close)
	client := clientcredentials.Config{ClientID: "monitor", ClientSecret: secret, TokenURL: server.URL, AuthStyle: oauth2.AuthStyleInParams}
	return tokensBy(client.Token)
}

// An issuer makes unsigned JWTs for the user monitor, which Kafka's default validator takes until they expire.
type issuer struct {
	lifetime time.Duration
	issued   atomic.Int64
}

func (i *issuer) extension(t *testing.T) extensions { return tokensFrom(t, i.serve) }

func (i *issuer) serve(w http.ResponseWriter, _ *http.Request) {
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"sub":"monitor","jti":"%d","exp":%d}`, i.issued.Add(1), time.Now().Add(i.lifetime).Unix())
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token":"%s.%s.","token_type":"Bearer"}`, encode([]byte(`{"alg":"none"}`)), encode(claims))
}
