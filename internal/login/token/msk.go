package token

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/aws/aws-msk-iam-sasl-signer-go/signer"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// MSK signs tokens for Amazon MSK. With no profile and no role, it uses the AWS SDK's default credentials.
type MSK struct {
	Region, Profile string

	RoleARN, SessionName, ExternalID string
	Keys                             aws.Credentials // if set, they assume the role
}

// Source keeps one provider for all logins, so that a role is assumed once in its credentials' lifetime. Credentials
// that do not expire are loaded for each login, which picks up a replaced file.
func (m MSK) Source() Source {
	var kept atomic.Pointer[aws.Config]
	return func(ctx context.Context) (string, error) {
		loaded := kept.Load()
		if loaded == nil {
			fresh, err := m.load(ctx)
			if err != nil {
				return "", fmt.Errorf("cannot load the AWS credentials: %w", err)
			}
			kept.CompareAndSwap(nil, &fresh)
			loaded = cmp.Or(kept.Load(), &fresh)
		}
		current, err := loaded.Credentials.Retrieve(ctx)
		if err != nil || !current.CanExpire {
			kept.CompareAndSwap(loaded, nil)
		}
		if err != nil {
			return "", fmt.Errorf("cannot load the AWS credentials: %w", err)
		}
		token, _, err := signer.GenerateAuthTokenFromCredentialsProvider(ctx, m.Region, loaded.Credentials)
		return token, err
	}
}

func (m MSK) load(ctx context.Context) (aws.Config, error) {
	// A role's session name is part of the principal, and MSK refuses a renewal under another one. Left to itself, the
	// SDK makes up a new name each time.
	name := func(configured string) string { return cmp.Or(m.SessionName, configured, signer.DefaultSessionName) }
	named := func(o *stscreds.AssumeRoleOptions) { o.RoleSessionName = name(o.RoleSessionName) }
	early := func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = 2 * time.Minute }
	loaded, err := config.LoadDefaultConfig(ctx,
		config.WithRegion(m.Region), config.WithSharedConfigProfile(m.Profile), config.WithCredentialsCacheOptions(early),
		config.WithAssumeRoleCredentialOptions(named),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) { o.RoleSessionName = name(o.RoleSessionName) }))
	if err != nil || m.RoleARN == "" {
		return loaded, err
	}
	if m.Keys.HasKeys() {
		loaded.Credentials = credentials.StaticCredentialsProvider{Value: m.Keys}
	}
	role := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(loaded), m.RoleARN, named, func(o *stscreds.AssumeRoleOptions) {
		if m.ExternalID != "" {
			o.ExternalID = &m.ExternalID
		}
	})
	loaded.Credentials = aws.NewCredentialsCache(role, early)
	return loaded, nil
}
