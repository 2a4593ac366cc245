package kafka

import (
	"errors"
	"strings"

	"github.com/IBM/sarama"
)

// withoutSecrets makes an error fit for an HTTP response that needs no login.
func (c *Client) withoutSecrets(err error) error {
	if code, ok := errors.AsType[sarama.KError](err); ok { // drops the broker's own text, which may quote a login
		return code
	}
	for _, password := range []string{c.config.Net.SASL.Password, c.config.Net.SASL.GSSAPI.Password} {
		if password != "" && strings.Contains(err.Error(), password) {
			err = errors.New(strings.ReplaceAll(err.Error(), password, "[password]"))
		}
	}
	return err
}

// discreetTokens hides a token provider's errors, since there is no telling which parts of them are secret.
type discreetTokens struct{ provider sarama.AccessTokenProvider }

func (d discreetTokens) Token() (*sarama.AccessToken, error) {
	token, err := d.provider.Token()
	if err != nil {
		return nil, errors.New("the token provider failed")
	}
	return token, nil
}
