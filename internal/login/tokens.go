package login

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"regexp"
	"strings"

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
		o.only("sasl.oauthbearer.jwt.retriever.class", kafkas+"ClientCredentialsJwtRetriever", kafkas+"DefaultJwtRetriever"),
		o.only("sasl.oauthbearer.method", "oidc"),
		o.only("sasl.oauthbearer.grant.type", "client_credentials"),
	); err != nil {
		return nil, err
	}
	endpoint := cmp.Or(o.value("sasl.oauthbearer.token.endpoint.url"), jaas.value("oauth.token.endpoint.uri"))
	if subject := jaas.value("unsecuredLoginStringClaim_sub"); subject != "" && endpoint == "" {
		return token.Unsecured(subject), nil
	}
	if address, err := url.Parse(endpoint); err != nil || address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("OAUTHBEARER needs the https address of a token endpoint: write it as sasl.oauthbearer.token.endpoint.url")
	}
	id, noID := either("clientId in sasl.jaas.config, or sasl.oauthbearer.client.id",
		jaas.value("clientId", "oauth.client.id"), o.value("sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.id"))
	secret, noSecret := either("clientSecret in sasl.jaas.config, or sasl.oauthbearer.client.secret",
		jaas.value("clientSecret", "oauth.client.secret"), o.value("sasl.oauthbearer.client.credentials.client.secret", "sasl.oauthbearer.client.secret"))
	return token.FromEndpoint(&clientcredentials.Config{
		TokenURL: endpoint, ClientID: id, ClientSecret: secret,
		Scopes: strings.Fields(cmp.Or(o.value("sasl.oauthbearer.scope"), jaas.value("scope", "oauth.scope"))),
	}), cmp.Or(noID, noSecret)
}

var mskHost = regexp.MustCompile(`\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com`)

func mskSource(jaas options, brokers []string) (token.Source, error) {
	msk := token.MSK{
		Region:  cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		Profile: jaas.value("awsProfileName"), RoleARN: jaas.value("awsRoleArn"), SessionName: jaas.value("awsRoleSessionName"),
	}
	jaas.take("awsStsRegion", "awsDebugCreds", "awsMaxRetries", "awsMaxBackOffTimeMs")
	if host := mskHost.FindStringSubmatch(strings.Join(brokers, ",")); host != nil {
		msk.Region = host[1]
	}
	switch {
	case msk.Region == "":
		return nil, errors.New("the brokers' names do not tell MSK's region: set AWS_REGION")
	case msk.Profile != "" && msk.RoleARN != "":
		return nil, errors.New("sasl.jaas.config has both awsProfileName and awsRoleArn: keep the role, and set AWS_PROFILE")
	}
	return msk.Source(), nil
}
