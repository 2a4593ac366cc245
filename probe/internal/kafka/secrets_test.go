package kafka

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/stall"
)

const secret = "hunter2"

// loginError returns what a client makes of a broker that turns its login down with these words.
func loginError(t *testing.T, config *sarama.Config, words string) error {
	t.Helper()
	broker := sarama.NewMockBroker(t, 0)
	defer broker.Close()
	broker.SetHandlerByMap(map[string]sarama.MockResponse{
		"SaslHandshakeRequest":    sarama.NewMockSaslHandshakeResponse(t),
		"SaslAuthenticateRequest": sarama.NewMockWrapper(&sarama.SaslAuthenticateResponse{Err: sarama.ErrSASLAuthenticationFailed, ErrorMessage: &words}),
	})
	config.Version, config.ApiVersionsRequest, config.Net.SASL.Enable = sarama.V2_1_0_0, false, true
	client, err := NewClient([]string{broker.Addr()}, "indexer", config, time.Minute)
	require.NoError(t, err)
	defer client.Close()
	return client.Locate(t.Context(), []stall.Partition{{Topic: "chat"}}).Coordinator.Err
}

type fixedToken string

func (f fixedToken) Token() (*sarama.AccessToken, error) {
	return &sarama.AccessToken{Token: string(f)}, nil
}

func TestABrokerThatRepeatsALoginIsNotQuoted(t *testing.T) {
	byToken, byPassword := sarama.NewConfig(), sarama.NewConfig()
	byToken.Net.SASL.Mechanism, byToken.Net.SASL.TokenProvider = sarama.SASLTypeOAuth, fixedToken(secret)
	byPassword.Net.SASL.User, byPassword.Net.SASL.Password = "indexer", secret+`"`
	for words, config := range map[string]*sarama.Config{
		"bad token " + secret: byToken,
		fmt.Sprintf("bad password %q", byPassword.Net.SASL.Password): byPassword,
	} {
		err := loginError(t, config, words)
		require.ErrorIs(t, err, sarama.ErrSASLAuthenticationFailed)
		assert.NotContains(t, err.Error(), secret)
	}
}

func TestADamagedKeytabIsNotQuoted(t *testing.T) {
	keytab := filepath.Join(t.TempDir(), "indexer.keytab")
	const header, entryOf80Bytes = "\x05\x02", "\x00\x00\x00\x50"
	require.NoError(t, os.WriteFile(keytab, []byte(header+entryOf80Bytes+secret), 0o600))
	config := sarama.NewConfig()
	config.Net.SASL.Mechanism = sarama.SASLTypeGSSAPI
	config.Net.SASL.GSSAPI = sarama.GSSAPIConfig{
		AuthType: sarama.KRB5_KEYTAB_AUTH, KeyTabPath: keytab, KerberosConfigPath: os.DevNull, ServiceName: "kafka", Username: "indexer", Realm: "LAG.TEST",
	}
	err := loginError(t, config, "")
	require.ErrorContains(t, err, "the keytab is damaged")
	assert.NotContains(t, err.Error(), secret)
}
