package receiver

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"golang.org/x/oauth2"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config/collector"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/login/token"
)

// tokenExtension is what contrib's Kafka components ask of an OAuth extension.
type tokenExtension interface {
	Token(context.Context) (*oauth2.Token, error)
}

// A tokenSource supplies OAUTHBEARER tokens, from an extension or else signed for Amazon MSK.
type tokenSource struct{ source token.Source }

// find must wait for Start, since extensions are not known before.
func (t *tokenSource) find(sasl *collector.SASLConfig, host component.Host) error {
	if sasl == nil {
		return nil
	}
	if !collector.TakesTokensFromExtension(sasl) {
		t.source = token.MSK{Region: sasl.AWSMSK.Region}.Source()
		return nil
	}
	id := sasl.OAuthBearerTokenSource
	extension, exists := host.GetExtensions()[id]
	if !exists {
		return fmt.Errorf("auth.sasl.oauthbearer_token_source: there is no extension %q: define it under extensions, and list it in service.extensions", id)
	}
	tokens, ok := extension.(tokenExtension)
	if !ok {
		return fmt.Errorf("auth.sasl.oauthbearer_token_source: the extension %q gives no tokens: name one that does, such as oauth2client", id)
	}
	t.source = token.FromOAuth(tokens.Token)
	return nil
}

func (t *tokenSource) next(ctx context.Context) (string, error) { return t.source(ctx) }
