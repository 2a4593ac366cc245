package interop

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const byIAM = "auth: {sasl: {mechanism: AWS_MSK_IAM_OAUTHBEARER, aws_msk: {region: eu-west-1}}}"

// awsEnvironment leaves the AWS SDK with the given variables as its only source of credentials.
func awsEnvironment(t *testing.T, variables map[string]string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	for name, value := range variables {
		t.Setenv(name, value)
	}
}

func TestMSKTokenIsARequestSignedWithTheCredentials(t *testing.T) {
	awsEnvironment(t, map[string]string{"AWS_ACCESS_KEY_ID": "MADEUP", "AWS_SECRET_ACCESS_KEY": secret})
	broker, sent := firstLogin(t)
	start(t, nil, brokers(broker), byIAM, once).next(t).requireSeries(t, scrape{"up": 1})

	token, ok := strings.CutPrefix(strings.TrimSuffix(<-sent, "\x01\x01"), "n,,\x01auth=Bearer ")
	require.True(t, ok, token)
	decoded, err := base64.RawURLEncoding.DecodeString(token)
	require.NoError(t, err)
	request, err := url.Parse(string(decoded))
	require.NoError(t, err)
	query := request.Query()
	scope := query.Get("X-Amz-Date")[:8] + "/eu-west-1/kafka-cluster/aws4_request"
	require.Equal(t, "kafka.eu-west-1.amazonaws.com", request.Host)
	require.Equal(t, "kafka-cluster:Connect", query.Get("Action"))
	require.Equal(t, "MADEUP/"+scope, query.Get("X-Amz-Credential"))
	require.Equal(t, "900", query.Get("X-Amz-Expires"))
	require.Equal(t, signatureV4(request, scope, secret), query.Get("X-Amz-Signature"))
}

// signatureV4 signs a presigned GET again, as the server that checks it would.
func signatureV4(request *url.URL, scope, secretKey string) string {
	query := request.Query()
	query.Del("X-Amz-Signature")
	query.Del("User-Agent") // added after signing
	canonical := fmt.Sprintf("GET\n/\n%s\nhost:%s\n\nhost\n%x", query.Encode(), request.Host, sha256.Sum256(nil))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", query.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(canonical)))
	key := []byte("AWS4" + secretKey)
	for _, part := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return hex.EncodeToString(key)
}

func TestMSKWithoutCredentialsIsNamed(t *testing.T) {
	awsEnvironment(t, nil)
	broker, _ := firstLogin(t)
	r := start(t, nil, brokers(broker), byIAM, once)
	require.Equal(t, []string{"authentication"}, r.next(t).errors())
	r.requireWarning(t, "authentication", "cannot get a token", "credentials")
}

func TestMSKKeepsOneSessionOfAWebIdentityRole(t *testing.T) {
	// Credentials that last an hour are asked for once. Those that are about to expire are asked for again, under one name.
	for lifetime, again := range map[time.Duration]bool{time.Hour: false, time.Minute: true} {
		t.Run(lifetime.String(), func(t *testing.T) {
			var (
				mu       sync.Mutex
				sessions []string
			)
			sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				sessions = append(sessions, r.FormValue("RoleSessionName"))
				fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>MADEUP</AccessKeyId>
					<SecretAccessKey>%s</SecretAccessKey><SessionToken>made-up</SessionToken><Expiration>%s</Expiration>
					</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`, secret, time.Now().Add(lifetime).UTC().Format(time.RFC3339))
			}))
			defer sts.Close()
			awsEnvironment(t, map[string]string{
				"AWS_ENDPOINT_URL": sts.URL, "AWS_ENDPOINT_URL_STS": sts.URL, "AWS_ROLE_ARN": "arn:aws:iam::000000000000:role/made-up",
				"AWS_WEB_IDENTITY_TOKEN_FILE": write(t, t.TempDir(), "token", "made-up"),
			})
			broker, _ := firstLogin(t)
			start(t, nil, brokers(broker), byIAM, once).next(t).requireSeries(t, scrape{"up": 1}) // which logs in several times

			mu.Lock()
			defer mu.Unlock()
			require.Equal(t, again, len(sessions) > 1)
			require.Len(t, slices.Compact(sessions), 1)
		})
	}
}
