package login

import (
	"encoding/base64"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

func TestMSKSignsForTheRegionInTheBrokersName(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": "hunter2", "AWS_EC2_METADATA_DISABLED": "true", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_REGION": "", "AWS_DEFAULT_REGION": "",
	} {
		t.Setenv(name, value)
	}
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
