package login

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

// stageAWS leaves the SDK nothing to go by but a pair of keys.
func stageAWS(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": "hunter2", "AWS_EC2_METADATA_DISABLED": "true", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_REGION": "", "AWS_DEFAULT_REGION": "",
	} {
		t.Setenv(name, value)
	}
}

func TestMSKSignsForTheRegionInTheBrokersName(t *testing.T) {
	stageAWS(t)
	const iam = "security.protocol=SASL_SSL\nsasl.mechanism=AWS_MSK_IAM\nsasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required;\n" +
		"sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler"
	const bearer = "security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\n" +
		"sasl.login.callback.handler.class=software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler"
	for _, text := range []string{iam, bearer} {
		login := load(t, text, "bootstrap.servers=b-1.prod.abc.c2.kafka.eu-west-1.amazonaws.com:9098").Login
		assert.Equal(t, conn.OAuthBearer, login.Mechanism)
		token, err := login.Token(t.Context())
		require.NoError(t, err)
		signed, err := base64.RawURLEncoding.DecodeString(token)
		require.NoError(t, err)
		assert.Regexp(t, `X-Amz-Credential=AKIDEXAMPLE%2F\d+%2Feu-west-1%2Fkafka-cluster`, string(signed))

		requireRefusal(t, text+"\nbootstrap.servers=kafka.internal:9098", "set AWS_REGION")
	}
}

func TestMSKAssumesARoleWithItsExternalIDAndKeys(t *testing.T) {
	stageAWS(t)
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, _, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 Credential="), "/")
		fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s-%s</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
			<SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`, caller, r.FormValue("ExternalId"))
	}))
	defer sts.Close()
	t.Setenv("AWS_ENDPOINT_URL_STS", sts.URL)
	t.Setenv("AWS_REGION", "eu-west-1")
	const iam = "security.protocol=SASL_SSL\nsasl.mechanism=AWS_MSK_IAM\nsasl.jaas.config=a.IAMLoginModule required "
	const role = iam + `awsRoleArn="arn:aws:iam::123456789012:role/lag" `
	for options, key := range map[string]string{
		"awsRoleExternalId=ours;":                                  "AKIDEXAMPLE-ours",
		"awsRoleAccessKeyId=OTHER awsRoleSecretAccessKey=hunter2;": "OTHER-",
	} {
		signed := must(base64.RawURLEncoding.DecodeString(must(load(t, role+options).Login.Token(t.Context()))))
		assert.Contains(t, string(signed), "X-Amz-Credential="+key+"%2F")
	}
	requireRefusal(t, iam+"awsRoleExternalId=hunter2;", "add awsRoleArn")
	requireRefusal(t, role+"awsRoleSecretAccessKey=hunter2;", "write both")
}
