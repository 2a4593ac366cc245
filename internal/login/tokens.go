package login

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/login/token"
)

func (o options) tokenSource(mechanism conn.Mechanism, jaas options, brokers []string) (token.Source, error) {
	const handler, forMSK = "sasl.login.callback.handler.class", "software.amazon.msk.auth.iam."
	if mechanism == awsMSKIAM || strings.HasPrefix(o[handler], forMSK) {
		source, err := mskSource(jaas, brokers)
		return source, cmp.Or(err,
			o.only(handler, forMSK+"IAMOAuthBearerLoginCallbackHandler"),
			o.only("sasl.client.callback.handler.class", forMSK+"IAMClientCallbackHandler", forMSK+"IAMOAuthBearerLoginCallbackHandler"))
	}
	const kafkas = "org.apache.kafka.common.security.oauthbearer."
	if err := cmp.Or(
		o.only(handler, kafkas+"OAuthBearerLoginCallbackHandler", kafkas+"secured.OAuthBearerLoginCallbackHandler",
			"io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler"),
		o.only("sasl.oauthbearer.jwt.retriever.class", kafkas+"ClientCredentialsJwtRetriever", kafkas+"DefaultJwtRetriever", kafkas+"FileJwtRetriever"),
		o.only("sasl.oauthbearer.method", "oidc"),
		o.only("sasl.oauthbearer.grant.type", "client_credentials"),
	); err != nil {
		return nil, err
	}
	jaas.take(strimziNoEffect...)
	endpoint := cmp.Or(o.value("sasl.oauthbearer.token.endpoint.url"), jaas.value("oauth.token.endpoint.uri"))
	if subject := jaas.value("unsecuredLoginStringClaim_sub"); subject != "" && endpoint == "" {
		return token.Unsecured(subject), nil
	}
	if fixed := jaas.value("oauth.access.token"); fixed != "" {
		return func(context.Context) (string, error) { return fixed, nil }, nil
	}
	if path := jaas.value("oauth.access.token.location"); path != "" {
		return token.FromFile(path), nil
	}
	switch address, err := url.Parse(endpoint); {
	case err == nil && address.Scheme == "file":
		return token.FromFile(cmp.Or(address.Path, address.Opaque)), nil
	case err == nil && (address.Scheme == "https" || address.Scheme == "http"):
		return o.endpointSource(address, jaas)
	default:
		return nil, errors.New("OAUTHBEARER needs the https address of a token endpoint: write it as sasl.oauthbearer.token.endpoint.url")
	}
}

// strimziNoEffect are the options that time requests and renewals, or that say how a client reads its own token.
var strimziNoEffect = []string{
	"oauth.username.claim", "oauth.username.prefix", "oauth.fallback.username.claim", "oauth.fallback.username.prefix",
	"oauth.access.token.is.jwt", "oauth.tokens.not.jwt", "oauth.max.token.expiry.seconds", "oauth.connect.timeout.seconds",
	"oauth.read.timeout.seconds", "oauth.http.retries", "oauth.http.retry.pause.millis", "oauth.include.accept.header",
	"oauth.enable.metrics", "oauth.config.id",
}

func (o options) endpointSource(address *url.URL, jaas options) (token.Source, error) {
	id, noID := either("clientId in sasl.jaas.config, or sasl.oauthbearer.client.id",
		jaas.value("clientId", "oauth.client.id"), o.value("sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.id"))
	secret, noSecret := either("clientSecret in sasl.jaas.config, or sasl.oauthbearer.client.secret",
		jaas.value("clientSecret", "oauth.client.secret"), o.value("sasl.oauthbearer.client.credentials.client.secret", "sasl.oauthbearer.client.secret"))
	form := url.Values{}
	if audience := jaas.value("oauth.audience"); audience != "" {
		form.Set("audience", audience)
	}
	secured, noTLS := endpointTLS(jaas, address.Hostname())
	return token.FromEndpoint(&clientcredentials.Config{
		TokenURL: address.String(), ClientID: id, ClientSecret: secret, EndpointParams: form,
		Scopes: strings.Fields(cmp.Or(o.value("sasl.oauthbearer.scope"), jaas.value("scope", "oauth.scope"))),
	}, secured), cmp.Or(noID, noSecret, noTLS)
}

// endpointTLS reads the options for the connection to a token endpoint. Kafka's handler takes the usual ssl keys in the
// JAAS line, and Strimzi's takes them after "oauth.".
func endpointTLS(jaas options, host string) (func(context.Context) (*tls.Config, error), error) {
	keys := options{}
	for option, value := range jaas {
		if key := strings.TrimPrefix(option, "oauth."); strings.HasPrefix(key, "ssl.") {
			keys[key] = value
			delete(jaas, option)
		}
	}
	if len(keys) == 0 {
		return func(context.Context) (*tls.Config, error) { return nil, nil }, nil
	}
	settings, err := keys.tls()
	if key, found := keys.left(func(key string) bool { return !noEffect.MatchString(key) }); found && err == nil {
		err = fmt.Errorf("%s cannot be honoured: check its spelling, or delete it if the login may do without", key)
	}
	if err == nil {
		_, err = settings.LoadTLSConfig(context.Background())
	}
	if err != nil {
		return nil, fmt.Errorf("sasl.jaas.config, for the token endpoint: %w", err)
	}
	return func(ctx context.Context) (*tls.Config, error) {
		config, err := settings.LoadTLSConfig(ctx)
		if err == nil {
			config.ServerName = host
		}
		return config, err
	}, nil
}

var mskHost = regexp.MustCompile(`\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com`)

func mskSource(jaas options, brokers []string) (token.Source, error) {
	msk := token.MSK{
		Region:  cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		Profile: jaas.value("awsProfileName"), RoleARN: jaas.value("awsRoleArn"), SessionName: jaas.value("awsRoleSessionName"),
		ExternalID: jaas.value("awsRoleExternalId"),
		Keys: aws.Credentials{
			AccessKeyID: jaas.value("awsRoleAccessKeyId"), SecretAccessKey: jaas.value("awsRoleSecretAccessKey"), SessionToken: jaas.value("awsRoleSessionToken"),
		},
	}
	jaas.take("awsStsRegion", "awsDebugCreds", "awsMaxRetries", "awsMaxBackOffTimeMs")
	if host := mskHost.FindStringSubmatch(strings.Join(brokers, ",")); host != nil {
		msk.Region = host[1]
	}
	switch {
	case msk.Region == "":
		return nil, errors.New("the brokers' names do not tell MSK's region: set AWS_REGION")
	case msk.RoleARN == "" && (msk.ExternalID != "" || msk.Keys != aws.Credentials{}):
		return nil, errors.New("sasl.jaas.config has options for assuming a role, and no role: add awsRoleArn")
	case msk.Keys != aws.Credentials{} && !msk.Keys.HasKeys():
		return nil, errors.New("sasl.jaas.config has only a part of the keys: write both awsRoleAccessKeyId and awsRoleSecretAccessKey")
	case msk.Profile != "" && msk.RoleARN != "":
		return nil, errors.New("sasl.jaas.config has both awsProfileName and awsRoleArn: keep the role, and set AWS_PROFILE")
	}
	return msk.Source(), nil
}
