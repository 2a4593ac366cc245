package kafkalagreceiver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-msk-iam-sasl-signer-go/signer"
	"go.opentelemetry.io/collector/component"
	"golang.org/x/oauth2"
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
		token, _, err := signer.GenerateAuthToken(ctx, t.region)
		return token, err
	}
	token, err := t.extension.Token(ctx)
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

// refusalCodes are those of RFC 6749.
var refusalCodes = []string{"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope"}

// refusalError leaves out all that the endpoint worded itself, which may repeat the client secret.
func refusalError(refusal *oauth2.RetrieveError) error {
	if slices.Contains(refusalCodes, refusal.ErrorCode) {
		return fmt.Errorf("the token endpoint answered %d %s", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	return fmt.Errorf("the token endpoint answered %d", refusal.Response.StatusCode)
}
