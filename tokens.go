package kafkalagreceiver

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"golang.org/x/oauth2"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/token"
)

// tokenExtension is what contrib's Kafka components ask of an OAuth extension.
type tokenExtension interface {
	Token(context.Context) (*oauth2.Token, error)
}

// A tokenSource supplies OAUTHBEARER tokens, from an extension or else signed for Amazon MSK.
type tokenSource struct {
	extension tokenExtension
	region    string
}

// find must wait for Start, since extensions are not known before.
func (t *tokenSource) find(sasl *SASLConfig, host component.Host) error {
	if sasl == nil {
		return nil
	}
	t.region = sasl.AWSMSK.Region
	if sasl.mechanism() != oauthBearer {
		return nil
	}
	id := sasl.OAuthBearerTokenSource
	extension, exists := host.GetExtensions()[id]
	if !exists {
		return fmt.Errorf("auth.sasl.oauthbearer_token_source: there is no extension %q: define it under extensions, and list it in service.extensions", id)
	}
	if t.extension, _ = extension.(tokenExtension); t.extension == nil {
		return fmt.Errorf("auth.sasl.oauthbearer_token_source: the extension %q gives no tokens: name one that does, such as oauth2client", id)
	}
	return nil
}

func (t *tokenSource) next(ctx context.Context) (string, error) {
	if t.extension == nil {
		return token.MSK{Region: t.region}.Next(ctx)
	}
	return token.FromOAuth(t.extension.Token)(ctx)
}
